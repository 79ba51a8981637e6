"""`score_answers`: whole inquiries, judged by what the customer is told."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from ...base.cards import Block
from ...base.checks import value_of
from ...base.errors import EngineError, InputError, ReplyError
from ...base.messages import say
from ...conversation.chat import Conversation
from ...engines import LLM, current
from ...engines.shared.engine import Json
from ...engines.shared.scope import capture_exchanges
from ...planning.executor import run_plan
from ...planning.planner import Schema, make_plan
from ...planning.run import Reply
from ...planning.schema import Plan
from ...planning.steps import Context
from ...planning.workers import WORKERS, Worker
from ...shop import Shop
from ..trials.cost import OrCost
from ..trials.experiment import Experiment, Report
from ..trials.results import Rows, Scored, rate_of
from ..trials.trial import Arm, Trial
from ..variants.edits import as_variant
from ..variants.wire import request_body
from . import views
from .conversations import Script, judge_conversation, load_scripts
from .scorer import CONVERSATION_PARTS, Case, judge, load_cases, passes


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


class Conversations(Answers):
    """A conversation passes if every reply does, and the tickets at the end are exactly those that were wanted."""

    def failures(self) -> Rows:
        return Rows(super().failures(), self.source, views.conversation_failures_card)

    def blocks(self, texts: bool) -> Sequence[Block]:
        return [views.conversation_table(self)]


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
    "conversations_development" and "conversations_held_out" are 30 conversations each.
    `schema`, `workers` and `reply` are as for `answer_inquiry`.
    `dry_run`, `concurrency`, `max_requests`, `fresh` and `on_progress` are as for `compare`.
    """
    llm, planner = current(llm), as_variant(schema)

    desk: dict[str, Any] = {"schema": schema, "workers": workers, "reply": reply}

    def answer(case: Case, llm: LLM) -> Json:
        with _rehearsal() as shop:
            ctx = Context(case.inquiry, case.customer, llm=llm, shop=shop)
            plan = case.right_plan if right_plans else make_plan(case.inquiry, llm, schema=schema)
            run = run_plan(plan, ctx, workers=workers, reply=reply)
            notes = [ticket["note"] for ticket in shop.tickets(case.customer)]
        # Nobody answers here. So a draft is judged as if it were filed, as is any offer that they would take.
        notes += [offer.note for offer in run.offers if offer.drafted or case.wants(offer.note)]
        tasks = [str(value_of(step.task.task_type)) for step in run.steps]
        return {"tasks": tasks, "reply": run.answer, "notes": notes}

    def converse(script: Script, llm: LLM) -> Json:
        with _rehearsal() as shop:
            chat = Conversation(llm, customer=script.customer, shop=shop, **desk)
            replies = [str(chat.send(turn.inquiry).answer) for turn in script.turns]
            everyone = [row["customer_id"] for row in shop.customers()]
            return {"replies": replies, "notes": [t["note"] for one in everyone for t in shop.tickets(one)]}

    asked = [] if right_plans else [request_body(planner, llm), planner.llm and planner.llm.info.identity]
    if part in CONVERSATION_PARTS:
        if right_plans:
            raise InputError(say("answers.no_right_plans"))
        arm = Arm(run=converse, spec=["conversation", *asked], requests=4, most_requests=20, tagged=False)
        scripts, arms = load_scripts(part), {"conversations": arm}
        return Experiment(scripts, arms, _score_conversation, measure="passed", report=Conversations).run(
            llm, **options
        )
    # "queries" is part of the stored keys, and so is each arm's name.
    arm = Arm(run=answer, spec=["queries", *asked], requests=2 if right_plans else 4, most_requests=5)
    arms = {"right plans" if right_plans else "own plans": arm}
    experiment = Experiment(load_cases(part), arms, _score, measure="passed", first_repeat=0, report=Answers)
    return experiment.run(llm, **options)


@contextmanager
def _rehearsal() -> Iterator[Shop]:
    """A shop with no tickets, which is thrown away afterwards."""
    try:
        with capture_exchanges() as exchanges, tempfile.TemporaryDirectory() as folder:
            yield Shop(Path(folder))
    except InputError as refused:
        if not exchanges:
            raise
        raise ReplyError(str(refused)) from None  # the model's plan was too long to run
    if faults := [exchange.error for exchange in exchanges if isinstance(exchange.error, EngineError)]:
        raise faults[0]  # the desk continues after a server error, which must not count against the model


def _score_conversation(trial: Trial) -> Json:
    script = trial.case
    got = trial.outcome or {"replies": [""] * len(script.turns), "notes": []}
    faults = judge_conversation(script, got["replies"], got["notes"])
    passed = not any(faults.values())
    which = {"part": script.part, "customer": script.customer, "kind": script.kind}
    return which | got | {"passed": passed, "value": passed, **faults}


def _score(trial: Trial) -> Json:
    case, got = trial.case, trial.outcome or {"tasks": [], "reply": "", "notes": []}
    faults = judge(case, got["reply"], got["notes"])
    which = {"part": case.part, "customer": case.customer, "inquiry": case.inquiry}
    return which | got | {"passed": passes(faults), "value": passes(faults), **faults}
