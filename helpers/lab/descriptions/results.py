"""What a comparison and an evaluation share: scored replies, their rows, their failures and their charts."""

import json
import random
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import Any

from ...base.cards import BLUE, GREY, ORANGE, PERCENT, Block, Card, Chart, Folded, Table, Text, chart
from ...base.errors import InputError
from ...base.messages import say
from ...planning.views import json_block, with_gloss
from ..trials import stats
from ..trials.report import Rate, Report, Rows, cost_columns
from ..trials.stats import Contrast, mean_of
from ..trials.trial import Batch
from .design import Design, Scored
from .verdict import Scale


class ScoredResults(Report):
    def __init__(self, design: Design, batch: Batch) -> None:
        self.variants, self.diffs, self.measure = design.variants, design.diffs, design.measure
        self.baseline = next(iter(self.variants))
        self._design, self._engine = design, batch.engine
        self._extracts = any(marker.fields for marker in design.graders.values())
        self._trials = [design.scored(result) for result in batch.results]
        self._answered: dict[str, dict[tuple[str, int], Scored]] = {name: {} for name in self.variants}
        self._scores: dict[str, dict[str, dict[int, float | None]]] = {name: {} for name in self.variants}
        for trial in self._trials:
            if trial.status in ("ok", "invalid"):
                result = trial.result
                self._answered[result.variant][result.unit, result.repeat] = trial
                self._scores[result.variant].setdefault(result.unit, {})[result.repeat] = trial.score
        about = {name: self._about(name) for name in self.variants}
        rows = (
            self._row_of(t) | cost_columns(t.result, batch) | about[t.result.variant] for t in self._trials
        )
        super().__init__(batch, rows)
        self.notes += [*design.notes, *self._cautions()]
        known = [trial.score for trial in self._trials if trial.score is not None]
        yes_or_no = self.measure.own and set(known) <= {0, 1}
        self.scale = Scale.of(known, self.measure.rate or yes_or_no)

    def values(self, variant: str) -> list[float]:
        """One number for each inquiry that has one: the mean of its repeats."""
        means = (mean_of(list(repeats.values())) for repeats in self._scores[self._known(variant)].values())
        return [mean for mean in means if mean is not None]

    def failures(self, variant: str | None = None, *, limit: int | None = None) -> "Failures":
        """The plans that were wrong, with what was needed beside what came. By default, the last variant's."""
        name = self._known(variant)
        wrong = [_failure(trial) for trial in self._of(name) if self._passed(trial) is False]
        title = say(self._worded("failures"), shown=len(wrong[:limit]), total=len(wrong))
        title = f"{name}: {title}" if len(self.variants) > 1 else title
        return Failures(wrong[:limit], self.source, len(wrong), name * (len(self.variants) > 1), title)

    def by_label(self, variant: str | None = None) -> "Labels":
        """Each label's precision, recall and F1, and the same over all labels. By default, the last variant's."""
        found, missed, extra = Counter[str](), Counter[str](), Counter[str]()
        for trial in self._of(variant):
            if trial.inquiry.required is not None and trial.grade.correct is not None:
                found.update(trial.inquiry.required.difference(trial.grade.missed))
                missed.update(trial.grade.missed)
                extra.update(trial.grade.extra)
        return Labels(found, missed, extra, self.source)

    def by_field(self, variant: str | None = None) -> Rows:
        """How often each scored field was right. By default, the last variant's."""
        label, counts = self._design.graders[self._known(variant)].label, dict[str, list[bool]]()
        for trial in self._of(variant):
            grade = trial.grade
            if trial.inquiry.required is not None and grade.correct is not None:
                counts.setdefault(label, []).append(trial.plan is not None and not grade.missed + grade.extra)
            for name, (*_, right) in grade.fields.items():
                counts.setdefault(name, []).append(right)
        rows = (
            {"field": k, "right": sum(v), "total": len(v), "accuracy": fmean(v)} for k, v in counts.items()
        )
        return Shares(rows, self.source)

    def _of(self, variant: str | None) -> Iterable[Scored]:
        return self._answered[self._known(variant)].values()

    def summary(self) -> Card:
        """For each variant: how many plans were correct, and the tasks and tokens in one plan."""
        rows = []
        for name, trials in self._answered.items():
            sizes = [len(trial.grade.got) for trial in trials.values() if trial.plan is not None]
            rate = self._rate(trials.values())
            correct = rate if self.real or not rate.total else f"{rate.passed}/{rate.total}"
            rows.append(
                [name, correct, f"{fmean(sizes):.2f}" if sizes else "–", f"{self._tokens(name):,.0f}"]
            )
        return Card("", [Table(say(self._worded("summary_headers")).split("|"), rows)], self.source)

    def _tokens(self, name: str) -> float:
        return fmean(
            [t.result.input_tokens + t.result.output_tokens for t in self._answered[name].values()] or [0]
        )

    def _passed(self, trial: Scored) -> bool | None:
        if self.measure.own and self.scale.rate:
            return bool(trial.score) if trial.score is not None or trial.plan is None else None
        return trial.grade.correct

    def _worded(self, message: str) -> str:
        """Only a plan has tasks."""
        return f"result.{message}" if self._design.plans else f"result.{message}_any"

    def _rate(self, trials: Iterable[Scored]) -> Rate:
        judged = [
            (trial.inquiry.text, passed) for trial in trials if (passed := self._passed(trial)) is not None
        ]
        return Rate(sum(passed for _, passed in judged), len(judged), len(dict(judged)))

    def _interval(self, variant: str) -> tuple[float, float] | None:
        values = self.values(variant)
        if not (self.real and values):
            return None
        if self.scale.rate and set(values) <= {0, 1}:
            return stats.wilson(int(sum(values)), len(values))
        ends = stats.mean_interval(values)
        if ends and not self.measure.own:  # none of these can be negative
            ends = max(ends[0], 0.0), ends[1]
        return (max(ends[0], 0.0), min(ends[1], 1.0)) if ends and self.scale.rate else ends

    def _known(self, variant: str | None) -> str:
        variant = variant or [*self.variants][-1]
        if variant not in self.variants:
            raise InputError(say("result.unknown_variant", name=variant, names=", ".join(self.variants)))
        return variant

    def _row_of(self, trial: Scored) -> dict[str, Any]:
        return {
            "inquiry": trial.inquiry.text,
            "variant": trial.result.variant,
            "repeat": trial.result.repeat,
            "status": trial.status,
            "measure": self.measure.name,
            "value": trial.score,
            "task_types": "|".join(trial.grade.got),
            **({"wrong_fields": "|".join(trial.grade.wrong)} if self._extracts else {}),
            "reply": trial.result.outcome or "",
            "error": trial.crash or (trial.result.error if trial.plan is None else ""),
        }

    def _about(self, name: str) -> dict[str, Any]:
        """What a variant was, so that an export can be read without the notebook."""
        changes = self.diffs[name].changes if name in self.diffs else ()
        return {
            "model": self._design.llms[name].model,
            "temperature": self._design.llms[name].temperature,
            "differs": "\n".join(f"{change.path}: {change.after}" for change in changes),
            "request": json.dumps(self._design.bodies[name], ensure_ascii=False),
        }

    def _cautions(self) -> list[str]:
        crashes = Counter((t.result.variant, t.crash) for t in self._trials if t.crash)
        notes = [
            say("result.crashed", name=name, detail=why[:200], count=n)
            for (name, why), n in crashes.most_common(2)
        ]
        answered = [trial for trials in self._answered.values() for trial in trials.values()]
        lost = Counter("invalid" if t.plan is None else "empty" for t in answered if t.score is None)
        return notes + [
            say(f"result.left_{why}", count=count, total=len(answered)) for why, count in lost.items()
        ]

    def _page(self) -> list[Block]:
        rows = [
            [name, llm.model, "–" if llm.temperature is None else llm.temperature]
            for name, llm in self._design.llms.items()
        ]
        line = say(
            "result.setup",
            inquiries=len(self._design.inquiries),
            repeats=self._design.repeats,
            measure=self.measure.name,
        )
        sent = [
            Folded(say("result.request", name=name), [json_block(body)])
            for name, body in self._design.bodies.items()
        ]
        setup = Card(
            say("result.setup_title"),
            [Text(line), Table(say("result.setup_headers").split("|"), rows), *sent],
        )
        differences = [Card(f"{self.baseline} → {name}", diff.blocks()) for name, diff in self.diffs.items()]
        labelled = any(self._rate(trials.values()).total for trials in self._answered.values())
        details = [
            card for name in self.variants for card in (*self.tables(name), self.failures(name).card())
        ]
        return [
            self.card(),
            setup,
            *differences,
            self.summary(),
            *self._pictures(labelled),
            *details * labelled,
        ]

    def tables(self, variant: str | None = None) -> list[Card]:
        """The cards of `by_label` and `by_field` that have something to say."""
        name = f"{self._known(variant)} " * (len(self.variants) > 1)
        found = [self.by_label(variant), *([self.by_field(variant)] if self._extracts else [])]
        return [replace(card, title=name + card.title) for card in (rows.card() for rows in found if rows)]

    def chart(self) -> Chart:
        raise NotImplementedError

    def _pictures(self, labelled: bool) -> list[Block]:
        raise NotImplementedError


