"""Replies that a real model gave earlier."""

import re
import threading
from collections import Counter
from pathlib import Path

from ...base.errors import SetupError, StopError
from ...base.messages import say
from ..base import Call, Engine, Json
from ..options import Options, folder_setting
from ..scope import current_scope
from .recordings import Recordings, key_of

_FACT_ID = re.compile(r"^\[(\S+)\] ", re.MULTILINE)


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
        used = {entry.get("temperature") for entry in self._entries if entry["model"] == self.model}
        self.temperature = used.pop() if len(used) == 1 else None
        self._served: Counter[str] = Counter()
        self._lock = threading.Lock()

    def describe(self, model: str) -> str:
        dates = self._dates.get(model) or self._dates[self.model]
        return say("engine.by_replay", model=model, date=" – ".join(sorted({min(dates), max(dates)})))

    def author(self, call: Call, reply: Json) -> str:
        return call.model

    def _formerly(self, call: Call) -> list[Json]:
        """The reply to the same task as an earlier release worded it. Today's checks then judge that reply."""
        lines, facts = set(current_scope().former), set(_FACT_ID.findall(call.prompt))
        asked = [(Call(entry["model"], entry["request"]), entry) for entry in self._entries] if lines else []
        shared = [
            (len(facts & set(_FACT_ID.findall(old.prompt))), entry)
            for old, entry in asked
            if old.model == call.model and lines <= set(old.prompt.splitlines())
        ]
        return [max(shared, key=lambda pair: pair[0])[1]] if shared else []

    def send(self, call: Call) -> Json:
        entries = self.recordings.find(call) or self._formerly(call)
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
