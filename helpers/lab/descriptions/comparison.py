"""`compare`: the same inquiries under two or more variants, and whether the plans differ by more than noise."""

from collections.abc import Callable, Iterable, Mapping
from statistics import fmean
from typing import Any, Literal, Unpack, overload

from pydantic import BaseModel

from ...base.cards import Block, Card, Chart, Folded, Table, Text
from ...base.checks import check_integer
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...planning.planner import PROMPT, SYSTEM
from ...planning.views import with_gloss
from ..files.inquiries import Inquiries, as_inquiries
from ..trials import stats
from ..trials.runner import RunOptions
from ..trials.stats import Contrast, contrasts
from ..trials.trial import Batch, Cost, Progress
from ..variants.edits import Variant, as_variant
from ..variants.outline import is_plan
from .design import Design, Scored
from .grading import value_at
from .measures import as_measure, tasks_of
from .results import ScoredResults, draw_comparison, draw_prices
from .verdict import Share, verdict_of


class _Options(RunOptions, total=False):
    measure: str | Callable[..., Any] | None
    field: str | None
    system: str | None
    prompt: str
    repeats: int
    seat: tuple[int, int] | None


@overload
def compare(
    variants: Mapping[str, Any],
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[False] = False,
    **options: Unpack[_Options],
) -> "Comparison": ...
@overload
def compare(
    variants: Mapping[str, Any],
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[True],
    **options: Unpack[_Options],
) -> Cost: ...
def compare(
    variants: Mapping[str, Any],
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    measure: str | Callable[..., Any] | None = None,
    field: str | None = None,
    repeats: int = 1,
    seat: tuple[int, int] | None = None,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> "Comparison | Cost":
    """Plan every inquiry under every variant, and test each variant against the first on one measure.

    `variants` maps names to schemas or Variants. List one twice, as "A" and "A again", to see the noise.
    `measure` is a built-in's name, or a function of a plan, or of a plan and its inquiry, that returns a number or None.
    By default it is `instruction_length` for a plan, and `correct` for any other schema with labels.
    A live model's trials are saved as they end: the same call resumes, and costs nothing once finished.
    `seat=(7, 30)` runs the seventh of thirty shares of the inquiries, for `hand_in`.
    `fresh=True` takes new samples. `dry_run=True` returns the cost and sends nothing.
    """
    if (
        not isinstance(variants, Mapping)
        or len(variants) < 2
        or not all(isinstance(k, str) for k in variants)
    ):
        raise InputError(say("lab.bad_variants"))
    chosen = {name: as_variant(value, system, prompt) for name, value in variants.items()}
    given = as_inquiries(inquiries)
    how = as_measure(usual_measure([*chosen.values()][0], given) if measure is None else measure)
    design = Design.of(chosen, given, current(llm), how, repeats, field)
    return (design if seat is None else design.for_seat(seat)).run(
        Comparison,
        concurrency=concurrency,
        max_requests=max_requests,
        fresh=fresh,
        dry_run=dry_run,
        on_progress=on_progress,
    )


def usual_measure(variant: Variant, inquiries: Inquiries) -> str:
    labelled = any(inquiry.labelled for inquiry in inquiries)
    return "correct" if labelled and not is_plan(variant.schema) else "instruction_length"


_LONGEST_CELL = 90


class Comparison(ScoredResults):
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
        words = verdict_of(self.contrasts, self._scores, self.measure.name, self.scale, self._answered)
        return words if self.complete else f"{say('verdict.unfinished')} {words}"

    def share(self) -> Share:
        """What a seat hands in: scores by each inquiry's position, and no text."""
        design = self._design
        if not design.seat:
            raise InputError(say("room.no_seat"))
        versions = {trial.result.model_version for trial in self._trials} - {""}
        models = [
            llm.model + ("" if llm.temperature is None else f" t={llm.temperature:g}")
            for llm in design.llms.values()
        ]
        scores = {
            design.seat.positions[text]: [
                [by_text[text][n] for n in range(1, design.repeats + 1)] for by_text in self._scores.values()
            ]
            for text in design.inquiries
            if all(len(by_text.get(text, ())) == design.repeats for by_text in self._scores.values())
        }
        return Share(
            design.seat.number,
            design.seat.seats,
            len(design.seat.positions),
            design.seat.experiment,
            self._engine.name if self.real else "",
            ", ".join(
                dict.fromkeys([*models, *sorted(versions - {llm.model for llm in design.llms.values()})])
            ),
            [*self.variants],
            [name for name, diff in self.diffs.items() if diff.same],
            self.measure.name,
            self.scale.rate,
            [*scores.items()],
        )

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
        shown = differing[: check_integer("limit", limit, 0)]
        rows = [[a.inquiry.text, self._cell(a), self._cell(b)] for a, b in shown]
        blocks: list[Block] = [Table([say("result.inquiry"), self.baseline, name], rows)] if rows else []
        if len(differing) > len(shown):
            blocks.append(Text(say("result.more", count=len(shown)), "muted"))
        title = say(self._worded("changed"), a=self.baseline, b=name, count=len(differing), total=len(pairs))
        return Card(title, blocks, self.source)

    def card(self) -> Card:
        headers = ["result.variant", self._worded("valid"), "result.mean", self._worded("types_differ")]
        headers += ["result.gap", "result.interval"] if self.real else []
        table = Table(
            [*(say(name, a=self.baseline) for name in headers), *(["p"] if self.real else [])],
            [self._row(self.baseline, None), *(self._row(c.variant, c) for c in self.contrasts)],
        )
        sent = [Card(name, diff.blocks()) for name, diff in self.diffs.items()]
        blocks: list[Block] = [
            Text(self.verdict),
            table,
            *(Text(f"⚠ {note}") for note in self.notes),
            Folded(say("result.sent", a=self.baseline), sent),
        ]
        own = self.measure.name == "correct" and not self._design.plans
        title = f"{self.measure.name} · {say('measure.correct_any') if own else self.measure.about}"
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
            (a.grade.got, b.grade.got) if self._design.plans else (a.content, b.content)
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
        tasks = tasks_of(trial.plan) if self._design.plans else []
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
        text = with_gloss(value) if name == "task_type" else " ".join(str(value_at(value, "")).split())
        return text if len(text) <= _LONGEST_CELL else f"{text[:_LONGEST_CELL]}…"

    return " · ".join(shown(name, value) for name, value in item)
