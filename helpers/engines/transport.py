"""The HTTP transport under every client: it hands each request to an engine, and keeps the books."""

import asyncio
import json
import re
import time
from collections import deque
from collections.abc import Callable
from typing import Any

import httpx2

from ..base.errors import CourseError
from ..base.messages import say
from ..base.runtime import IN_BROWSER, page_notice
from .base import Call, Engine, Exchange, Json
from .patience import Gate
from .replay.recordings import Recordings
from .scope import Signal, current_scope, everywhere, raise_if_stopped, scope
from .usage import Usage

_GENERATE = re.compile(r"/models/(.+):(generateContent|streamGenerateContent)$")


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
        if IN_BROWSER:
            return self.handle_request(request)
        stop = Signal(current_scope().stop)
        with scope(stop=stop):
            try:
                return await asyncio.to_thread(self.handle_request, request)
            except asyncio.CancelledError:
                stop.set()  # or the thread would sit out its countdown and then spend a request
                raise

    def _forward(self, request: httpx2.Request, call: Call) -> Json:
        engine = current_scope().stand_in or self.engine
        return self.gate.attempt(lambda: engine.forward(request.method, request.url.raw_path.decode(), call))

    def _generate(self, call: Call) -> Json:
        around = current_scope()
        engine = around.stand_in or self.engine
        meters = around.meters if around.stand_in else (self.usage, *around.meters)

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
            for listener in (*everywhere, *around.listeners):
                listener(exchange)

        try:
            reply = self._live(engine, call, send) if engine.live else send()
        except CourseError as error:
            tell(Exchange(call.model, call.body, {}, "", engine, error))
            raise
        except KeyboardInterrupt as interrupt:
            # The countdown invites this, so Jupyter should show a line and not pages of the SDK's frames.
            vars(interrupt)["_render_traceback_"] = lambda: [say("engine.stopped")]
            raise

        exchange = Exchange(
            call.model, call.body, reply, self._source(engine, engine.author(call, reply)), engine
        )
        for meter in meters:
            meter.count_reply(reply, exchange.source, engine.estimates_tokens(reply), engine.by_model(reply))
        if not around.stand_in:
            self.exchanges.append(exchange)
        tell(exchange)
        return reply

    def _live(self, engine: Engine, call: Call, send: Callable[[], Json]) -> Json:
        def ask() -> Json:
            with page_notice():
                reply = self.gate.attempt(send)
            if self.recordings:
                self.recordings.save(call, reply, engine)
            return reply

        return self.recordings.once(call, engine, ask) if self.recordings and self.resume else ask()

    def _source(self, engine: Engine, model: str) -> str:
        # Wording it reads .env for the language, which is too slow to do for every request.
        if engine is not self.engine:
            return engine.describe(model)
        if model not in self._sources:
            self._sources[model] = engine.describe(model)
        return self._sources[model]

    def __deepcopy__(self, memo: dict[int, Any]) -> "Transport":
        return self  # the SDK copies its options, and a copy would keep separate books
