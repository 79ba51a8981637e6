"""The replay engine: replies that a real model gave earlier."""

import threading
from collections import Counter
from pathlib import Path

from ..base.errors import SetupError, StopError
from ..base.messages import say
from .practice import PracticeEngine
from .practice.queries import is_query
from .shared.engine import Call, Engine, Json, Options, folder_setting
from .shared.recordings import Recordings, key_of
from .shared.schemas import response_schema
from .shared.scope import current_scope


class ReplayMiss(StopError):
    """This request was never recorded."""


class ReplayEngine(Engine):
    name = "replay"
    real = True
    timed = False

    def __init__(self, folder: str | Path, model: str = "") -> None:
        self.recordings = Recordings(folder)
        self.replays = self.recordings.folder
        self._entries = self.recordings.entries()
        self._dates: dict[str, set[str]] = {}
        for entry in self._entries:
            self._dates.setdefault(entry["model"], set()).add(entry["date"][:10])
        if not self._dates:
            raise SetupError(say("engine.no_recordings", path=self.recordings.folder))
        if model not in self._dates and (model or len(self._dates) > 1):
            raise SetupError(say("engine.recorded_models", models=", ".join(sorted(self._dates))))
        self.model = model or next(iter(self._dates))
        own = [entry for entry in self._entries if entry["model"] == self.model]
        used = {entry.get("temperature") if entry.get("temperature_used", True) else None for entry in own}
        self.temperature = used.pop() if len(used) == 1 else None
        self._served: Counter[str] = Counter()
        self._lock = threading.Lock()

    def describe(self, model: str) -> str:
        if model == PracticeEngine.name:
            return say("engine.by_practice_for_old")
        dates = self._dates.get(model) or self._dates[self.model]
        return say("engine.by_replay", model=model, date=" – ".join(sorted({min(dates), max(dates)})))

    def by_model(self, reply: Json) -> bool:
        return reply.get("modelVersion") != PracticeEngine.name

    def estimates_tokens(self, reply: Json) -> bool:
        return not self.by_model(reply)

    def author(self, call: Call, reply: Json) -> str:
        return call.model if self.by_model(reply) else PracticeEngine.name

    def _predates_queries(self, call: Call) -> bool:
        """Whether this is a worker's query, and the recording was made when workers asked for a `Finding`."""
        if current_scope().sample or not is_query(response_schema(call) or {}):  # an experiment has a sample
            return False
        schemas = (Call("", entry.get("request", {})).config.get("responseSchema") for entry in self._entries)
        return any(schema and schema.get("title") == "Finding" for schema in schemas)

    def send(self, call: Call) -> Json:
        entries = self.recordings.find(call)
        if not entries and self._predates_queries(call):
            return PracticeEngine().send(call)
        if not entries:
            raise ReplayMiss(say("engine.replay_miss", start=" ".join(call.prompt.split())[:90]))
        # A request recorded several times gets its replies in the order they came, then from the start.
        key = key_of(call.body, current_scope().sample)
        with self._lock:
            turn = self._served[key]
            self._served[key] += 1
        reply: Json = entries[turn % len(entries)]["response"]
        return reply


def open_engine(options: Options) -> tuple[ReplayEngine, str]:
    engine = ReplayEngine(options.recordings or folder_setting("HARU_RECORDINGS"), options.model)
    return engine, engine.model
