"""Engines around an engine: one counts and one records. The one that retries is in retries.py."""

import threading
from collections import Counter

from ...base.errors import CourseError, Stopped
from ...base.messages import say
from .engine import Call, Engine, Exchange, Reply
from .recordings import Recordings, entry_of, key_of
from .scope import Listener, current_scope, global_listeners


class Metered:
    """Tells its own listeners, and those of the calling code, what became of each request."""

    def __init__(self, engine: Engine, *listeners: Listener) -> None:
        self.engine, self.info, self.listeners = engine, engine.info, listeners

    def send(self, call: Call) -> Reply:
        if call.route:  # listing models or counting tokens asks no model
            return self.engine.send(call)
        try:
            reply = self.engine.send(call)
        except BaseException as error:
            failure = error if isinstance(error, CourseError) else Stopped(say("engine.stopped"))
            self._tell(Exchange(call, Reply({}, ""), self.info, failure))
            if isinstance(error, KeyboardInterrupt):
                # The countdown tells the learner to interrupt, so show one line and not a long traceback.
                vars(error)["_render_traceback_"] = failure._render_traceback_
            raise
        self._tell(Exchange(call, reply, self.info))
        return reply

    def _tell(self, exchange: Exchange) -> None:
        for listener in (*self.listeners, *global_listeners, *current_scope().listeners):
            listener(exchange)


class Recorded:
    """Keeps every reply in a folder. With `resume`, what the folder holds already is not asked again."""

    def __init__(self, engine: Engine, recordings: Recordings, resume: bool) -> None:
        self.engine, self.info, self.recordings, self.resume = engine, engine.info, recordings, resume
        self._asking: dict[str, threading.Lock] = {}
        self._asked: Counter[str] = Counter()

    def send(self, call: Call) -> Reply:
        if call.route:
            return self.engine.send(call)
        if not self.resume:
            return self._ask(call)
        key = key_of(call.body, call.sample)
        with self._asking.setdefault(key, threading.Lock()):  # threads with the same request share a reply
            # A request that sets a temperature above 0 asks for chance, so each repeat gets a reply of its own.
            turn = self._asked[key] if call.config.get("temperature") else 0
            kept = [e for e in self.recordings.find(call) if e.get("temperature") == self.info.temperature]
            reply = Reply(kept[turn]["response"], self.info.source) if turn < len(kept) else self._ask(call)
            self._asked[key] += 1
            return reply

    def _ask(self, call: Call) -> Reply:
        reply = self.engine.send(call)
        self.recordings.add(entry_of(call, reply.body, self.info), self.info.redact)
        return reply
