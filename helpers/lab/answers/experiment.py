"""`score_answers`: whole inquiries, judged by what the customer is told."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, Literal, Unpack, overload

from ...base.cards import Block, Card, Table, Text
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
from ..trials.report import Rate, Report, Rows, cost_columns
from ..trials.runner import RunOptions, run_experiment
from ..trials.trial import Batch, Cost, Progress, Trial
from ..variants.edits import as_variant
from ..variants.wire import request_body
from .scorer import PARTS, Case, judge, load_cases, passes

_FAULTS = ("missing", "false", "wrong", "unasked", "ticket")


class Answers(Report):
    """Start with `.passed` of `.total`; then `.failures()`."""

    def __init__(self, batch: Batch, cases: Sequence[Case], right_plans: bool) -> None:
        rows: list[dict[str, Any]] = []
        for case, result in zip(cases, batch.results, strict=True):
            if result.status != "missing":
                got: dict[str, Any] = {"tasks": [], "reply": "", "notes": [], "wording": "code", "draft": ""}
                got |= result.outcome if result.status == "ok" else {}
                faults = judge(case, got["reply"], got["notes"])
                which = {"part": case.part, "customer": case.customer, "inquiry": case.inquiry}
                judged = {"passed": passes(faults), **faults}
                rows.append(
                    which
                    | got
                    | judged
                    | {"error": result.error, "requests": result.requests}
                    | cost_columns(result, batch)
                )
        super().__init__(batch, rows)
        self.passed, self.total = sum(row["passed"] for row in rows), len(rows)
        self._title = say("answers.right_plans" if right_plans else "answers.own_plans")

    def failures(self) -> "Failures":
        """The rows that failed, each with what was wrong."""
        return Failures((row for row in self.rows if not row["passed"]), self.source)

    def card(self) -> Card:
        def line(name: str, rows: list[dict[str, Any]]) -> list[object]:
            rate = Rate(sum(row["passed"] for row in rows), len(rows))
            return [
                say(f"answers.{name}"),
                rate if self.real else f"{rate.passed}/{rate.total}",
                *(sum(bool(row[fault]) for row in rows) for fault in _FAULTS[:-1]),
                *(sum(row["ticket"] == [fault] for row in rows) for fault in ("unasked", "missing")),
                f"{sum(row['requests'] for row in rows) / len(rows):.1f}",
            ]

        parts = {part: rows for part in PARTS if (rows := [row for row in self.rows if row["part"] == part])}
        lines = [
            line(name, rows)
            for name, rows in (parts | {"all": self.rows} if len(parts) > 1 else parts).items()
        ]
        columns = ("cases", "passed", *_FAULTS[:-1], "unasked_ticket", "missing_ticket", "requests")
        headers = [say(f"answers.{name}") for name in columns]
        notes = [*self.notes, *([] if self.real else [say("answers.unreal")])]
        blocks: list[Block] = [Table(headers, lines), *(Text(f"⚠ {note}") for note in notes)]
        return Card(self._title, blocks, self.source, "warn" if notes else "plain")


class Failures(Rows):
    def card(self) -> Card:
        def why(row: dict[str, Any]) -> str:
            return "\n".join(
                f"{say(f'answers.{fault}')}: {', '.join(row[fault])}" for fault in _FAULTS if row[fault]
            )

        rows = [
            [f"{r['customer']} {r['inquiry']}", ", ".join(r["tasks"]), r["reply"] or r["error"], why(r)]
            for r in self
        ]
        headers = [say("fence.inquiry"), say("answers.plan"), say("run.reply"), say("answers.why")]
        return Card(
            say("answers.failures", count=len(rows)), [Table(headers, rows)] if rows else [], self.source
        )


class _Options(RunOptions, total=False):
    right_plans: bool
    part: str | None
    schema: Schema
    workers: Mapping[Any, Worker]
    reply: Reply | None


@overload
def score_answers(
    llm: LLM | None = None, *, dry_run: Literal[False] = False, **options: Unpack[_Options]
) -> Answers: ...
@overload
def score_answers(llm: LLM | None = None, *, dry_run: Literal[True], **options: Unpack[_Options]) -> Cost: ...
def score_answers(
    llm: LLM | None = None,
    *,
    right_plans: bool = False,
    part: str | None = None,
    schema: Schema = Plan,
    workers: Mapping[Any, Worker] = WORKERS,
    reply: Reply | None = None,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Answers | Cost:
    """Answer the shipped cases, and check each reply for what it must and must not say. No ticket is really filed.

    With `right_plans`, each case's own plan is run and the Planner is left out. `part` is "desk_development"
    or "desk_held_out" (50 cases each), or "development" or "held_out"; without it, those last two are run (36).
    The other options are those of `answer_inquiry` and `compare`.
    """
    llm, cases = current(llm), load_cases(part)

    def answer(case: Case) -> Json:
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
            "tasks": [str(getattr(step.task.task_type, "value", step.task.task_type)) for step in run.steps],
            "reply": run.answer,
            "notes": shop.notes,
        }

    name = "right plans" if right_plans else "own plans"
    planner = as_variant(schema)
    asked = [] if right_plans else [request_body(planner, llm), planner.llm and planner.llm.identity]
    spec = ["queries", *asked]  # so that a saved trial in which the model worded the reply is not overwritten

    def trial(case: Case) -> Trial:
        usual = len(case.plan) if right_plans else 4
        return Trial(
            f"{case.customer} {case.inquiry}", name, 0, spec, partial(answer, case), usual, 5, rescored=True
        )

    trials = [trial(case) for case in cases]
    options: dict[str, Any] = {
        "concurrency": concurrency,
        "max_requests": max_requests,
        "fresh": fresh,
        "on_progress": on_progress,
    }
    return run_experiment(
        trials, llm, lambda batch: Answers(batch, cases, right_plans), dry_run=dry_run, **options
    )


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
