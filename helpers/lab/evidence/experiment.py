"""Does an evidence field make an agent check its work? The article's experiment, and one that splits its causes."""

import inspect
from collections.abc import Callable, Iterable, Mapping
from functools import partial
from typing import Any

from ...agent import run_agent
from ...agent.langchain import langchain_model, run_langchain_agent
from ...agent.setup import EVIDENCE, MAX_TURNS, SYSTEM, CheckedAnswer, PlainAnswer, Setup, by_name
from ...agent.tools import TOOLS
from ...agent.trace import AgentRun
from ...base.cards import Card, Text
from ...base.checks import whole_number
from ...base.errors import InputError, SetupError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.replay.engine import ReplayMiss
from ..trials.progress import Progress
from ..trials.runner import conduct
from ..trials.trial import Trial
from .article import ArticleFigures
from .result import OUTCOME_VERSION, EvidenceResult, outcome_of
from .sums import Sum, as_sums, load_sums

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
) -> Any:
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
            return outcome_of(runner(case.expression, llm, max_turns=max_turns, **arms[arm]))
        except ReplayMiss as miss:
            raise ReplayMiss(f"{miss} {say('evidence.replay_limit')}") from None

    usual = min(_USUAL_TURNS, max_turns)
    planned = [
        Trial(case.expression, arm, repeat, specs[arm], partial(work, case, arm), usual, max_turns)
        for repeat in range(whole_number("repeats", repeats, 1, 100))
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
    return conduct(planned, llm, report, dry_run=dry_run, notes=[ceiling], **options)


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
