"""`evaluate`: how often one schema gives a correct plan, and where it goes wrong."""

from collections import Counter
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any

from ...base.cards import Block, Card, Chart, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...planning.views import glossed
from ..trials.progress import Progress
from ..trials.trial import Batch
from ..variants.edits import as_variant
from .chart import draw_errors
from .design import Design
from .measures import as_measure, task_types
from .plans import Plans


def evaluate(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    measure: str | Callable[..., Any] = "correct",
    repeats: int = 1,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Any:
    """Plan each labelled inquiry with a schema or a Variant, and count the correct plans.

    An inquiry may be a pair, such as ("운동화 언제 와요", ["주문조회"]). `measure` may be your own test: a
    function of a plan, or of a plan and its inquiry. The options and the saved trials are those of `compare`.
    """
    how = as_measure(measure)
    if not how.own and how.name not in ("correct", "valid", "order"):
        raise InputError(say("result.not_yes_or_no"))
    return Design.of({"A": as_variant(schema)}, inquiries, current(llm), how, repeats).run(
        Evaluation,
        concurrency=concurrency,
        max_requests=max_requests,
        fresh=fresh,
        dry_run=dry_run,
        on_progress=on_progress,
    )


class Evaluation(Plans):
    """Start with `.accuracy` and `.interval`; then `.chart()` and `.failures()`."""

    def __init__(self, design: Design, batch: Batch) -> None:
        super().__init__(design, batch)
        if not self.scale.rate:
            raise InputError(say("result.not_yes_or_no"))
        trials = self._answered[self.baseline].values()
        rate, failures = self._rate(trials), self.failures()
        self.passed, self.total, self.interval = rate.passed, rate.total, rate.interval
        self.accuracy = rate.passed / rate.total if rate.total else None
        kinds = Counter(trial.inquiry.kind for trial in trials if trial.inquiry.kind)
        self.by_kind = {
            kind: self._rate(t for t in trials if t.inquiry.kind == kind) for kind, _ in kinds.most_common()
        }
        self.missed = Counter(kind for row in failures for kind in row["missed"])
        self.extra = Counter(kind for row in failures for kind in row["extra"])

    def _passed(self, trial: Any) -> bool | None:
        if trial.plan is None:
            return False
        return None if trial.score is None else bool(trial.score)

    def chart(self) -> Chart:
        """For each task type, how many plans missed it and how many had it unasked."""
        kinds = sorted(
            {*self.missed, *self.extra, *(k for t in self._trials for k in t.inquiry.required or ())}
        )
        return draw_errors(
            {glossed(kind): (self.missed[kind], self.extra[kind]) for kind in kinds}, self.source
        )

    def card(self) -> Card:
        sizes = [len(task_types(trial.plan)) for trial in self._trials if trial.plan is not None]
        low, high = self.interval
        line = say(
            "result.accuracy_interval",
            low=low,
            high=high,
            tasks=fmean(sizes or [0]),
            tokens=self._tokens(self.baseline),
        )
        blocks: list[Block] = [Text(line if self.real else say("result.unreal"))]
        if self.by_kind:
            rows = [[f"{rate.passed}/{rate.total}" for rate in self.by_kind.values()]]
            blocks.append(Table([*self.by_kind], rows))
        title = say("result.accuracy", passed=self.passed, total=self.total, share=self.accuracy or 0)
        return Card(
            title,
            [*blocks, *(Text(f"⚠ {note}") for note in self.notes)],
            self.source,
            "plain" if self.real and self.complete else "warn",
        )

    def _pictures(self, labelled: bool) -> list[Block]:
        return [self.chart()]
