"""Running a plan: check it, hand each task to its worker, write the reply."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..base.checks import clean_inquiry, value_of
from ..base.errors import CourseError, InputError, StopError
from ..base.messages import say
from ..engines import LLM, current
from ..engines.scope import measure
from .concurrency import run_together
from .reply import write_reply
from .steps import Context, Run, Step
from .workers import WORKERS, Worker, run_step, uses_shop

Reply = Callable[[str, Sequence[Step]], str]


def run_plan(
    plan: Any,
    question: str,
    llm: LLM | None = None,
    *,
    customer: str = "C001",
    workers: Mapping[Any, Worker] = WORKERS,
    concurrent: bool = False,
    max_tasks: int = 4,
    on_step: Callable[[Step], None] | None = None,
    reply: Reply | None = None,
) -> Run:
    """Run every task in order, each seeing all the earlier steps, then write the reply.

    With `concurrent`, a task that depends on nothing starts at once and sees no earlier step. A step that
    fails is kept as failed. A key or quota error is raised, with the steps so far in its `.run`.
    `reply`, a function of (question, steps), takes the place of `write_reply`.
    """
    llm = current(llm)
    run = Run(clean_inquiry(question), plan=plan)
    workers = _checked(plan, workers, max_tasks, Context(question, customer, llm=llm))

    with _keeping_steps(run):
        if concurrent:
            run_together(plan.tasks, workers, Context(question, customer, llm=llm), run.steps, on_step)
        else:
            for task in plan.tasks:
                worker = workers[value_of(task.task_type)]
                ctx = Context(question, customer, previous=run.steps, llm=llm)
                run.steps.append(run_step(worker, task, ctx))
                if on_step:
                    on_step(run.steps[-1])
        _reply(run, reply or write_reply)
    return run


@contextmanager
def _keeping_steps(run: Run) -> Iterator[None]:
    try:
        yield
    except StopError as error:
        error.run = run
        if run.steps:
            error.add_note(say("run.kept", steps="\n".join(f"- {step.summary}" for step in run.steps)))
        raise


def _checked(plan: Any, workers: Mapping[Any, Worker], max_tasks: int, ctx: Context) -> dict[Any, Worker]:
    """Refuse a plan before anything runs. Learners retype the classes, so a worker is found by value."""
    tasks = getattr(plan, "tasks", None)
    if not isinstance(tasks, list | tuple) or not all(
        hasattr(t, "task_type") and hasattr(t, "instruction") for t in tasks
    ):
        raise InputError(say("run.not_a_plan", kind=type(plan).__name__))
    if not isinstance(max_tasks, int) or not isinstance(workers, Mapping):
        raise InputError(say("run.bad_options"))
    if len(tasks) > max_tasks:
        raise InputError(say("run.too_many", count=len(tasks), limit=max_tasks))
    by_value = {value_of(kind): worker for kind, worker in workers.items()}
    for task in tasks:
        if not callable(by_value.get(value_of(task.task_type))):
            raise InputError(say("run.no_worker", kind=value_of(task.task_type)))
    if uses_shop(workers):
        ctx.shop.customer(ctx.customer)
    return by_value


def _reply(run: Run, reply: Reply) -> None:
    with measure() as run.reply_cost:
        try:
            run.answer = reply(run.question, run.steps)
        except StopError:
            raise
        except CourseError as error:
            run.answer, run.note = write_reply(run.question, run.steps), say("run.plain_reply", why=error)
    if not isinstance(run.answer, str):
        raise InputError(say("run.bad_reply", kind=type(run.answer).__name__))
