"""What the code around a request wants from it, passed without touching the call that a learner wrote.

A scope is a context variable, so a thread pool must run its jobs in `contextvars.copy_context()`.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, replace
from typing import Any

from ..base.errors import Stopped
from ..base.messages import say
from .base import Engine, Exchange
from .usage import Usage

Listener = Callable[[Exchange], None]
everywhere: list[Listener] = []  # listeners to every thread's requests


class Signal(threading.Event):
    """Set by its owner, or by the Stop button around it. Setting it leaves the button's own event alone."""

    def __init__(self, outer: threading.Event | None) -> None:
        super().__init__()
        self._outer = outer

    def is_set(self) -> bool:
        return super().is_set() or bool(self._outer and self._outer.is_set())


@dataclass(frozen=True)
class Scope:
    listeners: tuple[Listener, ...] = ()
    meters: tuple[Usage, ...] = ()
    sample: str = ""  # tells repeats of one request apart in a recording
    unprompted: bool = False  # the model is not shown the schema, so only a server that enforces it passes
    stand_in: Engine | None = None  # answers in place of any client's engine; exercise checks use it
    stop: threading.Event | None = None  # once set, nothing more is sent and waits end
    before_send: Callable[[], None] | None = None  # called for every try, and may refuse it
    on_wait: Callable[[str], None] | None = None  # shows the countdown; "" when the wait is over


_scope: ContextVar[Scope] = ContextVar("haru_scope", default=Scope())  # noqa: B039 (frozen)
current_scope = _scope.get


@contextmanager
def scope(**changes: Any) -> Iterator[None]:
    token = _scope.set(replace(_scope.get(), **changes))
    try:
        yield
    finally:
        _scope.reset(token)


@contextmanager
def measure() -> Iterator[Usage]:
    """Count the requests, tokens and seconds spent inside a `with` block."""
    cost = Usage()
    with scope(meters=(*_scope.get().meters, cost)):
        try:
            yield cost
        finally:
            cost.seconds = time.perf_counter() - cost.started


@contextmanager
def overhear() -> Iterator[list[Exchange]]:
    """The exchanges made inside a `with` block, while other threads share the client."""
    heard: list[Exchange] = []
    with scope(listeners=(*_scope.get().listeners, heard.append)):
        yield heard


def raise_if_stopped() -> None:
    stop = _scope.get().stop
    if stop and stop.is_set():
        raise Stopped(say("engine.stopped"))
