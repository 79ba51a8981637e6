"""What a comparison and an evaluation both are: scored plans, their rows, their failures and a report."""

import json
from collections import Counter
from collections.abc import Iterable
from statistics import fmean
from typing import Any

from ...base.cards import Block, Card, Chart, Folded, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...planning.views import glossed, json_block
from ..trials import stats
from ..trials.analysis import mean_of
from ..trials.rates import Rate
from ..trials.report import Report, Rows, cost_columns
from ..trials.trial import Batch
from .design import Design, Scored
from .measures import MEASURES, task_types
from .verdict import Scale


class Plans(Report):
    def __init__(self, design: Design, batch: Batch) -> None:
        self.variants, self.diffs, self.measure = design.variants, design.diffs, design.measure
        self.baseline = next(iter(self.variants))
        self._design, self._engine = design, batch.engine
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
        self.scale = Scale(self.measure.rate or yes_or_no, 1 if max(map(abs, known), default=0) >= 20 else 2)

    def values(self, variant: str) -> list[float]:
        """One number for each inquiry that has one: the mean of its repeats."""
        means = (mean_of(list(repeats.values())) for repeats in self._scores[self._known(variant)].values())
        return [mean for mean in means if mean is not None]

    def failures(self, variant: str | None = None, *, limit: int | None = None) -> "Failures":
        """The plans that were wrong, with what was needed beside what came. By default, the last variant's."""
        name = self._known(variant or [*self.variants][-1])
        wrong = [_failure(trial) for trial in self._answered[name].values() if self._passed(trial) is False]
        return Failures(wrong[:limit], self.source, len(wrong), name if len(self.variants) > 1 else "")

    def summary(self) -> Card:
        """For each variant: how many plans were correct, and the tasks and tokens in one plan."""
        rows = []
        for name, trials in self._answered.items():
            sizes = [len(task_types(trial.plan)) for trial in trials.values() if trial.plan is not None]
            rate = self._rate(trials.values())
            correct = rate if self.real or not rate.total else f"{rate.passed}/{rate.total}"
            rows.append(
                [name, correct, f"{fmean(sizes):.2f}" if sizes else "–", f"{self._tokens(name):,.0f}"]
            )
        return Card("", [Table(say("result.summary_headers").split("|"), rows)], self.source)

    def _tokens(self, name: str) -> float:
        return fmean(
            [t.result.input_tokens + t.result.output_tokens for t in self._answered[name].values()] or [0]
        )

    def _passed(self, trial: Scored) -> bool | None:
        if self.measure.own and self.scale.rate:
            return bool(trial.score) if trial.score is not None or trial.plan is None else None
        score = MEASURES["correct"].score(trial.plan, trial.inquiry)
        return None if score is None else bool(score)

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

    def _known(self, variant: str) -> str:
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
            "task_types": "" if trial.plan is None else "|".join(map(str, task_types(trial.plan))),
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
        failures = [self.failures(name).card() for name in self.variants] if labelled else []
        return [self.card(), setup, *differences, self.summary(), *self._pictures(labelled), *failures]

    def chart(self) -> Chart:
        raise NotImplementedError

    def _pictures(self, labelled: bool) -> list[Block]:
        raise NotImplementedError


class Failures(Rows):
    def __init__(self, rows: Iterable[dict[str, Any]], source: str, total: int, name: str) -> None:
        super().__init__(rows, source)
        self.total, self.name = total, name

    def card(self) -> Card:
        def names(kinds: list[str], mark: str = "") -> str:
            return "\n".join(mark + glossed(kind) for kind in kinds)

        rows = [
            [
                row["inquiry"],
                names(row["needed"]) or "–",
                row["error"] or names(row["got"]) or "–",
                f"{names(row['missed'], '− ')}\n{names(row['extra'], '+ ')}".strip(),
            ]
            for row in self
        ]
        title = f"{self.name}: " * bool(self.name) + say("result.failures", shown=len(rows), total=self.total)
        return Card(
            title, [Table(say("result.failure_headers").split("|"), rows)] if rows else [], self.source
        )


def _failure(trial: Scored) -> dict[str, Any]:
    needed, allowed = trial.inquiry.required or frozenset(), trial.inquiry.optional or frozenset()
    got = [] if trial.plan is None else [*map(str, task_types(trial.plan))]
    return {
        "inquiry": trial.inquiry.text,
        "kind": trial.inquiry.kind,
        "needed": sorted(needed),
        "got": got,
        "missed": sorted(needed - set(got)),
        "extra": sorted(set(got) - needed - allowed) if trial.inquiry.required is not None else [],
        "error": say("result.not_a_plan", cause=trial.result.cause or "invalid")
        if trial.plan is None
        else "",
        "reply": trial.result.outcome,
    }