class Shares(Rows):
    """Rows whose fractions show as percentages."""

    def card(self) -> Card:
        def cell(value: Any) -> Any:
            return "–" if value is None else f"{value:.0%}" if isinstance(value, float) else value

        rows = [[*map(cell, row.values())] for row in self]
        return Card("", [Table([*self[0]], rows) if rows else Text(say("result.no_labels"))], self.source)


class Labels(Shares):
    """`.precision`, `.recall` and `.micro_f1` count every label of every inquiry once."""

    def __init__(self, found: Counter[str], missed: Counter[str], extra: Counter[str], source: str) -> None:
        worst = sorted({*found, *missed, *extra}, key=lambda name: (-missed[name] - extra[name], name))
        super().__init__(({"label": k} | _scores(found[k], missed[k], extra[k]) for k in worst), source)
        whole = _scores(found.total(), missed.total(), extra.total())
        self.precision, self.recall, self.micro_f1 = whole["precision"], whole["recall"], whole["f1"]

    def card(self) -> Card:
        shares: Any = {name: getattr(self, name) or 0 for name in ("precision", "recall", "micro_f1")}
        return replace(super().card(), title=say("result.micro", **shares) if self else "")


def _scores(found: int, missed: int, extra: int) -> dict[str, Any]:
    parts = {"precision": extra, "recall": missed, "f1": (missed + extra) / 2}
    shares = {name: found / (found + wrong) if found + wrong else None for name, wrong in parts.items()}
    return {"support": found + missed, "missed": missed, "extra": extra} | shares


