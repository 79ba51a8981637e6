"""From an inquiry to its answer, in one call."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..engines import LLM
from ..engines.shared.scope import measure
from .executor import run_plan
from .planner import Schema, make_plan
from .run import Reply, Run
from .schema import Plan
from .steps import Context, Step
from .workers import WORKERS, Worker, uses_shop


def answer_inquiry(
    question: str | Context,
    llm: LLM | None = None,
    *,
    customer: str = "C001",
    schema: Schema = Plan,
    workers: Mapping[Any, Worker] = WORKERS,
    on_progress: Callable[[Run], None] | None = None,
    reply: Reply | None = None,
) -> Run:
    """`make_plan`, then `run_plan`. `on_progress` gets the run so far, after the plan and after each step."""
    ctx = question if isinstance(question, Context) else Context(question, customer, llm=llm)
    if uses_shop(workers):
        ctx.shop.customer(ctx.customer)  # a stranger is refused before any request
    with measure() as cost:
        plan = make_plan(ctx.question, ctx.llm, schema=schema)
    so_far = Run(ctx.question, plan=plan, plan_cost=cost)
    report = on_progress or (lambda _: None)

    def add(step: Step) -> None:
        so_far.steps.append(step)
        report(so_far)

    report(so_far)
    return replace(run_plan(plan, ctx, workers=workers, on_step=add, reply=reply), plan_cost=cost)
