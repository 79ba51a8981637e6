"""Cards and charts for what `evaluate` and `compare` found."""

from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ...base.cards import Block, Card, Chart, Folded, Table, Text
from ...base.messages import say
from ...planning.views import json_block, with_gloss
from ..trials import charts
from ..trials.results import Row, Rows
from ..trials.stats import Contrast, Rate, p_text
from .measures import tasks_of
from .scores import Graded

_LONGEST_CELL, _MOST_TASKS, _MOST_BARS = 90, 8, 15


def worded(found: Graded, message: str, **words: Any) -> str:
    """Only a plan has tasks."""
    return say(f"result.{message}" if found.design.plans else f"result.{message}_any", **words)


def shares_table(rows: Sequence[Mapping[str, Any]]) -> Block:
    def cell(value: Any) -> Any:
        return "–" if value is None else f"{value:.0%}" if isinstance(value, float) else value

    return (
        Table([*rows[0]], [[*map(cell, row.values())] for row in rows])
        if rows
        else Text(say("result.no_labels"))
    )


def pooled(whole: Mapping[str, Any]) -> str:
    return say(
        "result.micro",
        precision=whole["precision"] or 0,
        recall=whole["recall"] or 0,
        micro_f1=whole["f1"] or 0,
    )


def failures_card(title: str, failures: Rows) -> Card:
    def lines(row: dict[str, Any], labels: str, side: str) -> str:
        fields = (
            f"{name}: {'–' if pair[side] is None else pair[side]}" for name, pair in row["fields"].items()
        )
        return "\n".join([*map(with_gloss, row[labels]), *fields]) or "–"

    def faults(row: dict[str, Any]) -> str:
        signs = {"missed": "−", "extra": "+"}
        return "\n".join(f"{sign} {with_gloss(name)}" for how, sign in signs.items() for name in row[how])

    rows = [
        [
            row["inquiry"],
            lines(row, "needed", "expected"),
            row["error"] or lines(row, "got", "got"),
            faults(row),
        ]
        for row in failures
    ]
    width = 3 if any(row["fields"] for row in failures) else 4
    table = Table(say("result.failure_headers").split("|")[:width], [row[:width] for row in rows])
    return Card(title, [table] if rows else [], failures.source)


def summary(found: Graded) -> Card:
    rows = []
    for name in found.arms:
        rate, size = found.rate(name) if found.scored else Rate(0, 0), found.size(name)
        correct = rate if found.real or not rate.total else f"{rate.passed}/{rate.total}"
        rows.append([name, correct, "–" if size is None else f"{size:.2f}", f"{found.tokens(name):,.0f}"])
    return Card(
        "", [Table(worded(found, "summary_headers").split("|"), rows), *baselines_line(found)], found.source
    )


def evaluation_blocks(found: Graded, by_kind: Mapping[str, Rate]) -> list[Block]:
    low, high = found.rate().interval
    line = worded(
        found, "accuracy_interval", low=low, high=high, tasks=found.size() or 0, tokens=found.tokens()
    )
    blocks: list[Block] = [Text(found.headline, "strong")] if found.headline else []
    blocks += [Text(line if found.real else say("result.unreal")), *baselines_line(found)]
    labels, whole = found.label_scores(None)
    if found.extracts:
        blocks.append(shares_table(found.field_scores(None)))
    elif labels and not found.design.plans:
        blocks.append(Text(pooled(whole)))
    if by_kind:
        blocks.append(Table([*by_kind], [[f"{rate.passed}/{rate.total}" for rate in by_kind.values()]]))
    return blocks


def baselines_line(found: Graded) -> list[Block]:
    shares: dict[str, Any] = found.baselines
    return [Text(say("result.baselines", **shares))] if shares else []


def file_line(found: Graded) -> list[Block]:
    schema, file = found.variants[found.baseline].schema.__name__, found.design.source
    return [Text(say("result.of_file", schema=schema, file=file), "muted")] if file else []


def _side(label: str | None) -> str:
    return "–" if label is None else with_gloss(label)


def confusions_card(confusions: Rows) -> Card:
    rows = [[_side(row["expected"]), _side(row["got"]), row["count"]] for row in confusions[:_MOST_BARS]]
    title = say("result.confusions", shown=len(rows), total=len(confusions))
    return Card(
        title, [Table(say("result.confusion_headers").split("|"), rows)] if rows else [], confusions.source
    )


def mistakes_chart(found: Graded) -> Chart:
    """Past fifteen labels, a bar for each would be unreadable, so the commonest confusions are drawn."""
    if len(found.label_scores(None)[0]) > _MOST_BARS and (
        pairs := found.confused(None).most_common(_MOST_BARS)
    ):
        counts = {f"{_side(a)[:48]}\n→ {_side(b)[:46]}": count for (a, b), count in pairs}
        return charts.bars({say("result.chart_confusions"): counts}, found.source)
    if found.extracts:
        rates = {row["field"]: Rate(row["right"], row["total"]) for row in found.field_scores(None)}
        return charts.bars({say("result.chart_fields"): rates}, found.source)
    worst = sorted(found.label_scores(None)[0][:_MOST_BARS], key=lambda row: row["label"])
    panels = {
        say(f"result.chart_{how}"): {with_gloss(row["label"]): row[how] for row in worst}
        for how in ("missed", "extra")
    }
    missed, extra = say("result.missed"), say("result.extra")
    lines = [f"{with_gloss(row['label'])}: {missed} {row['missed']}, {extra} {row['extra']}" for row in worst]
    return charts.bars(panels, found.source, "\n".join(lines))


