"""Retrying and waiting: for a quota, for a busy server, and to keep under HARU_RPM."""

import random
import threading
import time

from ...base.errors import QuotaError
from ...base.runtime import page_notice
from .engine import Call, Engine, Reply
from .refusals import RetryableError
from .scope import current_scope, raise_if_stopped
from .waiting import StatusLine

BACKOFF = (1.0, 2.0, 4.0)  # after a 5xx or a dropped connection
UNNAMED_DELAYS = (5.0, 20.0, 60.0)  # after a 429 that names no delay
LONGEST_DELAY = 120.0
# Learners who share one rate limit may each be refused many times, so allow many waits.
MOST_QUOTA_WAITS = 15
MOST_QUOTA_SECONDS = 600.0


class Retried:
    """An engine that is tried again where that may help. All threads share its waits."""

    def __init__(self, engine: Engine, rpm: float | None = None) -> None:
        self.engine, self.info, self.rpm = engine, engine.info, rpm
        self._lock, self._line = threading.Lock(), StatusLine()
        self._closed_until = self._next_slot = 0.0

    def send(self, call: Call) -> Reply:
        backoff, unnamed = iter(BACKOFF), iter(UNNAMED_DELAYS)
        waits: list[float] = []
        while True:
            self._wait_for_slot()
            try:
                return self._try(call)
            except RetryableError as fault:
                quota = isinstance(fault.error, QuotaError)
                delay = fault.delay if fault.delay is not None else next(unnamed if quota else backoff, None)
                if delay is None or delay > LONGEST_DELAY:
                    raise fault.error from None
                if not quota:
                    self._line.count_down(time.monotonic() + delay, "engine.wait_busy")
                    continue
                waits.append(delay)
                if len(waits) > MOST_QUOTA_WAITS or sum(waits) > MOST_QUOTA_SECONDS:
                    raise fault.error from None
                # A little extra, so that thirty laptops do not all come back in the same instant.
                until = time.monotonic() + delay + random.uniform(0, min(1.0, 0.05 + delay / 10))
                with self._lock:
                    self._closed_until = max(self._closed_until, until)

    def _try(self, call: Call) -> Reply:
        if self.info.live and (before_send := current_scope().before_send):
            before_send()
        started = time.perf_counter()
        try:
            if not self.info.live:
                return self.engine.send(call)
            with page_notice(), self._line.slow_notice():
                return self.engine.send(call)
        finally:
            call.tries.append(time.perf_counter() - started)

    def _wait_for_slot(self) -> None:
        while True:
            raise_if_stopped()
            with self._lock:
                now = time.monotonic()
                until = max(self._closed_until, self._next_slot)
                if until <= now:
                    self._next_slot = now + 60 / self.rpm if self.rpm else 0.0
                    return
            self._line.count_down(
                until, "engine.wait_quota" if self._closed_until > now else "engine.wait_pace"
            )
