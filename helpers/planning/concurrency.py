"""Running tasks at the same time. Threads and not asyncio: a notebook's event loop is already running."""

import contextvars
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import TypeVar

from ..base.errors import Stopped
from ..engines.scope import current_scope, raise_if_stopped, scope

T = TypeVar("T")


def run_together(do: Callable[[int, list[T]], T], waits: Sequence[bool]) -> None:
    """Call `do(index, earlier results)` for every task. One that waits gets all the earlier results; others none."""
    raise_if_stopped()
    outer, stop = current_scope().stop, threading.Event()

    def job(index: int, earlier: list[Future[T]]) -> T:
        try:
            with scope(stop=stop):
                return do(index, [future.result() for future in earlier])
        except BaseException:
            stop.set()
            raise

    futures: list[Future[T]] = []
    pool = ThreadPoolExecutor(max(1, len(waits)))  # a thread for each task, so none waits for a free one
    try:
        for index, waiting in enumerate(waits):
            futures.append(
                pool.submit(contextvars.copy_context().run, job, index, futures[:] if waiting else [])
            )
        while wait(
            futures, timeout=0.05
        ).not_done:  # short waits: on Windows a long one cannot be interrupted
            if outer and outer.is_set():
                stop.set()
    finally:
        stop.set()  # after an interrupt, the threads that are left send nothing more and file nothing
        pool.shutdown(wait=False)
    if errors := [error for future in futures if (error := future.exception())]:
        raise next((error for error in errors if not isinstance(error, Stopped)), errors[0])