def price_chart(found: Graded) -> Chart:
    rates = {f"{name[:24]} · {found.tokens(name):,.0f}": found.rate(name) for name in found.arms}
    return charts.bars({say("result.chart_price"): rates}, found.source)


def comparison_table(found: Graded) -> Table:
    headers = [say("result.variant"), worded(found, "valid"), say("result.mean")]
    headers.append(worded(found, "types_differ", a=found.baseline))
    if found.real:
        headers += [say("result.gap", a=found.baseline), say("result.interval"), "p"]
    rows = [_own_cells(found, found.baseline) + [""] * (len(headers) - 3)]
    rows += [_own_cells(found, one.variant) + _paired_cells(found, one) for one in found.contrasts]
    return Table(headers, rows)


def _own_cells(found: Graded, name: str) -> list[str]:
    rows = found.answered(name)
    # The counts explain why a paired gap is not the difference of the two means.
    mean = f"{found.scale.value(found.mean(name))} (n={len(found.values(name))})"
    return [name, f"{sum(row['status'] == 'ok' for row in rows)}/{len(rows)}", mean]


def _paired_cells(found: Graded, contrast: Contrast) -> list[str]:
    valid = [
        (a.detail, b.detail)
        for a, b in found.side_by_side(contrast.variant)
        if a["status"] == b["status"] == "ok"
    ]
    differ = sum(
        a.grade.got != b.grade.got if found.design.plans else a.content != b.content for a, b in valid
    )
    if not found.real:
        return [f"{differ}/{len(valid)}"]
    p = "–" if contrast.p_value is None else p_text(contrast.p_value)[2:].removeprefix("= ")
    gap = f"{found.scale.gap(contrast.difference)} (n={len(contrast.pairs)})"
    return [f"{differ}/{len(valid)}", gap, found.scale.span(contrast.interval, gap=True), p]


def changed_card(found: Graded, name: str, limit: int) -> Card:
    def gap(pair: tuple[Row, Row]) -> float:
        a, b = (row["value"] for row in pair)
        return -1.0 if a is None or b is None else abs(b - a)

    pairs = [*found.side_by_side(name)]
    differing = sorted(
        ((a, b) for a, b in pairs if a.detail.content != b.detail.content), key=gap, reverse=True
    )
    rows = [[a["inquiry"], _reply_cell(found, a), _reply_cell(found, b)] for a, b in differing[:limit]]
    blocks: list[Block] = [Table([say("result.inquiry"), found.baseline, name], rows)] if rows else []
    if len(differing) > len(rows):
        blocks.append(Text(say("result.more", count=len(rows)), "muted"))
    title = worded(found, "changed", a=found.baseline, b=name, count=len(differing), total=len(pairs))
    return Card(title, blocks, found.source)


def _reply_cell(found: Graded, row: Row) -> str:
    if (plan := row.detail.plan) is None:
        return worded(found, "not_a_plan", cause=row.trial.result.cause or "invalid")
    tasks = tasks_of(plan) if found.design.plans else []
    lines = [f"{number}. {_fields(task)}" for number, task in enumerate(tasks[:_MOST_TASKS], 1)]
    if len(tasks) > _MOST_TASKS:
        lines.append(f"… +{len(tasks) - _MOST_TASKS}")
    return "\n".join([f"{found.measure}: {found.scale.value(row['value'])}", *(lines or [_fields(plan)])])


def _fields(item: Any) -> str:
    def shown(name: str, value: Any) -> str:
        if isinstance(value, bool) or value == "":
            return f"{name}={value!r}"
        text = with_gloss(value) if name == "task_type" else str(to_jsonable_python(value, fallback=str))
        text = " ".join(text.split())
        return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"

    return " · ".join(shown(*pair) for pair in item) if isinstance(item, BaseModel) else shown("", item)


def setup_cards(found: Graded) -> list[Block]:
    """What was asked of which model, and how the requests differ."""
    design = found.design
    rows = [
        [name, llm.model, "–" if llm.temperature is None else llm.temperature]
        for name, llm in design.llms.items()
    ]
    line = say("result.setup", inquiries=len(design.inquiries), repeats=design.repeats, measure=found.measure)
    sent = [
        Folded(say("result.request", name=name), [json_block(body)]) for name, body in design.bodies.items()
    ]
    setup = Card(
        say("result.setup_title"), [Text(line), Table(say("result.setup_headers").split("|"), rows), *sent]
    )
    return [setup, *(Card(f"{found.baseline} → {name}", diff.blocks()) for name, diff in found.diffs.items())]
