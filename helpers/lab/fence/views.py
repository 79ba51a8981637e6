"""Cards and the chart for `measure_fence`."""

from collections import Counter
from collections.abc import Sequence
from typing import Any

from ...base.cards import Block, Card, Chart, Code, Folded, Table, Text
from ...base.messages import say
from ...planning.views import with_gloss
from ..trials import charts
from ..trials.stats import Rate
from .asking import ARMS
from .replies import FORMS, TESTS, TYPES, Reply, rate_of, those


def tables(replies: Sequence[Reply], max_tokens: int) -> list[Block]:
    blocks: list[Block] = []
    if count := len(those(replies, "enum")):
        rates = [[rate_of(those(replies, arm), test) or "–" for test in TESTS] for arm in ARMS]
        forms = [Counter(reply.form for reply in those(replies, arm)) for arm in ARMS]
        blocks += [
            _table(TESTS, rates),
            Text(say("fence.reading", count=count, cap=max_tokens), "muted"),
            Text(say("fence.forms"), "strong"),
            _table(FORMS, [[seen[form] for form in FORMS] for seen in forms]),
        ]
    if idle := len(those(replies, "enum", needs_task=False)):
        table = _table(("valid", "empty", "correct"), [_idle_row(those(replies, arm, False)) for arm in ARMS])
        blocks.append(Folded(say("fence.no_task", count=idle), [table, Text(say("fence.idle"), "muted")]))
    return blocks


def replies_card(replies: Sequence[Reply], source: str) -> Card:
    headers = ["#", *(say(f"fence.{name}") for name in ("inquiry", "needs", "got", "correct"))]
    rows = [[number, *_reading(reply)] for number, reply in enumerate(replies, 1)]
    texts: list[Block] = [Code(f"#{number}\n{reply.text}") for number, reply in enumerate(replies, 1)]
    return Card(arm_label(replies[0].arm), [Table(headers, rows), Folded(say("fence.raw"), texts)], source)


def rates_chart(replies: Sequence[Reply], source: str) -> Chart | None:
    panels = {
        say(f"fence.{test}"): {
            arm_label(arm): rate_of(those(replies, arm), test) or Rate(0, 0) for arm in ARMS
        }
        for test in TESTS
        if rate_of(those(replies, "enum"), test)
    }
    return charts.bars(panels, source) if panels else None


def arm_label(arm: str) -> str:
    return say(f"fence.arm_{arm}")


def _table(columns: tuple[str, ...], rows: list[list[Any]]) -> Table:
    headers = [say("fence.arm"), *(say(f"fence.{column}") for column in columns)]
    return Table(headers, [[arm_label(arm), *row] for arm, row in zip(ARMS, rows, strict=True)])


def _idle_row(replies: list[Reply]) -> list[Any]:
    empty = Rate(sum(reply.task_types == () for reply in replies), len(replies))
    return [rate_of(replies, "valid"), empty, rate_of(replies, "correct")]


def _reading(reply: Reply) -> list[str]:
    needs = ", ".join(map(with_gloss, sorted(reply.inquiry.required or ()))) or "–"
    if reply.task_types is None:
        got = f"({say(f'fence.{reply.form}')})"
    else:
        kinds = (with_gloss(kind) if kind in TYPES else _quoted(kind) for kind in reply.task_types)
        got = ", ".join(kinds) or "[]"
    return [reply.inquiry.text, needs, got, {True: "✓", False: "✗", None: "–"}[reply.passes("correct")]]


def _quoted(kind: str) -> str:
    return f'"{kind[:30]}…"' if len(kind) > 30 else f'"{kind}"'
