"""What `compare` returns."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from ...base.cards import Block, Card, Displayable, Folded, Table, Text
from ...base.checks import value_of, whole_number
from ...base.errors import InputError
from ...base.messages import say
from ...planning.views import glossed
from ..files.export import write_rows
from ..files.inquiries import Inquiry
from ..trials import stats
from ..trials.analysis import Contrast, contrasts, mean_of
from ..trials.runner import Batch, Result
from ..variants.edits import Variant
from ..variants.wire import RequestDiff
from .measures import MEASURES, Measure, task_types, tasks_of
from .verdict import Scale, verdict_of

if TYPE_CHECKING:
    from pandas import DataFrame

    from ...base.charts import Chart

_LONGEST_CELL = 90


@dataclass(frozen=True)
class Scored:
    inquiry: Inquiry
    result: Result
    plan: BaseModel | None
    score: float | None

    @property
    def status(self) -> str:
        return "missing" if self.result.status == "missing" else "invalid" if self.plan is None else "ok"

    @property
    def content(self) -> Any:
        """The plan as data, which compares equal across copies of a class and orders of its fields."""
        return self.result.outcome if self.plan is None else self.plan.model_dump(mode="json")


class Comparison(Displayable):
    """Start with `.verdict`; then `.chart()`, `.changed()`, `.to_frame()` and `.export(path)`."""

    def __init__(
        self,
        variants: Mapping[str, Variant],
        diffs: Mapping[str, RequestDiff],
        measure: Measure,
        trials: Sequence[Scored],
        batch: Batch,
        notes: Sequence[str],
    ) -> None:
        self.variants, self.diffs, self.measure = dict(variants), dict(diffs), measure
        self.baseline = next(iter(variants))
        self.source, self.real, self.requests = batch.source, batch.engine.real, batch.requests
        self.complete = not batch.missing
        self._trials, self._engine = trials, batch.engine
        self._answered: dict[str, dict[tuple[str, int], Scored]] = {name: {} for name in variants}
        self._scores: dict[str, dict[str, dict[int, float | None]]] = {name: {} for name in variants}
        for trial in trials:
            if trial.status != "missing":
                result = trial.result
                self._answered[result.variant][result.unit, result.repeat] = trial
                self._scores[result.variant].setdefault(result.unit, {})[result.repeat] = trial.score
        self.contrasts = contrasts(
            self._scores, [name for name, diff in diffs.items() if diff.same], self.real
        )
        self.notes = [*batch.notes, *notes, *self._cautions()]

        known = [trial.score for trial in trials if trial.score is not None]
        yes_or_no = measure.name not in MEASURES and set(known) <= {0, 1}
        self.scale = Scale(measure.rate or yes_or_no, 1 if max(map(abs, known), default=0) >= 20 else 2)

    @property
    def p_value(self) -> float | None:
        """The smallest corrected p among the tested variants. None where nothing can be measured."""
        return min((c.p_value for c in self.contrasts if c.tested and c.p_value is not None), default=None)

    @property
    def verdict(self) -> str:
        if not self.real:
            return say(self._engine.no_verdict)
        words = verdict_of(self.contrasts, self.baseline, self.measure.name, self.scale)
        return words if self.complete else f"{say('verdict.unfinished')} {words}"

    def values(self, variant: str) -> list[float]:
        """One number for each inquiry that has one: the mean of its repeats."""
        means = (mean_of(list(repeats.values())) for repeats in self._scores[self._known(variant)].values())
        return [mean for mean in means if mean is not None]

    def interval(self, variant: str) -> tuple[float, float] | None:
        """A 95% interval for this variant's mean."""
        values = self.values(variant)
        if not (self.real and values):
            return None
        if self.scale.rate and set(values) <= {0, 1}:
            return stats.wilson(int(sum(values)), len(values))
        ends = stats.mean_interval(values)
        if ends and self.measure.name in MEASURES:  # none of these can be negative
            ends = max(ends[0], 0.0), ends[1]
        return (max(ends[0], 0.0), min(ends[1], 1.0)) if ends and self.scale.rate else ends

    def rows(self) -> list[dict[str, Any]]:
        """One row for each trial."""
        return [
            {
                "inquiry": trial.inquiry.text,
                "variant": trial.result.variant,
                "repeat": trial.result.repeat,
                "status": trial.status,
                "measure": self.measure.name,
                "value": trial.score,
                "task_types": "" if trial.plan is None else "|".join(map(str, task_types(trial.plan))),
                "reply": trial.result.outcome or "",
                "error": trial.result.error if trial.plan is None else "",
                "input_tokens": trial.result.input_tokens,
                "output_tokens": trial.result.output_tokens,
                "seconds": round(trial.result.seconds, 3) if self._engine.timed else None,
                "model_version": trial.result.model_version,
                "source": self.source,
            }
            for trial in self._trials
        ]

    def to_frame(self) -> "DataFrame":
        """The trials as a pandas DataFrame."""
        import pandas

        return pandas.DataFrame(self.rows())

    def export(self, path: str | Path) -> Path:
        """Write the trials to a .csv, .xlsx or .jsonl file."""
        return write_rows(self.rows(), path)

    def chart(self) -> "Chart":
        """Each variant's scores, and its difference from the baseline, with 95% intervals."""
        from .chart import draw

        return draw(self)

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

    def _known(self, variant: str) -> str:
        if variant not in self.variants:
            raise InputError(say("result.unknown_variant", name=variant, names=", ".join(self.variants)))
        return variant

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

    def _cautions(self) -> list[str]:
        answered = [trial for trial in self._trials if trial.status != "missing"]
        invalid = sum(trial.plan is None and trial.score is None for trial in answered)
        empty = sum(trial.plan is not None and trial.score is None for trial in answered)
        notes = []
        if invalid or empty:
            notes.append(say("result.left_out", invalid=invalid, empty=empty, total=len(answered)))
        for contrast in self.contrasts:
            if not contrast.tested and contrast.found:
                notes.append(say("result.control_differs", a=self.baseline, b=contrast.variant))
        return notes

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
