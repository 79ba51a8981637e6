"""`evaluate`: how often one schema gives a correct plan, and where it goes wrong."""

from collections import Counter
from collections.abc import Callable, Iterable
from statistics import fmean
from typing import Any, Literal, Unpack, overload

from ...base.cards import Block, Card, Chart, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...planning.planner import PROMPT, SYSTEM
from ...planning.views import with_gloss
from ..trials.report import Rate
from ..trials.runner import RunOptions
from ..trials.trial import Batch, Cost, Progress
from ..variants.edits import as_variant
from .design import Design
from .measures import as_measure
from .results import ScoredResults, draw_errors

_MOST_BARS = 15


class _Options(RunOptions, total=False):
    measure: str | Callable[..., Any]
    field: str | None
    system: str | None
    prompt: str
    repeats: int


@overload
def evaluate(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[False] = False,
    **options: Unpack[_Options],
) -> "Evaluation": ...
@overload
def evaluate(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[True],
    **options: Unpack[_Options],
) -> Cost: ...
def evaluate(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    measure: str | Callable[..., Any] = "correct",
    field: str | None = None,
    repeats: int = 1,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> "Evaluation | Cost":
    """Send each labelled inquiry with a class, a JSON Schema or a Variant, and count the correct replies.

    An inquiry may be a pair, such as ("운동화 언제 와요", ["주문조회"]) or ("3만 원 입금", {"amount": 30000}).
    `field` names the field that labels score, where several could. `measure` may be your own test: a
    function of a plan, or of a plan and its inquiry. The options and the saved trials are those of `compare`.
    """
    how = as_measure(measure)
    if not how.own and how.name not in ("correct", "valid", "order"):
        raise InputError(say("result.not_yes_or_no"))
    return Design.of(
        {"A": as_variant(schema, system, prompt)}, inquiries, current(llm), how, repeats, field
    ).run(
        Evaluation,
        concurrency=concurrency,
        max_requests=max_requests,
        fresh=fresh,
        dry_run=dry_run,
        on_progress=on_progress,
    )


class Evaluation(ScoredResults):
    """Start with `.accuracy` and `.interval`; then `.by_label()`, `.by_field()` and `.failures()`."""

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
        labels = self.by_label()
        self.precision, self.recall, self.micro_f1 = (
            labels.precision,
            labels.recall,
            labels.micro_f1,
        )

    def _passed(self, trial: Any) -> bool | None:
        if trial.plan is None:
            return False
        return None if trial.score is None else bool(trial.score)

    def chart(self) -> Chart:
        """For each label, how often it was missed and how often it was extra; or each field's accuracy."""
        if self._extracts:
            rates = {row["field"]: Rate(row["right"], row["total"]) for row in self.by_field()}
            return self._rate_chart({say("result.chart_fields"): rates})
        worst = sorted(self.by_label()[:_MOST_BARS], key=lambda row: row["label"])
        return draw_errors(
            {with_gloss(row["label"]): (row["missed"], row["extra"]) for row in worst}, self.source
        )

    def card(self) -> Card:
        sizes = [len(trial.grade.got) for trial in self._trials if trial.plan is not None]
        low, high = self.interval
        line = say(
            self._worded("accuracy_interval"),
            low=low,
            high=high,
            tasks=fmean(sizes or [0]),
            tokens=self._tokens(self.baseline),
        )
        blocks: list[Block] = [Text(line if self.real else say("result.unreal"))]
        if not self._design.plans:
            blocks += (
                self.by_field().card().blocks if self._extracts else [Text(self.by_label().card().title)]
            )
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