class Failures(Rows):
    def __init__(
        self, rows: Iterable[dict[str, Any]], source: str, total: int, name: str, title: str
    ) -> None:
        super().__init__(rows, source)
        self.total, self.name, self._title = total, name, title

    def card(self) -> Card:
        def lines(row: dict[str, Any], labels: str, side: str) -> str:
            fields = (
                f"{name}: {'–' if pair[side] is None else pair[side]}" for name, pair in row["fields"].items()
            )
            return "\n".join([*map(with_gloss, row[labels]), *fields]) or "–"

        def faults(row: dict[str, Any]) -> str:
            signed = (
                f"{sign} {with_gloss(name)}"
                for sign, how in (("−", "missed"), ("+", "extra"))
                for name in row[how]
            )
            return "\n".join(signed)

        rows = [
            [
                row["inquiry"],
                lines(row, "needed", "expected"),
                row["error"] or lines(row, "got", "got"),
                faults(row),
            ]
            for row in self
        ]
        width = 3 if any(row["fields"] for row in self) else 4
        table = Table(say("result.failure_headers").split("|")[:width], [row[:width] for row in rows])
        return Card(self._title, [table] if rows else [], self.source)


def _failure(trial: Scored) -> dict[str, Any]:
    cause = trial.result.cause or "invalid"
    return {
        "inquiry": trial.inquiry.text,
        "kind": trial.inquiry.kind,
        "needed": sorted(trial.inquiry.required or ()),
        "got": trial.grade.got,
        "missed": trial.grade.missed,
        "extra": trial.grade.extra,
        "fields": trial.grade.wrong,
        "error": say("result.not_a_plan", cause=cause) if trial.plan is None else "",
        "reply": trial.result.outcome,
    }


