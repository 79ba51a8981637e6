"""What `measure_fence` returns: scored replies, their rates, and how they look."""

from collections import Counter
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from ...base.cards import Block, Card, Code, Displayable, Folded, Table, Text
from ...base.checks import whole_number
from ...base.errors import InputError
from ...base.messages import say
from ...planning.schema import TaskType
from ...planning.views import glossed
from ..files.inquiries import Inquiry, is_correct
from ..trials.stats import wilson
from .arms import ARMS, known_arm

if TYPE_CHECKING:
    from ...base.charts import Chart

TESTS = ("valid", "inside", "in_range", "correct")
FORMS = ("plan", "code_block", "cut_off", "not_json", "other_shape")
_TYPES = {member.value for member in TaskType}


@dataclass(frozen=True)
class Reply:
    inquiry: Inquiry
    arm: str
    text: str
    form: str  # one of FORMS
    task_types: tuple[str, ...] | None  # None when no plan could be read

    @property
    def needs_task(self) -> bool:
        """Where none is needed an empty plan is right, and "1 to 4 tasks" would mark it wrong."""
        return self.inquiry.required != frozenset()

    def passes(self, test: str) -> bool | None:
        """None where there is no label to judge by. A reply with no plan in it fails every test."""
        if test == "correct" and self.inquiry.required is None:
            return None
        if self.task_types is None:
            return False
        return {
            "valid": True,
            "inside": set(self.task_types) <= _TYPES,
            "in_range": 1 <= len(self.task_types) <= 4,
            "correct": is_correct(self.task_types, self.inquiry),
        }[test]


@dataclass(frozen=True)
class Rate:
    passed: int
    total: int

    @property
    def interval(self) -> tuple[float, float]:
        return wilson(self.passed, self.total)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.passed}/{self.total} ({low * 100:.0f}–{high:.0%})"


@dataclass(frozen=True, repr=False)
class FenceResult(Displayable):
    replies: tuple[Reply, ...]
    source: str
    max_tokens: int
    real: bool = True
    notes: tuple[str, ...] = ()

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

    def chart(self) -> "Chart | Card":
        """The rates with their intervals; the card instead, when there is none to draw."""
        from .chart import draw

        rates = {test: {arm: self.rate(arm, test) for arm in ARMS} for test in TESTS}
        return draw(rates, self.source) if self._of("enum") else self.card()

    def to_frame(self) -> Any:
        """A pandas DataFrame with one row for each reply."""
        import pandas

        names = ["inquiry", "arm", "needs_task", "form", "task_types", *TESTS, "text"]
        rows = [
            [r.inquiry.text, r.arm, r.needs_task, r.form, r.task_types, *map(r.passes, TESTS), r.text]
            for r in self.replies
        ]
        return pandas.DataFrame(rows, columns=names)

    def _of(self, arm: str, needs_task: bool = True) -> list[Reply]:
        return [reply for reply in self.replies if reply.arm == arm and reply.needs_task == needs_task]

    def __repr__(self) -> str:
        return str(self)


def arm_label(arm: str) -> str:
    return say(f"fence.arm_{arm}")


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
        kinds = (glossed(kind) if kind in _TYPES else _quoted(kind) for kind in reply.task_types)
        got = ", ".join(kinds) or "[]"
    return [reply.inquiry.text, needs, got, {True: "✓", False: "✗", None: "–"}[reply.passes("correct")]]


def _quoted(kind: str) -> str:
    return f'"{kind[:30]}…"' if len(kind) > 30 else f'"{kind}"'
