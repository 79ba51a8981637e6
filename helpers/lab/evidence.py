"""Does an evidence field make an agent check its work? The article's experiment, and one that separates its causes."""

import csv
import inspect
import math
import re
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass
from functools import partial
from statistics import fmean
from typing import Any, Literal, Unpack, overload

from pydantic import BaseModel

from ..agent import run_agent
from ..agent.langchain import langchain_model, run_langchain_agent
from ..agent.tools import (
    EVIDENCE,
    MAX_TURNS,
    SYSTEM,
    TOOLS,
    CheckedAnswer,
    PlainAnswer,
    Setup,
    by_name,
    evaluate,
    same,
)
from ..agent.trace import AgentRun, ToolCall, Turn
from ..base.cards import Block, Card, Chart, Displayable, Table, Text
from ..base.checks import check_integer
from ..base.errors import InputError, SetupError
from ..base.messages import say
from ..base.paths import DATA
from ..engines import LLM, current
from ..engines.replay import ReplayMiss
from ..engines.shared.engine import Json
from ..engines.shared.scope import Usage
from .trials.report import Rate, Report, cost_columns, draw
from .trials.runner import RunOptions, run_experiment
from .trials.stats import Contrast, contrasts, detectable_effect, fisher_exact, p_text
from .trials.trial import Batch, Cost, Progress, Result, Trial


@dataclass(frozen=True)
class Sum:
    id: str
    expression: str
    answer: float


class Sums(list[Sum]):
    tools = TOOLS  # add, subtract, multiply, divide and validate, as lesson 09 writes them


def load_sums() -> Sums:
    """The twenty shipped sums: three operations each, with a whole number at every step."""
    with (DATA / "sums.csv").open(encoding="utf-8", newline="") as file:
        return Sums(Sum(row["id"], row["expression"], int(row["answer"])) for row in csv.DictReader(file))


def as_sums(given: Iterable[Sum | str]) -> list[Sum]:
    """Loaded sums, or a learner's own as text. Their answers are worked out here."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not items:
        raise InputError(say("evidence.no_sums"))
    return [item if isinstance(item, Sum) else _own(number, item) for number, item in enumerate(items, 1)]


def _own(number: int, text: object) -> Sum:
    try:
        if isinstance(text, str) and math.isfinite(answer := evaluate(text)):
            return Sum(f"#{number}", text.strip(), answer)
    except (ValueError, ArithmeticError):
        pass
    raise InputError(say("evidence.bad_sum", number=number, text=repr(text)[:80]))


OUTCOME_VERSION = 1  # part of a trial's identity, so a trial in another format is never read as this one
FIELD = "validation_result"
_NUMBER = re.compile(r"(?<![\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")


def run_as_json(run: AgentRun) -> Json:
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


def score_run(run: AgentRun, case: Sum) -> dict[str, Any]:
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
                rows.append(row := which | score_run(run, case) | cost_columns(result, batch))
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


class ArticleFigures(Displayable):
    def __init__(self) -> None:
        self.cases = 10
        self.calls = {"none": 4, "tool": 10, "provider": 10}

    @property
    def p_value(self) -> float:
        """Fisher's test of a schema against none. The article gives no results by case, to pair them with."""
        return fisher_exact(self.calls["tool"], self.cases, self.calls["none"], self.cases)

    def _rates(self) -> dict[str, Rate]:
        return {arm: Rate(count, self.cases) for arm, count in self.calls.items()}

    def chart(self) -> Chart:
        return draw({say("evidence.axis"): self._rates()}, say("evidence.article_source"))

    def card(self) -> Card:
        headers = [say("evidence.column_strategy"), say("evidence.column_validated")]
        table = Table(headers, [[arm, rate] for arm, rate in self._rates().items()])
        note = Text(say("evidence.article_test", p=p_text(self.p_value)))
        return Card(say("evidence.article"), [table, note], say("evidence.article_source"))

    def __repr__(self) -> str:
        return str(self)


Arms = Mapping[str, Mapping[str, Any]]

_DEFAULTS = {"strategy": "none", "schema": CheckedAnswer, "tools": TOOLS, "system": SYSTEM, "force": True}
_BASE = {"strategy": "tool", "schema": PlainAnswer, "force": False}
# The first arm is the baseline. The article's "tool" has the field and the force at once, so it is none of
# the second design's arms, each of which changes one thing.
DESIGNS: dict[str, Arms] = {
    "article": {name: {"strategy": name} for name in ("none", "tool", "provider")},
    "causes": {
        "base": _BASE,
        "field": _BASE | {"schema": CheckedAnswer},
        "forced": _BASE | {"force": True},
        "prompt": _BASE | {"system": f"{SYSTEM} {EVIDENCE}"},
    },
}
_USUAL_TURNS = 5  # three operations, the check and the answer


