"""The article's experiment, and one that separates its causes."""

import inspect
from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any, cast

from ...agent import run_agent
from ...agent.langchain import langchain_model, run_langchain_agent
from ...agent.tools import EVIDENCE, MAX_TURNS, SYSTEM, TOOLS, CheckedAnswer, PlainAnswer, Setup, by_name
from ...agent.trace import AgentRun
from ...base.cards import Block, Chart
from ...base.checks import Count, checked
from ...base.errors import InputError, SetupError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.replay import ReplayMiss
from ...engines.shared.engine import Json
from ..trials.cost import OrCost
from ..trials.experiment import Experiment, Report
from ..trials.results import Scored
from ..trials.trial import Arm, Trial
from . import views
from .sums import Sum, as_sums, load_sums
from .traces import OUTCOME_VERSION, run_as_json, run_of, score_run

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


class Evidence(Report):
    wording = "evidence"

    def __init__(self, max_turns: int, scored: Scored) -> None:
        super().__init__(scored)
        self._max_turns, self._sums = max_turns, len({trial.unit for trial in scored.trials})

    def run(self, arm: str, sum_id: str, repeat: int = 0) -> AgentRun:
        """The trace behind one row."""
        for row in self.answered(arm):
            if (row["sum"], row["repeat"]) == (sum_id, repeat):
                return cast(AgentRun, row.detail)
        ids = ", ".join(dict.fromkeys(row["sum"] for row in self.answered()))
        raise InputError(say("evidence.no_such_run", arms=", ".join(self.arms), sums=ids))

    def title(self) -> str:
        return say("evidence.title", arms=len(self.arms), sums=self._sums)

    def blocks(self, texts: bool) -> Sequence[Block]:
        return views.blocks(self, self._max_turns)

    def chart(self) -> Chart:
        return views.chart(self)


@checked
def evidence_experiment(
    llm: Any = None,
    *,
    design: Any = "article",
    sums: Any = None,
    runner: Any = run_agent,
    repeats: Count = 1,
    max_turns: int = MAX_TURNS,
    dry_run: bool = False,
    **options: Any,
) -> Evidence | OrCost:
    """Give every sum to every arm, and count `validate` calls from the traces. The same call resumes.

    `design` is "article" (three arms, ten sums), "causes" (four arms, twenty), or your own
    {name: options of run_agent}, baseline first. `runner` may be `run_langchain_agent`.
    `dry_run`, `concurrency`, `max_requests`, `fresh` and `on_progress` are as for `compare`.
    """
    llm, arms = current(llm), _arms(design)
    if runner not in (run_agent, run_langchain_agent):
        raise InputError(say("evidence.runner"))
    cases = as_sums(load_sums()[: 10 if design == "article" else None] if sums is None else sums)
    specs = {name: [OUTCOME_VERSION, runner.__name__, _spec(arm, max_turns)] for name, arm in arms.items()}
    if not dry_run and not llm.real:
        raise SetupError(say("evidence.needs_model"))
    if not dry_run and runner is run_langchain_agent:
        langchain_model(llm)  # a missing LangChain is said once, and its slow import is in no trial's time

    def work(name: str, case: Sum, llm: LLM) -> Json:
        try:
            return run_as_json(runner(case.expression, llm, max_turns=max_turns, **arms[name]))
        except ReplayMiss as miss:
            raise ReplayMiss(f"{miss} {say('evidence.replay_limit')}") from None

    def score(trial: Trial) -> Json:
        run = run_of(trial.unit, trial.result, arms[trial.arm]["schema"])
        counted = score_run(run, trial.case)
        return {"sum": trial.case.id, **counted, "value": counted["validated"], "detail": run}

    usual, count = min(_USUAL_TURNS, max_turns), len(cases) * len(arms) * repeats
    notes = [say("evidence.ceiling", usual=usual, limit=max_turns, most=count * max_turns)]
    if not llm.info.live:
        notes.insert(0, say("evidence.would_cost", requests=count * usual))
    if not llm.real:
        notes.append(say("evidence.needs_model"))
    experiment = Experiment(
        cases,
        {k: Arm(run=partial(work, k), spec=specs[k], requests=usual, most_requests=max_turns) for k in arms},
        score,
        measure="validated",
        repeats=repeats,
        first_repeat=0,
        measures_form=True,
        cost_notes=notes,
        report=partial(Evidence, max_turns),
    )
    return experiment.run(llm, dry_run=dry_run, **options)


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
