"""Retrying and waiting: for a quota, for a busy server, and to keep under HARU_RPM. All threads share one policy."""

import itertools
import math
import random
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import TypeVar

from ...base.errors import CourseError, QuotaError
from ...base.messages import say
from ...base.runtime import IN_BROWSER, start_thread
from .scope import current_scope, raise_if_stopped

T = TypeVar("T")

SLOW = 4.0  # seconds without a reply before a learner is told
BACKOFF = (1.0, 2.0, 4.0)  # after a 5xx or a dropped connection
UNNAMED_DELAYS = (5.0, 20.0, 60.0)  # after a 429 that names no delay
LONGEST_DELAY = 120.0
# Learners who share one rate limit may each be refused many times, so allow many waits.
MOST_QUOTA_WAITS = 15
MOST_QUOTA_SECONDS = 600.0


class RetryableError(Exception):
    """An error that may go away on a retry. The learner sees `error` if it does not."""

    def __init__(self, error: CourseError, delay: float | None = None) -> None:
        self.error, self.delay = error, delay


class RetryPolicy:
    def __init__(self, rpm: float | None = None) -> None:
        self.rpm = rpm
        self._lock = threading.Lock()
        self._printing = threading.Lock()
        self._notice_lock = threading.Lock()
        self._closed_until = 0.0
        self._next_slot = 0.0

    def send(self, send: Callable[[], T]) -> T:
        backoff, unnamed = iter(BACKOFF), iter(UNNAMED_DELAYS)
        waits: list[float] = []
        while True:
            self._wait_for_slot()
            try:
                with self._slow_notice():
                    return send()
            except RetryableError as fault:
                quota = isinstance(fault.error, QuotaError)
                delay = fault.delay if fault.delay is not None else next(unnamed if quota else backoff, None)
                if delay is None or delay > LONGEST_DELAY:
                    raise fault.error from None
                if not quota:
                    self._wait(time.monotonic() + delay, "engine.wait_busy")
                    continue
                waits.append(delay)
                if len(waits) > MOST_QUOTA_WAITS or sum(waits) > MOST_QUOTA_SECONDS:
                    raise fault.error from None
                # A little extra, so that thirty laptops do not all come back in the same instant.
                until = time.monotonic() + delay + random.uniform(0, min(1.0, 0.05 + delay / 10))
                with self._lock:
                    self._closed_until = max(self._closed_until, until)

    @contextmanager
    def _slow_notice(self) -> Iterator[None]:
        """In a cell or a widget, say so when a reply is slow. An experiment has its own progress bar."""
        around, over = current_scope(), threading.Event()

        def watch() -> None:
            show, speaking = around.on_wait or _print_status, False
            for seconds in itertools.count(round(SLOW)) if not over.wait(SLOW) else ():
                if (
                    around.stop and around.stop.is_set()
                ):  # this request may never end, and the next one needs its own notice
                    break
                speaking = speaking or self._notice_lock.acquire(blocking=False)
                if speaking:
                    show(_line("engine.wait_reply", seconds))
                if over.wait(1):
                    break
            if speaking:
                show("")
                self._notice_lock.release()

        if IN_BROWSER or around.sample or not (around.on_wait or _in_notebook()):
            yield
            return
        watcher = start_thread(watch)
        try:
            yield
        finally:
            over.set()
            watcher.join()

    def _wait_for_slot(self) -> None:
        while True:
            raise_if_stopped()
            with self._lock:
                now = time.monotonic()
                until = max(self._closed_until, self._next_slot)
                if until <= now:
                    self._next_slot = now + 60 / self.rpm if self.rpm else 0.0
                    return
            self._wait(until, "engine.wait_quota" if self._closed_until > now else "engine.wait_pace")

    def _wait(self, until: float, message: str) -> None:
        show = current_scope().on_wait or _print_status
        # One thread counts down for all. Pacing of under a second is not worth a line.
        visible = message != "engine.wait_pace" or until - time.monotonic() >= 1
        speaking, shown = False, 0
        try:
            while (left := until - time.monotonic()) > 0:
                raise_if_stopped()
                speaking = speaking or (visible and self._printing.acquire(blocking=False))
                if speaking and shown != math.ceil(left):
                    shown = math.ceil(left)
                    show(_line(message, shown))
                time.sleep(min(left, 0.1))  # short sleeps: on Windows a long wait cannot be interrupted
        finally:
            if speaking:
                self._printing.release()
                show("")


def _line(message: str, seconds: int) -> str:
    # ■ interrupts a cell, and does not reach the thread behind a widget.
    button = IN_BROWSER or current_scope().on_wait
    return say(message, seconds=seconds, stop=say("engine.stop_button") if button else "■")


def _in_notebook() -> bool:
    return type(sys.stdout).__module__.startswith(("ipykernel", "pyodide_kernel"))


def _print_status(line: str) -> None:
    # A notebook paints stderr red, and the wiped line would stay behind as an empty red bar.
    stream = sys.stdout if _in_notebook() else sys.stderr
    # Within 80 columns, Hangul's double width included: a line that wraps cannot be written over.
    print(f"\r{line} " if line else f"\r{'':<79}\r", end="", file=stream, flush=True)
