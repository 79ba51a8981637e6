"""What `connect()` returns: a real `genai.Client`, and the HTTP transport that passes its requests to an engine."""

import asyncio
import json
import re
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import httpx2
from google import genai
from google.genai import types

from ...base.cards import Card, Displayable, Text
from ...base.errors import CourseError, InputError
from ...base.messages import say
from ...base.runtime import IN_BROWSER, page_notice
from ...base.settings import hidden_settings
from .engine import Call, Engine, Exchange, Json
from .recordings import Recordings
from .remote import NO_TLS
from .retries import RetryPolicy
from .scope import StopEvent, Usage, current_scope, global_listeners, raise_if_stopped, scope, track_sources

_GENERATE = re.compile(r"/models/(.+):(generateContent|streamGenerateContent)$")


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(
        self, engine: Engine, retry_policy: RetryPolicy, recordings: Recordings | None, resume: bool
    ) -> None:
        self.engine, self.retry_policy = engine, retry_policy
        self.recordings, self.resume = recordings, resume
        self.usage = Usage()
        self.exchanges: deque[Exchange] = deque(maxlen=200)
        self._sources: dict[str, str] = {}

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        body = json.loads(request.read() or b"{}")
        timeout = request.extensions.get("timeout", {}).get("read")
        route = _GENERATE.search(request.url.path)
        if route is None:
            return httpx2.Response(200, json=self._forward(request, Call(request.url.path, body, timeout)))
        reply = json.dumps(self._generate(Call(route[1], body, timeout)))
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

    def _forward(self, request: httpx2.Request, call: Call) -> Json:
        engine = current_scope().engine_override or self.engine
        return self.retry_policy.send(
            lambda: engine.forward(request.method, request.url.raw_path.decode(), call)
        )

    def _generate(self, call: Call) -> Json:
        around = current_scope()
        engine = around.engine_override or self.engine
        meters = around.meters if around.engine_override else (self.usage, *around.meters)

        def send() -> Json:
            raise_if_stopped()
            if around.before_send and engine.live:
                around.before_send()
            started = time.perf_counter()
            try:
                return engine.send(call)
            finally:
                for meter in meters:
                    meter.count_request(time.perf_counter() - started)

        def tell(exchange: Exchange) -> None:
            for listener in (*global_listeners, *around.listeners):
                listener(exchange)

        try:
            reply = self._live(engine, call, send) if engine.live else send()
        except CourseError as error:
            tell(Exchange(call.model, call.body, {}, "", engine, error))
            raise
        except KeyboardInterrupt as interrupt:
            # The countdown tells the learner to interrupt, so show one line and not a long traceback.
            vars(interrupt)["_render_traceback_"] = lambda: [say("engine.stopped")]
            raise

        exchange = Exchange(
            call.model, call.body, reply, self._source(engine, engine.author(call, reply)), engine
        )
        for meter in meters:
            meter.count_reply(reply, exchange.source, engine.estimates_tokens(reply), engine.by_model(reply))
        if not around.engine_override:
            self.exchanges.append(exchange)
        tell(exchange)
        return reply

    def _live(self, engine: Engine, call: Call, send: Callable[[], Json]) -> Json:
        def ask() -> Json:
            with page_notice():
                reply = self.retry_policy.send(send)
            if self.recordings:
                self.recordings.save(call, reply, engine)
            return reply

        return self.recordings.once(call, engine, ask) if self.recordings and self.resume else ask()

    def _source(self, engine: Engine, model: str) -> str:
        # Making the text reads .env for the language, which is too slow to do for every request.
        if engine is not self.engine:
            return engine.describe(model)
        if model not in self._sources:
            self._sources[model] = engine.describe(model)
        return self._sources[model]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Transport":
        return self  # the SDK copies its options, and a copy would count requests separately


# The client's own key and address are dummies on every engine. The transport decides where a request goes,
# so a request that avoided it would reach a closed port on this computer, with no key.
DUMMY_KEY = "held-by-the-engine"
DUMMY_URL = "http://127.0.0.1:9"


class LLM(Displayable):
    """A real `genai.Client` (`.client`) and a model's name (`.model`). It counts and keeps the requests."""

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
        self.transport = Transport(engine, RetryPolicy(rpm), recordings, resume)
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

        track_sources(self.client)

    @property
    def temperature(self) -> float | None:
        return self.transport.engine.temperature_used(self.model)

    @property
    def answering(self) -> Engine:
        """Its engine, or the one that overrides it, as in an exercise's check."""
        return current_scope().engine_override or self.transport.engine

    @property
    def identity(self) -> list[Any]:
        """The settings that decide a reply. Saved trials are keyed by this."""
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
