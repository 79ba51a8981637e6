"""The evidence experiment's result: a count for each arm, and each arm against the first."""

import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import asdict
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from ...agent.tools import same
from ...agent.trace import AgentRun
from ...agent.turns import ToolCall, Turn
from ...base.cards import Block, Card, Chart, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines.base import Json
from ...engines.usage import Usage
from ..trials.analysis import Contrast, contrasts
from ..trials.rates import Rate
from ..trials.report import Report, cost_columns
from ..trials.stats import detectable_effect, p_text
from ..trials.trial import Batch, Result
from .sums import Sum

OUTCOME_VERSION = 1  # part of a trial's identity, so a trial in another format is never read as this one
FIELD = "validation_result"
_NUMBER = re.compile(r"(?<![\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")


def outcome_of(run: AgentRun) -> Json:
    return {
        "version": OUTCOME_VERSION,
        "strategy": run.strategy,
        "runner": run.runner,
        "answer_tool": run.answer_tool,
        "turns": [asdict(turn) for turn in run.turns],
        "answer": None if run.answer is None else run.answer.model_dump(mode="json"),
        "ended": run.ended,
    }


def run_of(result: Result, schema: type[BaseModel]) -> AgentRun:
    kept = result.outcome
    return AgentRun(
        result.unit,
        kept["strategy"],
        kept["runner"],
        Usage(result.requests, result.input_tokens, result.output_tokens, result.seconds),
        [Turn(turn["text"], [ToolCall(**call) for call in turn["calls"]]) for turn in kept["turns"]],
        None if kept["answer"] is None else schema.model_construct(**kept["answer"]),
        kept["ended"],
        source=result.source,
        answer_tool=kept["answer_tool"],
    )


def score(run: AgentRun, case: Sum) -> dict[str, Any]:
    checks = run.seen("validate")
    fields = {} if run.answer is None else dict(run.answer)
    claimed = str(fields.get(FIELD) or "").strip()
    return {
        "validated": bool(checks),
        "right": run.answered and any(same(number, case.answer) for number in _numbers(run, fields)),
        # None where there is no such field to fill. A call that ended in an error gave no verdict to report.
        "unbacked": bool(claimed) and all(call.error for call in checks) if FIELD in fields else None,
        "answered": run.answered,
        "ended": run.ended,
        "turns": len(run.turns),
        "tokens": run.usage.tokens,
    }


def _numbers(run: AgentRun, fields: Json) -> list[float]:
    if run.answer is None:  # in free text the answer may stand anywhere, so any number may be it
        return [float(found.replace(",", "")) for found in _NUMBER.findall(run.text)]
    values = [fields["value"]] if "value" in fields else fields.values()
    return [value for value in values if type(value) in (int, float)]


class ArmContrast:
    """One arm against the baseline, under the names that this experiment gives to a Contrast's parts."""

    def __init__(self, contrast: Contrast) -> None:
        self.arm = self.variant = contrast.variant
        self.pairs, self.interval = len(contrast.pairs), contrast.interval
        self.difference = contrast.difference or 0.0  # in the rate of calling validate
        self.p_value = 1.0 if contrast.p_value is None else contrast.p_value
        self.detectable = detectable_effect(contrast.differences, tests=contrast.tests, rate=True)
        self.verdict = "cannot_tell" if not contrast.found else "more" if self.difference > 0 else "less"


class EvidenceResult(Report):
    def __init__(
        self, batch: Batch, schemas: Mapping[str, type[BaseModel]], cases: Sequence[Sum], max_turns: int
    ) -> None:
        self.arms, self._sums, self._max_turns, self._timed = (
            list(schemas),
            len(cases),
            max_turns,
            batch.engine.timed,
        )
        self._runs: dict[tuple[str, str, int], AgentRun] = {}
        self._called: dict[str, dict[str, dict[int, float | None]]] = {arm: {} for arm in schemas}
        by_text, rows = {case.expression: case for case in cases}, []
        for result in batch.results:
            if result.status == "ok":
                case, run = by_text[result.unit], run_of(result, schemas[result.variant])
                which = {
                    "arm": result.variant,
                    "sum": case.id,
                    "repeat": result.repeat,
                    "expression": case.expression,
                }
                rows.append(row := which | score(run, case) | cost_columns(result, batch))
                self._runs[result.variant, case.id, result.repeat] = run
                self._called[result.variant].setdefault(case.id, {})[result.repeat] = bool(row["validated"])
        super().__init__(batch, rows)
        self.contrasts = [ArmContrast(contrast) for contrast in contrasts(self._called)]

    def run(self, arm: str, sum_id: str, repeat: int = 0) -> AgentRun:
        """The trace behind one row."""
        if (arm, sum_id, repeat) not in self._runs:
            ids = ", ".join(dict.fromkeys(row["sum"] for row in self.rows))
            raise InputError(say("evidence.no_such_run", arms=", ".join(self.arms), sums=ids))
        return self._runs[arm, sum_id, repeat]

    def _values(self, arm: str, measure: str) -> list[Any]:
        return [row[measure] for row in self.rows if row["arm"] == arm and row[measure] is not None]

    def _rate(self, arm: str) -> Rate:
        called = self._values(arm, "validated")
        return Rate(sum(called), len(called), len(self._called[arm]))

    def chart(self) -> Chart:
        return self._rate_chart({say("evidence.axis"): {arm: self._rate(arm) for arm in self.arms}})

    def card(self) -> Card:
        names = ["arm", "validated", "answered", "right", "unbacked", "turns", "tokens", "seconds"]
        table = Table([say(f"evidence.column_{name}") for name in names], [self._line(a) for a in self.arms])
        blocks: list[Block] = [table, *(Text(self._sentence(contrast)) for contrast in self.contrasts)]
        if self.rows and not any(row["right"] for row in self.rows):
            blocks.append(Text(say("evidence.none_right"), "strong"))
        blocks += [Text(note, "strong") for note in self.notes]
        legend = [say("evidence.legend", limit=self._max_turns)]
        legend += [] if self._timed else [say("evidence.untimed")]
        blocks.append(Text(" ".join(legend), "muted"))
        title = say("evidence.title", arms=len(self.arms), sums=self._sums)
        return Card(title, blocks, self.source, "warn" if self.notes else "plain")

    def _line(self, arm: str) -> list[str]:
        def count(measure: str) -> str:
            values = self._values(arm, measure)
            return f"{sum(values)}/{len(values)}" if values else "–"

        def mean(measure: str, write: Callable[[float], str]) -> str:
            values = self._values(arm, measure)
            return write(fmean(values)) if values else "–"

        costs = [
            mean("turns", "{:.1f}".format),
            mean("tokens", "{:,.0f}".format),
            mean("seconds", lambda s: say("view.seconds", seconds=s)),
        ]
        return [arm, str(self._rate(arm)), *map(count, ("answered", "right", "unbacked")), *costs]

    def _sentence(self, contrast: ArmContrast) -> str:
        if not contrast.pairs:
            return say("evidence.no_pairs", arm=contrast.arm, base=self.arms[0])
        words = say(
            f"evidence.{contrast.verdict}",
            arm=contrast.arm,
            base=self.arms[0],
            points=f"{round(contrast.difference * 100):+d}",
            p=p_text(contrast.p_value),
        )
        if contrast.verdict != "cannot_tell":
            return words
        if contrast.detectable is None:
            return f"{words} {say('evidence.too_few', pairs=contrast.pairs)}"
        return f"{words} {say('evidence.could_miss', pairs=contrast.pairs, size=round(contrast.detectable * 100))}"
