"""The HTTP transport under every client: it hands each request to an engine, and keeps the books."""

import asyncio
import json
import re
import threading
import time
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import httpx2

from ..errors import CourseError, SetupError
from ..messages import say
from .base import Call, Engine, Json, reply_text
from .gemini import GeminiEngine
from .patience import Gate
from .recordings import Recordings
from .remote import RemoteEngine
from .scope import current_scope, raise_if_stopped, scope
from .usage import Usage

_GENERATE = re.compile(r"/models/(.+):(generateContent|streamGenerateContent)$")


@dataclass(frozen=True)
class Exchange:
    """One request as it was sent and its reply as it came."""

    model: str
    request: Json
    response: Json
    source: str

    @property
    def text(self) -> str:
        return reply_text(self.response)


# Across clients, so that a plan from a learner's own function can still be traced to what produced it.
recent: deque[Exchange] = deque(maxlen=500)
# Told how every request ended. `haru record` learns from this of the faults that a lesson catches.
watchers: list[Callable[[Engine, Call, CourseError | None], None]] = []


class Transport(httpx2.BaseTransport, httpx2.AsyncBaseTransport):
    def __init__(self, engine: Engine, gate: Gate, recordings: Recordings | None, resume: bool) -> None:
        self.engine, self.gate, self.recordings, self.resume = engine, gate, recordings, resume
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
        outer = current_scope().stop
        stop = outer or threading.Event()
        with scope(stop=stop):
            try:
                return await asyncio.to_thread(self.handle_request, request)
            except asyncio.CancelledError:
                if outer is None:
                    stop.set()  # or the thread would sit out its countdown and then spend a request
                raise

    def _forward(self, request: httpx2.Request, call: Call) -> Json:
        """The rest of the API, such as listing models, exists on Gemini alone."""
        engine = current_scope().stand_in or self.engine
        if not isinstance(engine, GeminiEngine):
            raise SetupError(say("engine.unsupported", feature=request.url.path, engine=engine.name))
        return self.gate.attempt(lambda: engine.forward(request.method, request.url.raw_path.decode(), call))

    def _generate(self, call: Call) -> Json:
        around = current_scope()
        engine = around.stand_in or self.engine
        meters = around.meters if around.stand_in else (self.usage, *around.meters)

        def send() -> Json:
            raise_if_stopped()
            started = time.perf_counter()
            try:
                return engine.send(call)
            finally:
                for meter in meters:
                    meter.count_request(time.perf_counter() - started)

        try:
            reply = self._live(engine, call, send) if isinstance(engine, RemoteEngine) else send()
        except CourseError as error:
            for watcher in watchers:
                watcher(engine, call, error)
            raise
        except KeyboardInterrupt as interrupt:
            # The countdown invites this, so Jupyter should show a line and not pages of the SDK's frames.
            vars(interrupt)["_render_traceback_"] = lambda: [say("engine.stopped")]
            raise
        for watcher in watchers:
            watcher(engine, call, None)

        source = self._source(
            engine, call.model if engine.name == "replay" else reply.get("modelVersion") or call.model
        )
        for meter in meters:
            meter.count_reply(reply, source, estimated=engine.name == "practice")
        if not around.stand_in:
            exchange = Exchange(call.model, call.body, reply, source)
            self.exchanges.append(exchange)
            recent.append(exchange)
        return reply

    def _live(self, engine: RemoteEngine, call: Call, send: Callable[[], Json]) -> Json:
        def ask() -> Json:
            reply = self.gate.attempt(send)
            if self.recordings:
                self.recordings.save(call, reply, engine.name, engine.redact)
            return reply

        return self.recordings.once(call, ask) if self.recordings and self.resume else ask()

    def _source(self, engine: Engine, model: str) -> str:
        # Wording it reads .env for the language, which is too slow to do for every request.
        if engine is not self.engine:
            return engine.describe(model)
        if model not in self._sources:
            self._sources[model] = engine.describe(model)
        return self._sources[model]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Transport":
        return self  # the SDK copies its options, and a copy would keep separate books
