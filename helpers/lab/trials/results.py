"""What a run found, as data: one row for each trial, each arm's scores, and the verdict. views.py draws it."""

from collections.abc import Callable, Collection, Iterable, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from functools import cached_property
from statistics import fmean
from typing import Any

from ...base.cards import Card, Displayable, Table
from ...base.checks import require_installed
from ...base.errors import CourseError, InputError, SetupError
from ...base.messages import say
from ...engines.shared.scope import join_sources
from . import stats
from .cautions import Quoting, run_notes, server_fault
from .stats import Contrast, Rate
from .trial import Trial
from .verdict import Scale, Verdict


class Row(dict[str, Any]):
    """One trial's columns. `value` is the number that arms are compared on."""

    def __init__(self, columns: dict[str, Any], trial: Trial, detail: Any) -> None:
        super().__init__(columns)
        self.trial, self.detail = trial, detail  # what a study needs besides the columns


class Rows(Displayable, list[Any]):
    """A list of dicts, with any figures about them as attributes. It shows as `draw` has it, or as a table."""

    def __init__(
        self, rows: Iterable[Any], source: str, draw: Callable[["Rows"], Card] | None = None, **figures: Any
    ) -> None:
        super().__init__(rows)
        self.source, self._draw = source, draw
        vars(self).update(figures)

    def card(self) -> Card:
        if self._draw:
            return self._draw(self)
        return Card("", [Table([*self[0]], [[*row.values()] for row in self])] if self else [], self.source)


@dataclass(frozen=True, kw_only=True)
class Scored:
    """What an Experiment hands to its report."""

    trials: Sequence[Trial]
    rows: Sequence[Row]  # for those that were tried
    measure: str
    rate: bool | None
    controls: Collection[str]
    measures_form: bool
    notes: Sequence[str]
    requests: int
    stop: CourseError | None


class Results:
    wording = "verdict"  # the area of the catalogue that its verdict's sentences come from

    def __init__(self, scored: Scored) -> None:
        trials = scored.trials
        self.measure, self.requests = scored.measure, scored.requests
        self.stop = scored.stop  # why it ended before every trial was tried
        self.arms = [*dict.fromkeys(trial.arm for trial in trials)]
        self.info = min((trial.info for trial in trials), key=lambda info: info.real)
        self.real, self.missing = self.info.real, sum(not trial.answered for trial in trials)
        self.complete, self.reused = not self.missing, sum(bool(trial.result.date) for trial in trials)
        # One wording for each server and version: a saved row may be in the other language.
        named = {
            (t.result.server, t.result.model_version): t.result.source for t in trials if t.result.source
        }
        self.source = join_sources(named.values()) or self.info.source
        self.rows = Rows(scored.rows, self.source)
        today = str(datetime.now(UTC).date())
        self.days = sorted({t.result.date[:10] or today for t in trials if t.answered and t.info.live})

        self.fault, self.scored = _fault(
            trials, scored
        )  # what must be said first, and whether a score stands
        later = [*run_notes(trials, scored.stop), *scored.notes]
        self.notes = (
            [self.fault, *(note for note in later if note not in self.fault)] if self.fault else later
        )
        self.scores: dict[str, dict[str, dict[int, float | None]]] = {arm: {} for arm in self.arms}
        for row in self.answered():
            self.scores[row["arm"]].setdefault(row.trial.unit, {})[row["repeat"]] = row["value"]
        known = [row["value"] for row in self.rows if row["value"] is not None]
        self.scale = Scale.of(known, set(known) <= {0, 1} if scored.rate is None else scored.rate)
        self._controls = scored.controls

    def answered(self, arm: str | None = None) -> list[Row]:
        """The rows that can be judged: one arm's, or all."""
        return [row for row in self.rows if row["status"] in ("ok", "invalid") and arm in (None, row["arm"])]

    def known_arm(self, arm: str | None) -> str:
        """By default, the last."""
        if (arm or self.arms[-1]) not in self.arms:
            raise InputError(say("result.unknown_variant", name=arm, names=", ".join(self.arms)))
        return arm or self.arms[-1]

    def values(self, arm: str | None = None) -> list[float]:
        """One number for each case that has one: the mean of its repeats."""
        means = (stats.mean_of([*repeats.values()]) for repeats in self.scores[self.known_arm(arm)].values())
        return [mean for mean in means if mean is not None]

    def mean(self, arm: str | None = None) -> float | None:
        return fmean(values) if self.scored and (values := self.values(arm)) else None

    def mean_interval(self, arm: str | None = None) -> tuple[float, float] | None:
        """A 95% interval for an arm's mean."""
        if not (self.real and self.scored and (values := self.values(arm))):
            return None
        if self.scale.rate and set(values) <= {0, 1}:
            return stats.wilson(int(sum(values)), len(values))
        if (ends := stats.mean_interval(values)) is None:
            return None
        return max(ends[0], 0.0) if min(values) >= 0 else ends[0], min(
            ends[1], 1.0
        ) if self.scale.rate else ends[1]

    @cached_property
    def contrasts(self) -> list[Contrast]:
        """Each other arm against the first."""
        return stats.contrasts(self.scores, self._controls, self.real and self.scored)

    @property
    def p_value(self) -> float | None:
        """The smallest corrected p among the tested arms. None where nothing can be measured."""
        return min((c.p_value for c in self.contrasts if c.tested and c.p_value is not None), default=None)

    @property
    def finding(self) -> Verdict:
        return Verdict(self.scores, self.contrasts, self.measure, self.scale, self.wording)

    @property
    def headline(self) -> str:
        """What a study has to say before anything else of its score."""
        return ""

    @property
    def verdict(self) -> str:
        if not self.scored:
            return self.fault
        if not self.real:
            return say(f"verdict.{self.info.name}")
        words = str(self.finding)
        if len(self.arms) == 1:
            figures: dict[str, Any] = {"value": self.scale.value(self.mean()), "count": len(self.values())}
            words = say("verdict.alone", measure=self.measure, **figures)
        words = "\n".join(filter(None, [self.headline, words]))
        return words if self.complete else f"{say('verdict.unfinished')} {words}"

    def to_frame(self) -> Any:
        """The rows as a pandas DataFrame."""
        require_installed("to_frame()")
        import pandas

        return pandas.DataFrame([dict(row) for row in self.rows])


def rate_of(rows: Iterable[Row], column: str = "value") -> Rate:
    """Over the rows that have a yes or a no in this column."""
    judged = [row for row in rows if row[column] is not None]
    return Rate(
        sum(bool(row[column]) for row in judged), len(judged), len({row.trial.unit for row in judged})
    )


def _fault(trials: Sequence[Trial], scored: Scored) -> tuple[str, bool]:
    if isinstance(scored.stop, SetupError):
        return Quoting(f"{scored.stop} {say('trials.server_stopped')}"), False
    fault, spoilt = ("", False) if scored.measures_form else server_fault(trials)
    return (
        fault and f"{fault} {say('trials.not_the_models' if spoilt else 'trials.counted_wrong')}",
        not spoilt,
    )
