"""What `connect()` returns."""

import httpx2
from google import genai
from google.genai import types

from ..cards import Card, Displayable, Text
from ..errors import InputError
from ..messages import say
from .base import Engine
from .patience import Gate
from .recordings import Recordings
from .transport import Exchange, Transport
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
            ),
        )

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
        lines = [say(f"engine.about_{self.engine}"), *self.notes]
        title = say("engine.title", engine=self.engine, model=self.model)
        return Card(title, [Text(line) for line in lines], tone="good" if self.real else "warn")

    def __repr__(self) -> str:
        return f"LLM(engine={self.engine!r}, model={self.model!r})"
