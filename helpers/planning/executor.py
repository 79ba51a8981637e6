"""Running a plan: check it, hand each task to its worker, write the reply."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from typing import Any

from ..base.checks import value_of
from ..base.errors import CourseError, InputError, StopError, in_words
from ..base.messages import say
from ..engines import LLM
from ..engines.scope import measure, raise_if_stopped
from .concurrency import run_together
from .reply import plain_reply, write_reply
from .steps import Context, Run, Step, WorkerResult
from .workers import WORKERS, Worker, uses_shop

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
    base = Context(question, customer, llm=llm)
    worker_for = _check(plan, workers, max_tasks)
    if uses_shop(workers):
        base.shop.customer(customer)
    run = Run(base.question, plan=plan)

    def do(task: Any, previous: Sequence[Step]) -> Step:
        step = run_step(worker_for(task), task, Context(question, customer, previous, base.llm))
        if on_step:
            on_step(step)
        return step

    with _keeping_steps(run):
        if concurrent:
            run_together(plan.tasks, worker_for, do, run.steps)
        else:
            for task in plan.tasks:
                run.steps.append(do(task, run.steps))
        _reply(run, base.llm, reply)
    return run


def run_step(worker: Worker, task: Any, ctx: Context) -> Step:
    raise_if_stopped()
    with measure() as cost:
        try:
            return Step(task, worker(task, ctx), cost)
        except StopError:
            raise
        except Exception as error:  # a learner's worker may raise anything, and the other steps still count
            return Step(task, WorkerResult(in_words(error), ok=False), cost)


@contextmanager
def _keeping_steps(run: Run) -> Iterator[None]:
    try:
        yield
    except StopError as error:
        error.run = run
        if run.steps:
            error.add_note(say("run.kept", steps="\n".join(f"- {step.summary}" for step in run.steps)))
        raise


def _check(plan: Any, workers: Mapping[Any, Worker], max_tasks: int) -> Callable[[Any], Worker]:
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
    return lambda task: by_value[value_of(task.task_type)]


def _reply(run: Run, llm: LLM, own: Reply | None) -> None:
    with measure() as run.reply_cost:
        try:
            run.answer = own(run.question, run.steps) if own else write_reply(run.question, run.steps, llm)
        except StopError:
            raise
        except CourseError as error:
            run.answer, run.note = plain_reply(run.question, run.steps), say("run.plain_reply", why=error)
    if not isinstance(run.answer, str):
        raise InputError(say("run.bad_reply", kind=type(run.answer).__name__))
