"""Requests, tokens and time."""

import threading
import time
from collections.abc import Iterable
from dataclasses import dataclass, field

from ..base.cards import Card, Displayable, Table, Text
from ..base.messages import say
from .base import Json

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

    def count_request(self, seconds: float) -> None:
        with _lock:
            self.requests += 1
            self.seconds += seconds

    def count_reply(self, reply: Json, source: str, estimated: bool, real: bool) -> None:
        counts = reply.get("usageMetadata") or {}
        with _lock:
            self.input_tokens += counts.get("promptTokenCount") or 0
            self.output_tokens += sum(
                counts.get(k) or 0 for k in ("candidatesTokenCount", "thoughtsTokenCount")
            )
            self.estimated |= estimated and bool(counts)
            self.real &= real
            self.source = joined([self.source, source])
            self.model_version = reply.get("modelVersion") or ""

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


def joined(sources: Iterable[str]) -> str:
    """Each source once."""
    return " · ".join(dict.fromkeys(part for source in sources for part in source.split(" · ") if part))