def draw_comparison(
    scores: Mapping[str, tuple[list[float], tuple[float, float] | None]],
    contrasts: Sequence[Contrast],
    measure: str,
    rate: bool,
    alt: str,
    source: str,
) -> Chart:
    """The scores on the left. On the right the differences, if there are any to draw."""

    def paint(drawn: Any) -> None:
        panels = drawn.subplots(1, 2 if contrasts else 1, sharey=True, squeeze=False)[0]
        left, jitter = panels[0], random.Random(0)
        for row, (values, ends) in enumerate(scores.values()):
            if values:
                heights = [row + jitter.uniform(-0.25, 0.25) for _ in values]
                left.scatter(values, heights, s=12, color=GREY, alpha=0.45, linewidths=0)
                _mark(left, row, fmean(values), ends, BLUE)
        left.set_yticks(range(len(scores)), [name[:24] for name in scores])
        left.set(ylim=(len(scores) - 0.5, -0.5), xlabel=measure)
        left.set_title(say("result.chart_scores"), loc="left", fontsize=10.5)
        for gaps in panels[1:]:
            gaps.axvline(0, color=GREY, linestyle="--", linewidth=1)
            for row, contrast in enumerate(contrasts, 1):
                if contrast.difference is not None:
                    _mark(
                        gaps, row, contrast.difference, contrast.interval, ORANGE if contrast.found else BLUE
                    )
            gaps.set_title(say("result.chart_gaps", a=next(iter(scores))[:24]), loc="left", fontsize=10.5)
            gaps.set_xlabel(say("result.chart_zero"))
            gaps.tick_params(left=False)
        if rate:
            left.set_xlim(-0.04, 1.04)
            for panel in panels:
                panel.xaxis.set_major_formatter(PERCENT)

    return chart(paint, (8.6, 1.5 + 0.45 * len(scores)), alt, source)


def draw_prices(prices: Mapping[str, tuple[float, Rate]], source: str) -> Chart:
    def paint(drawn: Any) -> None:
        panel = drawn.subplots()
        for number, (name, (tokens, rate)) in enumerate(prices.items()):
            if rate.total:
                look: Any = {"color": f"C{number}"}
                panel.plot([tokens, tokens], rate.interval, alpha=0.5, **look)
                panel.plot(
                    tokens, rate.passed / rate.total, "os^DvPX*"[number % 8], label=f" {name[:24]}", **look
                )
        panel.set(xlabel=say("result.chart_tokens"), ylim=(0, 1))
        panel.set_title(say("result.chart_price"), loc="left", fontsize=10.5)
        panel.yaxis.set_major_formatter(PERCENT)
        drawn.legend(loc="outside right center", frameon=False)

    lines = [f"{name}: {rate}, {tokens:.0f}" for name, (tokens, rate) in prices.items()]
    return chart(paint, (8.6, 3.8), "\n".join(lines), source)


def draw_errors(counts: Mapping[str, tuple[int, int]], source: str) -> Chart:
    """For each task type, how often it was missed and how often it was extra."""

    def paint(drawn: Any) -> None:
        panel = drawn.subplots()
        for side, (name, colour) in enumerate({"missed": BLUE, "extra": ORANGE}.items()):
            rows = [row + 0.38 * side - 0.19 for row in range(len(counts))]
            bars = panel.barh(
                rows,
                [pair[side] for pair in counts.values()],
                0.36,
                color=colour,
                label=say(f"result.{name}"),
            )
            panel.bar_label(bars, padding=3, fontsize=9.5)
        panel.set_yticks(range(len(counts)), [name[:24] for name in counts])
        panel.invert_yaxis()
        panel.locator_params(axis="x", integer=True)
        panel.set_title(say("result.chart_errors"), loc="left", fontsize=10.5)
        drawn.legend(loc="outside right center", frameon=False)

    lines = [
        f"{name}: {say('result.missed')} {a}, {say('result.extra')} {b}" for name, (a, b) in counts.items()
    ]
    return chart(paint, (7.4, 1.3 + 0.55 * len(counts)), "\n".join(lines), source)


def _mark(panel: Any, row: int, mean: float, ends: tuple[float, float] | None, colour: str) -> None:
    if ends:
        panel.plot(ends, [row, row], color=colour, linewidth=2.5, solid_capstyle="butt")
    panel.plot([mean], [row], "o", color=colour, markersize=8, markeredgecolor="white")