def article_figures() -> ArticleFigures:
    """The counts that the article reports, with the intervals and the test that it does not."""
    return ArticleFigures()


class _Options(RunOptions, total=False):
    design: str | Arms
    sums: Iterable[Sum | str] | None
    runner: Callable[..., AgentRun]
    repeats: int
    max_turns: int


@overload
def evidence_experiment(
    llm: LLM | None = None, *, dry_run: Literal[False] = False, **options: Unpack[_Options]
) -> EvidenceResult: ...
@overload
def evidence_experiment(
    llm: LLM | None = None, *, estimate: bool, **options: Unpack[_Options]
) -> EvidenceResult | Cost | Card: ...
@overload
def evidence_experiment(
    llm: LLM | None = None, *, dry_run: Literal[True], **options: Unpack[_Options]
) -> Cost | Card: ...
def evidence_experiment(
    llm: LLM | None = None,
    *,
    design: str | Arms = "article",
    sums: Iterable[Sum | str] | None = None,
    runner: Callable[..., AgentRun] = run_agent,
    dry_run: bool = False,
    estimate: bool = False,
    repeats: int = 1,
    max_turns: int = MAX_TURNS,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> EvidenceResult | Cost | Card:
    """Give every sum to every arm, and count `validate` calls from the traces. The same call resumes.

    `design` is "article" (three arms, ten sums), "causes" (four arms, twenty), or your own
    {name: options of run_agent}, baseline first. `runner` may be `run_langchain_agent`.
    With `dry_run=True` nothing is sent, and the cost is returned. `estimate=True` means the same.
    """
    llm, dry_run = current(llm), dry_run or estimate
    if runner not in (run_agent, run_langchain_agent):
        raise InputError(say("evidence.runner"))
    arms = _arms(design)
    cases = as_sums(load_sums()[: 10 if design == "article" else None] if sums is None else sums)
    specs = {name: [OUTCOME_VERSION, runner.__name__, _spec(arms[name], max_turns)] for name in arms}

    def work(case: Sum, arm: str) -> Any:
        try:
            return run_as_json(runner(case.expression, llm, max_turns=max_turns, **arms[arm]))
        except ReplayMiss as miss:
            raise ReplayMiss(f"{miss} {say('evidence.replay_limit')}") from None

    usual = min(_USUAL_TURNS, max_turns)
    planned = [
        Trial(case.expression, arm, repeat, specs[arm], partial(work, case, arm), usual, max_turns)
        for repeat in range(check_integer("repeats", repeats, 1, 100))
        for case in cases
        for arm in arms
    ]
    ceiling = say("evidence.ceiling", usual=usual, limit=max_turns, most=len(planned) * max_turns)
    if dry_run and not llm.answering.live:
        lines = [say("evidence.would_cost", trials=len(planned), requests=len(planned) * usual), ceiling]
        lines += [] if llm.real else [say("evidence.needs_model")]
        return Card(say("trials.cost"), [Text(line) for line in lines], say("evidence.nothing_sent"))
    if not llm.real:
        raise SetupError(say("evidence.needs_model"))
    if runner is run_langchain_agent and not dry_run:
        langchain_model(llm)  # a missing LangChain is said once, and its slow import is in no trial's time
    schemas = {name: options["schema"] for name, options in arms.items()}
    options: Any = {
        "concurrency": concurrency,
        "max_requests": max_requests,
        "fresh": fresh,
        "on_progress": on_progress,
    }
    report = partial(EvidenceResult, schemas=schemas, cases=cases, max_turns=max_turns)
    return run_experiment(planned, llm, report, dry_run=dry_run, notes=[ceiling], **options)


def _arms(design: str | Arms) -> Arms:
    arms = DESIGNS.get(design) if isinstance(design, str) else design
    if not (
        isinstance(arms, Mapping)
        and len(arms) > 1
        and all(isinstance(name, str) and isinstance(options, Mapping) for name, options in arms.items())
        and all(options.keys() <= _DEFAULTS.keys() for options in arms.values())
    ):
        raise InputError(say("evidence.design", options=", ".join(_DEFAULTS)))
    filled: dict[str, dict[str, Any]] = {name: {**_DEFAULTS, **options} for name, options in arms.items()}
    return {name: arm | {"tools": tuple(by_name(arm["tools"]).values())} for name, arm in filled.items()}


def _spec(arm: Mapping[str, Any], max_turns: int) -> list[Any]:
    """All that decides what an arm sends, so that an edited arm is never answered from the saved trials."""
    setup = Setup(question="?", max_turns=max_turns, **{**arm, "tools": by_name(arm["tools"])})
    tools = [[name, inspect.getdoc(tool), str(inspect.signature(tool))] for name, tool in setup.tools.items()]
    return [setup.strategy, setup.schema.model_json_schema(), tools, setup.system, setup.force, max_turns]
