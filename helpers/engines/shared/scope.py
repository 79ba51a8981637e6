"""What the calling code asks of a request, and what it learns back: usage and exchanges.

A scope passes this without changing the call that a learner wrote. It is a context variable, so a thread pool must
run its jobs in `contextvars.copy_context()`.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field, replace
from typing import Any

from ...base.cards import Card, Displayable, Table, Text
from ...base.errors import Stopped
from ...base.messages import say
from .engine import Engine, Exchange

_lock = threading.Lock()


@dataclass
class Usage(Displayable):
    requests: int = 0  # every try, whether or not it was answered
    input_tokens: int = 0
    output_tokens: int = 0  # thinking included: it is billed as output
    seconds: float = 0.0
    estimated: bool = False  # the practice engine has no tokenizer
    source: str = field(default="", repr=False)  # what gave the replies
    model_version: str = field(default="", repr=False)
    started: float = field(default_factory=time.perf_counter, repr=False, compare=False)
    real: bool = field(default=True, repr=False, compare=False)  # whether every reply was a language model's

    @property
    def tokens(self) -> int:
        return self.input_tokens + self.output_tokens

    def count(self, exchange: Exchange) -> None:
        reply, counts = exchange.reply, exchange.response.get("usageMetadata") or {}
        with _lock:
            self.requests += len(exchange.call.tries)
            self.seconds += sum(exchange.call.tries)
            if exchange.error:
                return
            self.input_tokens += counts.get("promptTokenCount") or 0
            self.output_tokens += sum(
                counts.get(k) or 0 for k in ("candidatesTokenCount", "thoughtsTokenCount")
            )
            self.estimated |= reply.estimated and bool(counts)
            self.real &= reply.by_model
            self.source = join_sources([self.source, reply.source])
            self.model_version = reply.body.get("modelVersion") or ""

    def cells(self) -> list[str]:
        """Requests, tokens and time, as a table shows them."""
        return [
            str(self.requests),
            f"{'≈' if self.estimated else ''}{self.tokens:,}",
            say("view.seconds", seconds=self.seconds),
        ]

    def card(self) -> Card:
        note = [Text(say("view.estimated"), "muted")] if self.estimated else []
        return Card(say("view.usage"), [Table(usage_headers(), [self.cells()]), *note], self.source)


def usage_headers() -> list[str]:
    return [say("view.requests"), say("view.tokens"), say("view.time")]


def join_sources(sources: Iterable[str]) -> str:
    """Each source once."""
    return " · ".join(dict.fromkeys(part for source in sources for part in source.split(" · ") if part))


Listener = Callable[[Exchange], None]
global_listeners: list[Listener] = []  # listeners to every thread's requests


class StopEvent(threading.Event):
    """Set by its owner, or by the Stop button around it. Setting it leaves the button's own event alone."""

    def __init__(self, outer: threading.Event | None) -> None:
        super().__init__()
        self._outer = outer

    def is_set(self) -> bool:
        return super().is_set() or bool(self._outer and self._outer.is_set())


@dataclass(frozen=True)
class Scope:
    listeners: tuple[Listener, ...] = ()
    sample: str = ""  # tells repeats of one request apart in a recording
    engine_override: Engine | None = None  # answers in place of any client's engine; exercise checks use it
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
    with scope(listeners=(*_scope.get().listeners, cost.count)):
        try:
            yield cost
        finally:
            cost.seconds = time.perf_counter() - cost.started


@contextmanager
def capture_exchanges() -> Iterator[list[Exchange]]:
    """The exchanges made inside a `with` block, while other threads share the client."""
    exchanges: list[Exchange] = []
    with scope(listeners=(*_scope.get().listeners, exchanges.append)):
        yield exchanges


def raise_if_stopped() -> None:
    stop = _scope.get().stop
    if stop and stop.is_set():
        raise Stopped(say("engine.stopped"))
