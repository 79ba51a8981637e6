"""Running a plan: check it, pass each task to its worker, and join the results into a reply."""

import contextvars
from collections.abc import Callable, Iterator, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Any

from ..base.checks import require_installed, value_of
from ..base.errors import InputError, StopError, Stopped
from ..base.messages import say
from ..engines import LLM
from ..engines.shared.scope import StopEvent, current_scope, raise_if_stopped, scope
from .run import Reply, Run
from .schema import TaskType
from .steps import Context, Step
from .workers import WORKERS, Worker, run_step, uses_shop, worker_ticket


def run_plan(
    plan: Any,
    question: str | Context,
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
    Nothing is filed: the run's `offers` wait for `run.confirm()`.
    """
    ctx = question if isinstance(question, Context) else Context(question, customer, llm=llm)
    run = Run(ctx.question, plan=plan, ctx=ctx)
    workers = _checked(plan, workers, max_tasks, ctx)

    with _keep_steps_on_error(run):
        if concurrent:
            run_concurrently(plan.tasks, workers, ctx, run.steps, on_step)
        else:
            for task in plan.tasks:
                worker = workers[value_of(task.task_type)]
                run.steps.append(run_step(worker, task, ctx.after(run.steps)))
                if on_step:
                    on_step(run.steps[-1])
        run.finish(reply)
    return run


@contextmanager
def _keep_steps_on_error(run: Run) -> Iterator[None]:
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


def _must_wait(task: Any, worker: Worker) -> bool:
    # Lesson 08's third rule: a learner's own ticket worker may act at once, so it waits whatever its flag says.
    ticket = worker is worker_ticket or value_of(task.task_type) == TaskType.TICKET.value
    return ticket or bool(getattr(task, "depends_on_previous", True))


def run_concurrently(
    tasks: Sequence[Any],
    workers: Mapping[Any, Worker],
    ctx: Context,
    steps: list[Step],
    on_step: Callable[[Step], None] | None,
) -> None:
    """Do every task, and add those that finish to `steps` in plan order. One that waits sees all earlier steps."""
    require_installed("concurrent=True")
    raise_if_stopped()
    stop = StopEvent(current_scope().stop)

    def job(worker: Worker, task: Any, earlier: list[Future[Step]]) -> Step:
        try:
            with scope(stop=stop):
                previous = [future.result() for future in earlier]
                step = run_step(worker, task, ctx.after(previous))
                if on_step:
                    on_step(step)
                return step
        except BaseException:
            stop.set()
            raise

    futures: list[Future[Step]] = []
    pool = ThreadPoolExecutor(max(1, len(tasks)))  # a thread for each task, so none waits for a free one
    try:
        for task in tasks:
            worker = workers[value_of(task.task_type)]
            earlier = futures[:] if _must_wait(task, worker) else []
            futures.append(pool.submit(contextvars.copy_context().run, job, worker, task, earlier))
        while wait(futures, timeout=0.05).not_done:
            pass  # short waits: on Windows a long one cannot be interrupted
    finally:
        stop.set()  # after an interrupt, the threads that are left send nothing more
        pool.shutdown(wait=False)
    steps += [future.result() for future in futures if not future.exception()]
    if errors := [error for future in futures if (error := future.exception())]:
        raise next((error for error in errors if not isinstance(error, Stopped)), errors[0])
