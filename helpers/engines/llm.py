"""What `connect()` returns."""

from typing import Any

import httpx2
from google import genai
from google.genai import types

from ..base.cards import Card, Displayable, Text
from ..base.errors import InputError
from ..base.messages import say
from ..base.settings import hidden_settings
from .base import Engine, Exchange
from .origins import trace_origins
from .patience import Gate
from .remote import NO_TLS
from .replay.recordings import Recordings
from .scope import current_scope
from .transport import Transport
from .usage import Usage

# The client's own key and address are dummies on every engine. The transport decides where a request goes,
# so one that slipped past it would reach a closed port on this computer and carry no secret.
DUMMY_KEY = "held-by-the-engine"
DUMMY_URL = "http://127.0.0.1:9"


class LLM(Displayable):
    """A real `genai.Client` (`.client`) and a model's name (`.model`), with the books on both."""

    def __init__(
        self,
        engine: Engine,
        model: str,
        *,
        rpm: float | None = None,
        recordings: Recordings | None = None,
        resume: bool = False,
        notes: tuple[str, ...] = (),
    ) -> None:
        self.engine = engine.name
        self.real = engine.real
        self.model = model
        self.notes = notes
        self.transport = Transport(engine, Gate(rpm), recordings, resume)
        self.client = genai.Client(
            api_key=DUMMY_KEY,
            vertexai=False,
            http_options=types.HttpOptions(
                api_version="v1beta",
                base_url=DUMMY_URL,
                httpx_client=httpx2.Client(transport=self.transport),
                httpx_async_client=httpx2.AsyncClient(transport=self.transport),
                client_args={"verify": NO_TLS},
                async_client_args={"verify": NO_TLS, "ssl": NO_TLS},
            ),
        )

        trace_origins(self.client)

    @property
    def temperature(self) -> float | None:
        return self.transport.engine.temperature_used(self.model)

    @property
    def answering(self) -> Engine:
        """Its engine, unless something stands in for it, as in an exercise's check."""
        return current_scope().stand_in or self.transport.engine

    @property
    def identity(self) -> list[Any]:
        """All of it that decides a reply. Saved trials are keyed by this."""
        return [self.engine, self.model, *self.answering.identity()]

    @property
    def source(self) -> str:
        """One line that says what is answering."""
        return self.transport.engine.describe(self.model)

    @property
    def usage(self) -> Usage:
        """The requests and tokens used since `connect()`."""
        return self.transport.usage

    @property
    def exchanges(self) -> list[Exchange]:
        """The latest 200 requests with their replies, oldest first."""
        return list(self.transport.exchanges)

    @property
    def last(self) -> Exchange:
        if not self.transport.exchanges:
            raise InputError(say("engine.nothing_sent"))
        return self.transport.exchanges[-1]

    def card(self) -> Card:
        lines = [self.transport.engine.about(), *self.notes]
        if self.temperature != self.transport.engine.temperature:
            lines.append(say("engine.temperature_ignored"))
        if hidden := hidden_settings():
            lines.append(say("engine.hidden", names=", ".join(hidden)))
        title = say("engine.title", engine=self.engine, model=self.model)
        title += "" if self.temperature is None else f" · temperature: {self.temperature:g}"
        return Card(title, [Text(line) for line in lines], tone="good" if self.real else "warn")

    def __repr__(self) -> str:
        return f"LLM(engine={self.engine!r}, model={self.model!r})"
