"""What `compare` returns."""

from statistics import fmean
from typing import Any

from pydantic import BaseModel

from ...base.cards import Block, Card, Chart, Folded, Table, Text
from ...base.checks import value_of, whole_number
from ...base.messages import say
from ...planning.views import glossed
from ..trials import stats
from ..trials.analysis import Contrast, contrasts
from ..trials.trial import Batch
from .chart import draw_comparison, draw_prices
from .design import Design, Scored
from .measures import task_types, tasks_of
from .plans import Plans
from .verdict import verdict_of

_LONGEST_CELL = 90


class Comparison(Plans):
    """Start with `.verdict`; then `.chart()`, `.changed()`, `.failures()`, `.to_frame()` and `.export(path)`."""

    def __init__(self, design: Design, batch: Batch) -> None:
        super().__init__(design, batch)
        self.contrasts = contrasts(
            self._scores, [name for name, diff in self.diffs.items() if diff.same], self.real
        )
        self.notes += [
            say("result.control_differs", a=self.baseline, b=c.variant)
            for c in self.contrasts
            if c.found and not c.tested
        ]

    @property
    def p_value(self) -> float | None:
        """The smallest corrected p among the tested variants. None where nothing can be measured."""
        return min((c.p_value for c in self.contrasts if c.tested and c.p_value is not None), default=None)

    @property
    def verdict(self) -> str:
        if not self.real:
            return say(self._engine.no_verdict)
        words = verdict_of(self.contrasts, self._answered, self.measure.name, self.scale)
        return words if self.complete else f"{say('verdict.unfinished')} {words}"

    def interval(self, variant: str) -> tuple[float, float] | None:
        """A 95% interval for this variant's mean."""
        return self._interval(variant)

    def chart(self) -> Chart:
        """Each variant's scores, and its difference from the baseline, with 95% intervals."""
        scores = {name: (self.values(name), self.interval(name)) for name in self.variants}
        return draw_comparison(
            scores,
            self.contrasts if self.real else [],
            self.measure.name,
            self.scale.rate,
            self.verdict,
            self.source,
        )

    def _pictures(self, labelled: bool) -> list[Block]:
        prices = {
            name: (self._tokens(name), self._rate(trials.values())) for name, trials in self._answered.items()
        }
        priced = [draw_prices(prices, self.source)] if labelled else []
        return [*priced, self.chart(), *(self.changed(name) for name in self.diffs)] if self.real else []

    def changed(self, variant: str | None = None, *, limit: int = 5) -> Card:
        """Plans that differ from the baseline's, side by side, with the largest change in the measure first."""
        name = self._known(variant or next(c.variant for c in self.contrasts if c.tested))
        pairs = self._side_by_side(name)
        differing = sorted(
            (pair for pair in pairs if pair[0].content != pair[1].content), key=_gap, reverse=True
        )
        shown = differing[: whole_number("limit", limit, 0)]
        rows = [[a.inquiry.text, self._cell(a), self._cell(b)] for a, b in shown]
        blocks: list[Block] = [Table([say("result.inquiry"), self.baseline, name], rows)] if rows else []
        if len(differing) > len(shown):
            blocks.append(Text(say("result.more", count=len(shown)), "muted"))
        title = say("result.changed", a=self.baseline, b=name, count=len(differing), total=len(pairs))
        return Card(title, blocks, self.source)

    def card(self) -> Card:
        headers = ["variant", "valid", "mean", "types_differ", *(["gap", "interval"] if self.real else [])]
        table = Table(
            [*(say(f"result.{name}", a=self.baseline) for name in headers), *(["p"] if self.real else [])],
            [self._row(self.baseline, None), *(self._row(c.variant, c) for c in self.contrasts)],
        )
        sent = [Card(name, diff.blocks()) for name, diff in self.diffs.items()]
        blocks: list[Block] = [
            Text(self.verdict),
            table,
            *(Text(f"⚠ {note}") for note in self.notes),
            Folded(say("result.sent", a=self.baseline), sent),
        ]
        title = f"{self.measure.name} · {self.measure.about}"
        return Card(title, blocks, self.source, "plain" if self.real and self.complete else "warn")

    def __repr__(self) -> str:
        return f"Comparison({', '.join(self.variants)}; {self.measure.name}; p_value={self.p_value})"

    def _side_by_side(self, name: str) -> list[tuple[Scored, Scored]]:
        others = self._answered[name]
        return [(trial, others[key]) for key, trial in self._answered[self.baseline].items() if key in others]

    def _row(self, name: str, contrast: Contrast | None) -> list[str]:
        answered, values = self._answered[name].values(), self.values(name)
        valid = f"{sum(trial.plan is not None for trial in answered)}/{len(answered)}"
        # The counts explain why a paired gap is not the difference of the two means.
        cells = [name, valid, f"{self.scale.value(fmean(values) if values else None)} (n={len(values)})"]
        if contrast is None:
            return cells + [""] * (4 if self.real else 1)
        types = [
            (task_types(a.plan), task_types(b.plan))
            for a, b in self._side_by_side(name)
            if a.plan is not None and b.plan is not None
        ]
        cells.append(f"{sum(a != b for a, b in types)}/{len(types)}")
        if self.real:
            p = "–" if contrast.p_value is None else stats.p_text(contrast.p_value)[2:].removeprefix("= ")
            gap = f"{self.scale.gap(contrast.difference)} (n={len(contrast.pairs)})"
            cells += [gap, self.scale.span(contrast.interval, gap=True), p]
        return cells

    def _cell(self, trial: Scored) -> str:
        if trial.plan is None:
            return say("result.not_a_plan", cause=trial.result.cause or "invalid")
        tasks = tasks_of(trial.plan)
        lines = [f"{number}. {_fields(task)}" for number, task in enumerate(tasks[:8], 1)]
        lines += [f"… +{len(tasks) - 8}"] if len(tasks) > 8 else []
        body = lines or [_fields(trial.plan)]
        return "\n".join([f"{self.measure.name}: {self.scale.value(trial.score)}", *body])


def _gap(pair: tuple[Scored, Scored]) -> float:
    a, b = pair[0].score, pair[1].score
    return -1.0 if a is None or b is None else abs(b - a)


def _fields(item: BaseModel) -> str:
    def shown(name: str, value: Any) -> str:
        if isinstance(value, bool) or value == "":
            return f"{name}={value!r}"
        text = glossed(value) if name == "task_type" else " ".join(str(value_of(value)).split())
        return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"

    return " · ".join(shown(name, value) for name, value in item)
