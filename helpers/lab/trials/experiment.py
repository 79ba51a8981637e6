"""An experiment: every case under every arm, scored. Pricing, saving, resuming and the verdict come with it."""

import math
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import Field

from ...base.cards import Block, Card, Chart, Displayable, Text
from ...base.checks import Count, Whole, checked
from ...base.errors import CourseError, InputError, describe_error
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shared.engine import Json
from ..files.export import is_page, write_file, write_rows
from . import charts, views
from .cost import Progress, notebook_progress
from .results import Results, Row, Scored
from .runner import Run
from .trial import Arm, Trial

Repeats = Annotated[Count, Field(le=1000)]
Concurrency = Annotated[Count, Field(le=64)]


class Report(Results, Displayable):
    """Results that show and export themselves. A study overrides `title`, `blocks`, `details` or `chart`."""

    def title(self) -> str:
        return self.measure

    def blocks(self, texts: bool) -> Sequence[Block]:
        """The card's own part. Without `texts`, it holds nothing from a user's file."""
        return [Text(self.verdict), views.arms_table(self)]

    def details(self, texts: bool) -> Sequence[Block]:
        """What follows the card on an exported page."""
        return [self.rows.card()] if texts else []

    def card(self, texts: bool = True) -> Card:
        return views.framed(self, self.title(), self.blocks(texts), texts)

    def chart(self) -> Chart | Card:
        """Each arm's scores, and its difference from the baseline, with 95% intervals."""
        return charts.intervals(self) if self.scored else self.card()

    def page(self, texts: bool) -> list[Block]:
        return [self.card(texts), *self.details(texts)]

    def export(self, path: str | Path, *, texts: bool = False) -> Path:
        """The rows to a .csv, .xlsx or .jsonl file, or a report to an .html file.

        The report holds no inquiry, expected value or reply unless `texts` is true.
        """
        if not is_page(path):
            return write_rows(self.rows, path)
        title = self.title() if self.scored else say("trials.no_score")
        return write_file(path, views.whole_page(self, title, self.page(texts), texts))

    def __repr__(self) -> str:
        return str(self)


@dataclass(frozen=True)
class Experiment:
    """`arms` maps names to functions of (case, llm), the baseline first. What one returns is a trial's outcome.

    `score` takes a trial, which has `.case`, `.arm` and `.outcome` (None if the reply could not be used). It
    returns a number, True or False, or None; or a dict of columns, with that number under "value".
    """

    cases: Iterable[Any]  # each is known by its `.text`, or else as a string
    arms: Mapping[str, Arm | Callable[[Any, LLM], Any]]
    score: Callable[[Trial], Any]
    _: KW_ONLY
    measure: str = "score"  # what the verdict calls the number
    repeats: int = 1
    first_repeat: int = 1  # a repeat's number is part of the stored keys
    rate: bool | None = None  # whether the number is a share. By default, if every one is 0 or 1
    controls: Collection[str] = ()  # arms that send the baseline's own request
    measures_form: bool = False  # whether a reply that is cut off or no JSON is what is being counted
    notes: Sequence[str] = ()  # said with the cost and with the result
    cost_notes: Sequence[str] = ()
    design: Callable[[], Json] | None = None  # gives what is saved with the trials, to reopen them by
    report: Callable[[Scored], Report] = Report

    def __post_init__(self) -> None:
        cases = [*self.cases] if isinstance(self.cases, Iterable) and not isinstance(self.cases, str) else []
        arms = self.arms if isinstance(self.arms, Mapping) else {}
        runnable = all(isinstance(k, str) and (isinstance(v, Arm) or callable(v)) for k, v in arms.items())
        if not (cases and arms and runnable and callable(self.score)):
            raise InputError(say("trials.bad_experiment"))
        if len({*map(_unit, cases)}) < len(cases):
            raise InputError(say("trials.twins"))
        object.__setattr__(self, "cases", cases)

    @checked
    def run(
        self,
        llm: Any = None,
        *,
        dry_run: bool = False,
        concurrency: Concurrency | None = None,
        max_requests: Annotated[Whole, Field(ge=0)] | None = None,
        fresh: bool = False,
        on_progress: Callable[[Progress], Any] | None = None,
    ) -> Any:
        """Run the trials that are not saved yet, or with `dry_run` only price them. The same call resumes.

        A quota, Stop or `max_requests` ends the run early, and the report says so; a fault that leaves no
        result at all is raised. `fresh` takes new samples and keeps the old.
        """
        trials = self._trials(current(llm), repeats=self.repeats)
        run = Run(trials, concurrency, fresh)
        cost = run.cost([*self.notes, *self.cost_notes])
        if dry_run:
            return cost
        run.start(cost, max_requests, on_progress or notebook_progress(), self.design)
        return self.report(
            Scored(
                trials=trials,
                rows=self._rows([trial for trial in trials if trial.answered or trial.result.error]),
                measure=self.measure,
                rate=self.rate,
                controls=self.controls,
                measures_form=self.measures_form,
                notes=self.notes,
                requests=run.requests,
                stop=run.stop,
            )
        )

    @checked
    def _trials(self, llm: LLM, *, repeats: Repeats) -> list[Trial]:
        arms = {name: arm if isinstance(arm, Arm) else Arm(run=arm) for name, arm in self.arms.items()}
        return [
            Trial(case, _unit(case), name, repeat, arm, arm.llm or llm)
            for case in self.cases
            for repeat in range(self.first_repeat, self.first_repeat + repeats)
            for name, arm in arms.items()
        ]

    def _rows(self, trials: Sequence[Trial]) -> list[Row]:
        scores = [self._score(trial) if trial.answered else {} for trial in trials]
        names = dict.fromkeys(["value", *(name for score in scores for name in score)])
        rows = []
        for trial, score in zip(trials, scores, strict=True):
            result = trial.result
            columns: Json = {
                "inquiry": trial.unit,
                "arm": trial.arm,
                "repeat": trial.repeat,
                "status": result.status,
            }
            columns |= {name: columns.get(name) for name in names} | {"error": result.error} | score
            columns |= {
                "requests": result.requests,
                "input_tokens": result.input_tokens,
                "output_tokens": result.output_tokens,
                "seconds": round(result.seconds, 3) if trial.info.live else None,
                "model_version": result.model_version,
                "server": result.server,
                "source": result.source or trial.info.source,
            }
            detail = columns.pop("detail", None)
            rows.append(Row(columns, trial, detail))
        return rows

    def _score(self, trial: Trial) -> dict[str, Any]:
        try:
            score = self.score(trial)
            columns = dict(score) if isinstance(score, Mapping) else {"value": score}
            value = columns["value"]
            return columns | {"value": float(value) if value is not None and math.isfinite(value) else None}
        except CourseError:
            raise
        except Exception as error:
            words: dict[str, Any] = {"name": self.measure, "text": trial.unit[:60]}
            raise InputError(say("measure.failed", detail=describe_error(error), **words)) from error


def _unit(case: Any) -> str:
    return str(getattr(case, "text", case))
