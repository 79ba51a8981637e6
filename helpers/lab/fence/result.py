"""What `measure_fence` returns: scored replies, their rates, and how they look."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from ...base.cards import Block, Card, Chart, Code, Folded, Table, Text
from ...base.checks import whole_number
from ...base.errors import InputError
from ...base.messages import say
from ...planning.views import glossed
from ..files.inquiries import Inquiry
from ..trials.rates import Rate
from ..trials.report import Report, cost_columns
from ..trials.trial import Batch, Result
from .arms import ARMS, FORMS, TESTS, TYPES, Reply, known_arm, read_reply


class FenceResult(Report):
    def __init__(self, batch: Batch, inquiries: Mapping[str, Inquiry], max_tokens: int) -> None:
        # An inquiry counts only with all four answers, so that the arms are always compared on the same ones.
        unfinished = {result.unit for result in batch.results if result.status != "ok"}
        results = [result for result in batch.results if result.unit not in unfinished]
        self.replies = tuple(read_reply(inquiries[r.unit], r.variant, **r.outcome) for r in results)
        self.max_tokens = max_tokens
        rows = [
            _row(reply) | cost_columns(result, batch)
            for reply, result in zip(self.replies, results, strict=True)
        ]
        super().__init__(batch, rows)
        if count := sum(
            reply.form == "cut_off" and _thought(result)
            for reply, result in zip(self.replies, results, strict=True)
        ):
            self.notes.append(say("fence.thinking", count=count, cap=max_tokens))

    def rate(self, arm: str, test: str) -> Rate | None:
        """Over the inquiries that need a task. None where nothing was measured."""
        if test not in TESTS:
            raise InputError(say("fence.unknown_test", name=repr(test)[:40], names=", ".join(TESTS)))
        return _rate(self._of(known_arm(arm)), test)

    def card(self) -> Card:
        if not self.replies:
            why = self.notes if self.real else [say("fence.unreal")]
            title = say("fence.nothing_yet" if self.real else "fence.cannot")
            return Card(title, [Text(line) for line in why], self.source, "warn")
        blocks: list[Block] = [Text(note) for note in self.notes]
        if count := len(self._of("enum")):
            rates = [[self.rate(arm, test) or "–" for test in TESTS] for arm in ARMS]
            forms = [Counter(reply.form for reply in self._of(arm)) for arm in ARMS]
            blocks += [
                _table(TESTS, rates),
                Text(say("fence.reading", count=count, cap=self.max_tokens), "muted"),
                Text(say("fence.forms"), "strong"),
                _table(FORMS, [[seen[form] for form in FORMS] for seen in forms]),
            ]
        if idle := len(self._of("enum", needs_task=False)):
            rows = [_idle_row(self._of(arm, needs_task=False)) for arm in ARMS]
            table = _table(("valid", "empty", "correct"), rows)
            blocks.append(Folded(say("fence.no_task", count=idle), [table, Text(say("fence.idle"), "muted")]))
        return Card(say("fence.title"), blocks, self.source, "warn" if self.notes else "plain")

    def read(self, arm: str, count: int = 5) -> Card:
        """The first replies of one arm, in the inquiries' order: the types in each, and its text on a click."""
        arm, count = known_arm(arm), whole_number("count", count, 1)
        if not self.replies:
            return self.card()
        replies = [reply for reply in self.replies if reply.arm == arm][:count]
        headers = ["#", *(say(f"fence.{name}") for name in ("inquiry", "needs", "got", "correct"))]
        rows = [[number, *_reading(reply)] for number, reply in enumerate(replies, 1)]
        texts: list[Block] = [Code(f"#{number}\n{reply.text}") for number, reply in enumerate(replies, 1)]
        blocks: list[Block] = [Table(headers, rows), Folded(say("fence.raw"), texts)]
        return Card(arm_label(arm), blocks, self.source)

    def chart(self) -> Chart | Card:
        """The rates with their intervals; the card instead, when there is none to draw."""
        rates = {
            say(f"fence.{test}"): {arm_label(arm): self.rate(arm, test) or Rate(0, 0) for arm in ARMS}
            for test in TESTS
            if self.rate("enum", test)
        }
        return self._rate_chart(rates) if rates else self.card()

    def _of(self, arm: str, needs_task: bool = True) -> list[Reply]:
        return [reply for reply in self.replies if reply.arm == arm and reply.needs_task == needs_task]


def arm_label(arm: str) -> str:
    return say(f"fence.arm_{arm}")


def _row(reply: Reply) -> dict[str, Any]:
    which = {"inquiry": reply.inquiry.text, "arm": reply.arm, "needs_task": reply.needs_task}
    read = {"form": reply.form, "task_types": reply.task_types}
    return which | read | {test: reply.passes(test) for test in TESTS} | {"text": reply.text}


def _thought(result: Result) -> bool:
    counts = [exchange["response"].get("usageMetadata") or {} for exchange in result.exchanges]
    return not result.outcome["text"].strip() or any(count.get("thoughtsTokenCount") for count in counts)


def _rate(replies: list[Reply], test: str) -> Rate | None:
    judged = [passed for reply in replies if (passed := reply.passes(test)) is not None]
    return Rate(sum(judged), len(judged)) if judged else None


def _table(columns: tuple[str, ...], rows: list[list[Any]]) -> Table:
    headers = [say("fence.arm"), *(say(f"fence.{column}") for column in columns)]
    return Table(headers, [[arm_label(arm), *row] for arm, row in zip(ARMS, rows, strict=True)])


def _idle_row(replies: list[Reply]) -> list[Any]:
    empty = Rate(sum(reply.task_types == () for reply in replies), len(replies))
    return [_rate(replies, "valid"), empty, _rate(replies, "correct")]


def _reading(reply: Reply) -> list[str]:
    needs = ", ".join(map(glossed, sorted(reply.inquiry.required or ()))) or "–"
    if reply.task_types is None:
        got = f"({say(f'fence.{reply.form}')})"
    else:
        kinds = (glossed(kind) if kind in TYPES else _quoted(kind) for kind in reply.task_types)
        got = ", ".join(kinds) or "[]"
    return [reply.inquiry.text, needs, got, {True: "✓", False: "✗", None: "–"}[reply.passes("correct")]]


def _quoted(kind: str) -> str:
    return f'"{kind[:30]}…"' if len(kind) > 30 else f'"{kind}"'
