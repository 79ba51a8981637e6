"""Replies that a real model gave earlier."""

import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

from ..errors import SetupError, StopError
from ..messages import say
from .base import Call, Engine, Json
from .recordings import Recordings, key_of, load
from .scope import current_scope


class ReplayMiss(StopError):
    """This request was never recorded."""


class ReplayEngine(Engine):
    name = "replay"
    real = True

    def __init__(self, folder: str | Path, model: str = "") -> None:
        self.recordings = Recordings(folder)
        self._dates: dict[str, set[str]] = {}
        files = self.recordings.files()
        for path in files:
            with suppress(SetupError):  # one damaged file is reported when its request comes up
                entry = load(path)
                self._dates.setdefault(entry["model"], set()).add(entry["date"][:10])
        if files and not self._dates:
            load(files[0])
        if not self._dates:
            raise SetupError(say("engine.no_recordings", path=self.recordings.folder))
        if model not in self._dates and (model or len(self._dates) > 1):
            raise SetupError(say("engine.recorded_models", models=", ".join(sorted(self._dates))))
        self.model = model or next(iter(self._dates))
        self._served: Counter[str] = Counter()
        self._lock = threading.Lock()

    def describe(self, model: str) -> str:
        dates = self._dates.get(model) or self._dates[self.model]
        return say("engine.by_replay", model=model, date=" – ".join(sorted({min(dates), max(dates)})))

    def send(self, call: Call) -> Json:
        entries = self.recordings.find(call)
        if not entries:
            raise ReplayMiss(say("engine.replay_miss", start=" ".join(call.prompt.split())[:90]))
        # A request recorded several times gets its replies in the order they came, then from the start.
        key = key_of(call.body, current_scope().sample)
        with self._lock:
            turn = self._served[key]
            self._served[key] += 1
        reply: Json = entries[turn % len(entries)]["response"]
        return reply
