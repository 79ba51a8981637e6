"""What `connect()` returns: a real `genai.Client`, and the HTTP transport that passes its requests to an engine."""

import asyncio
import json
import re
from collections import deque
from functools import cached_property
from typing import Any, TypeVar

import httpx2
from google import genai
from google.genai import types
from google.genai.models import Models
from pydantic import BaseModel

from ...base.cards import Card, Displayable, Text
from ...base.errors import InputError, SetupError
from ...base.messages import say
from ...base.runtime import IN_BROWSER
from ...base.settings import hidden_settings
from .engine import Call, Engine, EngineInfo, Exchange
from .recordings import Recordings
from .remote import NO_TLS
from .retries import Retried
from .scope import StopEvent, Usage, capture_exchanges, current_scope, scope
from .wrappers import Metered, Recorded

Shape = TypeVar("Shape", bound=BaseModel)
_GENERATE = re.compile(r"/models/(.+):(generateContent|streamGenerateContent)$")


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.read() or b"{}")
        timeout = request.extensions.get("timeout", {}).get("read")
        around, route = current_scope(), _GENERATE.search(request.url.path)
        engine = Metered(Retried(around.engine_override)) if around.engine_override else self.engine
        if route is None:
            if not engine.info.whole_api:
                raise SetupError(say("engine.unsupported", feature=request.url.path, engine=engine.info.name))
            call = Call(
                request.url.path, body, timeout, route=(request.method, request.url.raw_path.decode())
            )
            return httpx2.Response(200, json=engine.send(call).body)
        reply = json.dumps(engine.send(Call(route[1], body, timeout, around.sample)).body)
        if route[2] == "streamGenerateContent":
            # Whole, as one chunk: that way it can be retried and recorded.
            return httpx2.Response(
                200, text=f"data: {reply}\n\n", headers={"content-type": "text/event-stream"}
            )
        return httpx2.Response(200, text=reply, headers={"content-type": "application/json"})

    async def handle_async_request(self, request: httpx2.Request) -> httpx2.Response:
        await request.aread()
        if IN_BROWSER:
            return self.handle_request(request)
        stop = StopEvent(current_scope().stop)
        with scope(stop=stop):
            try:
                return await asyncio.to_thread(self.handle_request, request)
            except asyncio.CancelledError:
                stop.set()  # otherwise the thread would finish its wait and then send a request
                raise

    def __deepcopy__(self, memo: dict[int, Any]) -> "Transport":
        return self  # the SDK copies its options, and a copy would count requests separately


# The client's own key and address are dummies on every engine. The transport decides where a request goes,
# so a request that avoided it would reach a closed port on this computer, with no key.
DUMMY_KEY = "held-by-the-engine"
DUMMY_URL = "http://127.0.0.1:9"


class _Models(Models):
    """Notes on a parsed reply what gave it, so that `show(r.parsed)` can say so."""

    def generate_content(self, **arguments: Any) -> types.GenerateContentResponse:
        with capture_exchanges() as exchanges:
            response = super().generate_content(**arguments)
        config = arguments.get("config") or {}
        schema = config.get("response_schema") if isinstance(config, dict) else config.response_schema
        if getattr(schema, "__reworded__", False):
            require_reader(response)
        if isinstance(response.parsed, BaseModel):
            credited(response.parsed, exchanges[-1].reply.source)
        return credited(response, exchanges[-1].reply.source)


def require_reader(response: types.GenerateContentResponse) -> None:
    """The practice engine reads no wording, so its answer to an edited one would pass for the edit's effect."""
    if response.model_version == "practice":
        raise SetupError(say("engine.unread"))


def credited(value: Shape, source: str) -> Shape:
    # With its id, because a copy, which may have been edited, is no longer the model's.
    vars(value)["_source"] = (id(value), source)
    return value


def source_of(value: BaseModel) -> str:
    owner, source = vars(value).get("_source", (0, ""))
    return source if owner == id(value) else ""


class Client(genai.Client):
    @cached_property
    def models(self) -> Models:
        return _Models(self._api_client)


class LLM(Displayable):
    """A real `genai.Client` (`.client`) and a model's name (`.model`). It counts and keeps the requests."""

    def __init__(
        self,
        engine: Engine,
        *,
        rpm: float | None = None,
        recordings: Recordings | None = None,
        resume: bool = False,
        notes: tuple[str, ...] = (),
    ) -> None:
        self.engine, self.model, self.real = engine.info.name, engine.info.model, engine.info.real
        self.rpm = rpm if engine.info.live else None
        self.recordings, self.resume, self.notes = recordings, resume, notes
        self.usage = Usage()  # since `connect()`
        self._engine, self._exchanges = engine, deque[Exchange](maxlen=200)
        sender: Engine = Retried(engine, self.rpm)
        if recordings:
            sender = Recorded(sender, recordings, resume)
        self.transport = Transport(Metered(sender, self.usage.count, self._exchanges.append))
        self.client = Client(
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

    @property
    def answering(self) -> Engine:
        """Its engine, or the one that overrides it, as in an exercise's check."""
        return current_scope().engine_override or self._engine

    @property
    def info(self) -> EngineInfo:
        return self.answering.info

    @property
    def temperature(self) -> float | None:
        return self._engine.info.temperature_used

    @property
    def source(self) -> str:
        """One line that says what is answering."""
        return self._engine.info.source

    @property
    def exchanges(self) -> list[Exchange]:
        """The replies to the latest 200 requests, each with its request, oldest first."""
        return [exchange for exchange in list(self._exchanges) if not exchange.error]

    @property
    def last(self) -> Exchange:
        if not (exchanges := self.exchanges):
            raise InputError(say("engine.nothing_sent"))
        return exchanges[-1]

    def card(self) -> Card:
        lines = [say(f"engine.about_{self.engine}"), *self.notes]
        if self.temperature != self._engine.info.temperature:
            lines.append(say("engine.temperature_ignored"))
        if hidden := hidden_settings():
            lines.append(say("engine.hidden", names=", ".join(hidden)))
        title = say("engine.title", engine=self.engine, model=self.model)
        title += "" if self.temperature is None else f" · temperature: {self.temperature:g}"
        return Card(title, [Text(line) for line in lines], tone="good" if self.real else "warn")

    def __repr__(self) -> str:
        return f"LLM(engine={self.engine!r}, model={self.model!r})"
