"""The evidence experiment's result: a count for each arm, and each arm against the first."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, Any

from pydantic import BaseModel

from ...agent.trace import AgentRun
from ...base.cards import Block, Card, Displayable, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ..files.export import write_rows
from ..trials.runner import Batch
from ..trials.stats import ALPHA, detectable_effect, holm, p_text, sign_flip
from .rates import rate_chart, rate_text
from .score import run_of, score
from .sums import Sum

if TYPE_CHECKING:
    from ...base.charts import Chart


@dataclass(frozen=True)
class Contrast:
    """One arm against the baseline, on the sums that both finished."""

    arm: str
    pairs: int
    difference: float  # in the rate of calling validate
    p_value: float  # adjusted for the number of arms
    detectable: float | None

    @property
    def verdict(self) -> str:
        return "cannot_tell" if self.p_value >= ALPHA else "more" if self.difference > 0 else "less"


class EvidenceResult(Displayable):
    def __init__(
        self,
        batch: Batch,
        schemas: Mapping[str, type[BaseModel]],
        cases: Sequence[Sum],
        max_turns: int,
        timed: bool,
    ) -> None:
        self.arms, self.notes, self.source = list(schemas), batch.notes, batch.source
        self.missing, self.requests = batch.missing, batch.requests
        self._sums, self._max_turns, self._timed = len(cases), max_turns, timed
        self.rows: list[dict[str, Any]] = []  # one for each finished run
        self._runs: dict[tuple[str, str, int], AgentRun] = {}
        by_text = {case.expression: case for case in cases}
        for result in batch.results:
            if result.status == "ok":
                case, run = by_text[result.unit], run_of(result, schemas[result.variant])
                self._runs[result.variant, case.id, result.repeat] = run
                which = {"arm": result.variant, "sum": case.id, "repeat": result.repeat}
                rest = {"seconds": result.seconds if timed else None, "source": result.source}
                self.rows.append(which | {"expression": case.expression} | score(run, case) | rest)

    def run(self, arm: str, sum_id: str, repeat: int = 0) -> AgentRun:
        """The trace behind one row."""
        if (arm, sum_id, repeat) not in self._runs:
            ids = ", ".join(dict.fromkeys(row["sum"] for row in self.rows))
            raise InputError(say("evidence.no_such_run", arms=", ".join(self.arms), sums=ids))
        return self._runs[arm, sum_id, repeat]

    def _values(self, arm: str, measure: str) -> list[Any]:
        return [row[measure] for row in self.rows if row["arm"] == arm and row[measure] is not None]

    def _by_sum(self, arm: str) -> dict[str, float]:
        # The sum is the unit: its repeats are not further cases.
        found = defaultdict(list)
        for row in self.rows:
            if row["arm"] == arm:
                found[row["sum"]].append(row["validated"])
        return {name: fmean(values) for name, values in found.items()}

    def _rate(self, arm: str) -> tuple[int, int, int]:
        called = self._values(arm, "validated")
        return sum(called), len(called), len(self._by_sum(arm))

    @property
    def contrasts(self) -> list[Contrast]:
        base = self._by_sum(self.arms[0])
        gaps = {
            arm: [rate - base[name] for name, rate in self._by_sum(arm).items() if name in base]
            for arm in self.arms[1:]
        }
        adjusted = holm([sign_flip(differences) for differences in gaps.values()])
        return [
            Contrast(arm, len(d), fmean(d or [0]), p, detectable_effect(d, tests=len(gaps), rate=True))
            for (arm, d), p in zip(gaps.items(), adjusted, strict=True)
        ]

    def to_frame(self) -> Any:
        import pandas as pd

        return pd.DataFrame(self.rows)

    def save(self, path: str | Path) -> Path:
        """Write the rows as .csv, .xlsx or .jsonl."""
        return write_rows(self.rows, path)

    def chart(self) -> "Chart":
        return rate_chart({arm: self._rate(arm) for arm in self.arms}, self.source)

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

        def mean(measure: str, form: str) -> str:
            values = self._values(arm, measure)
            return form.format(fmean(values)) if values else "–"

        costs = [mean("turns", "{:.1f}"), mean("tokens", "{:,.0f}"), mean("seconds", "{:.2f} s")]
        return [arm, rate_text(*self._rate(arm)), *map(count, ("answered", "right", "unbacked")), *costs]

    def _sentence(self, contrast: Contrast) -> str:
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

    def __repr__(self) -> str:
        return str(self)
