"""Running tasks at the same time. Threads and not asyncio: a notebook's event loop is already running."""

import contextvars
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import Any

from ..base.checks import not_in_browser, value_of
from ..base.errors import Stopped
from ..engines.scope import Signal, current_scope, raise_if_stopped, scope
from .schema import TaskType
from .steps import Context, Step
from .workers import Worker, run_step, worker_ticket


def _waits(task: Any, worker: Worker) -> bool:
    # A ticket cannot be taken back, so it never trusts the flag.
    ticket = worker is worker_ticket or value_of(task.task_type) == TaskType.TICKET.value
    return ticket or bool(getattr(task, "depends_on_previous", True))


def run_together(
    tasks: Sequence[Any],
    workers: Mapping[Any, Worker],
    ctx: Context,
    steps: list[Step],
    on_step: Callable[[Step], None] | None,
) -> None:
    """Do every task, and add those that finish to `steps` in plan order. One that waits sees all earlier steps."""
    not_in_browser("concurrent=True")
    raise_if_stopped()
    stop = Signal(current_scope().stop)

    def job(worker: Worker, task: Any, earlier: list[Future[Step]]) -> Step:
        try:
            with scope(stop=stop):
                previous = [future.result() for future in earlier]
                step = run_step(worker, task, Context(ctx.question, ctx.customer, previous, ctx.llm))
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
            earlier = futures[:] if _waits(task, worker) else []
            futures.append(pool.submit(contextvars.copy_context().run, job, worker, task, earlier))
        while wait(futures, timeout=0.05).not_done:
            pass  # short waits: on Windows a long one cannot be interrupted
    finally:
        stop.set()  # after an interrupt, the threads that are left send nothing more and file nothing
        pool.shutdown(wait=False)
    steps += [future.result() for future in futures if not future.exception()]
    if errors := [error for future in futures if (error := future.exception())]:
        raise next((error for error in errors if not isinstance(error, Stopped)), errors[0])
