"""`score_answers`: whole inquiries, judged by what the customer is told."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

from ...base.cards import Block
from ...base.checks import value_of
from ...base.errors import EngineError, InputError, ReplyError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shared.engine import Json
from ...engines.shared.scope import capture_exchanges
from ...planning.executor import Reply, run_plan
from ...planning.planner import Schema, make_plan
from ...planning.schema import Plan
from ...planning.steps import Context
from ...planning.workers import WORKERS, Worker
from ...shop import Shop, ticket_id_of
from ..trials.cost import OrCost
from ..trials.experiment import Experiment, Report
from ..trials.results import Rows, Scored, rate_of
from ..trials.trial import Arm, Trial
from ..variants.edits import as_variant
from ..variants.wire import request_body
from . import views
from .scorer import Case, judge, load_cases, passes


class Answers(Report):
    """Start with `.passed` of `.total`; then `.failures()`."""

    def __init__(self, scored: Scored) -> None:
        super().__init__(scored)
        rate = rate_of(self.answered())
        self.passed, self.total = rate.passed, rate.total
        if not self.real:
            self.notes.append(say("answers.unreal"))

    def failures(self) -> Rows:
        """The rows that failed, each with what was wrong."""
        return Rows((row for row in self.answered() if not row["passed"]), self.source, views.failures_card)

    def title(self) -> str:
        return say(f"answers.{self.arms[0].replace(' ', '_')}")

    def blocks(self, texts: bool) -> Sequence[Block]:
        return [views.table(self)]


def score_answers(
    llm: LLM | None = None,
    *,
    right_plans: bool = False,
    part: str | None = None,
    schema: Schema = Plan,
    workers: Mapping[Any, Worker] = WORKERS,
    reply: Reply | None = None,
    **options: Any,
) -> Answers | OrCost:
    """Answer the shipped cases, and check each reply for what it must and must not say. No ticket is really filed.

    With `right_plans`, each case's own plan is run and the Planner is left out. `part` is "desk_development"
    or "desk_held_out" (50 cases each), or "development" or "held_out"; without it, those last two are run (36).
    The other options are those of `answer_inquiry` and `compare`.
    """
    llm, planner = current(llm), as_variant(schema)

    def answer(case: Case, llm: LLM) -> Json:
        shop = _DryRunShop()
        try:
            with capture_exchanges() as exchanges:
                plan = case.right_plan if right_plans else make_plan(case.inquiry, llm, schema=schema)
                rehearsed = {kind: partial(shop.serve, worker) for kind, worker in workers.items()}
                run = run_plan(
                    plan, case.inquiry, llm, customer=case.customer, workers=rehearsed, reply=reply
                )
        except InputError as refused:
            if not exchanges:
                raise
            raise ReplyError(str(refused)) from None  # the model's plan was too long to run
        if faults := [exchange.error for exchange in exchanges if isinstance(exchange.error, EngineError)]:
            raise faults[0]  # the desk continues after a server error, which must not count against the model
        return {
            "tasks": [str(value_of(step.task.task_type)) for step in run.steps],
            "reply": run.answer,
            "notes": shop.notes,
        }

    asked = [] if right_plans else [request_body(planner, llm), planner.llm and planner.llm.info.identity]
    # "queries" is part of the stored keys, and so is each arm's name.
    arm = Arm(run=answer, spec=["queries", *asked], requests=2 if right_plans else 4, most_requests=5)
    arms = {"right plans" if right_plans else "own plans": arm}
    experiment = Experiment(load_cases(part), arms, _score, measure="passed", first_repeat=0, report=Answers)
    return experiment.run(llm, **options)


def _score(trial: Trial) -> Json:
    case, got = trial.case, trial.outcome or {"tasks": [], "reply": "", "notes": []}
    faults = judge(case, got["reply"], got["notes"])
    which = {"part": case.part, "customer": case.customer, "inquiry": case.inquiry}
    return which | got | {"passed": passes(faults), "value": passes(faults), **faults}


class _DryRunShop(Shop):
    """The shop, except that a ticket is only noted."""

    def __init__(self) -> None:
        self.notes: list[str] = []

    def file_ticket(self, customer: str, inquiry: str, note: str) -> str:
        self.notes.append(note)
        return ticket_id_of(customer, inquiry)

    def serve(self, worker: Worker, task: Any, ctx: Context) -> Any:
        ctx.shop = self
        return worker(task, ctx)
