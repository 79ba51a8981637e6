"""The replay engine: replies that a real model gave earlier, from a folder or from a saved trial."""

import threading
from collections import Counter
from dataclasses import replace
from pathlib import Path

from ..base.errors import SetupError, StopError
from ..base.messages import say
from .shared.engine import Call, EngineInfo, Reply
from .shared.recordings import Recordings, Replies, key_of


class ReplayMiss(StopError):
    """This request was never recorded."""


class ReplayEngine:
    def __init__(self, replies: Replies, info: EngineInfo) -> None:
        self.replies, self.info = replies, info
        self._served: Counter[str] = Counter()
        self._lock = threading.Lock()

    def send(self, call: Call) -> Reply:
        if not (entries := self.replies.find(call)):
            raise ReplayMiss(self._why_missing(call))
        # A request recorded several times gets its replies in the order they came, then from the start.
        key = key_of(call.body, call.sample)
        with self._lock:
            turn = self._served[key]
            self._served[key] += 1
        return Reply(entries[turn % len(entries)]["response"], self.info.source)

    def _why_missing(self, call: Call) -> str:
        """An experiment's replies are filed under the variant's name and the repeat, as "chapter#1"."""
        samples = {entry.get("sample") for entry in self.replies.entries()} if call.sample else set()
        if others := sorted(one for one in samples if one and self.replies.find(replace(call, sample=one))):
            return say("engine.replay_other_name", wanted=call.sample, names=", ".join(others))
        return say("engine.replay_miss", start=" ".join(call.prompt.split())[:90])


def replay_folder(folder: str | Path, model: str = "") -> ReplayEngine:
    recordings = Recordings(folder)
    entries = recordings.entries()
    if not (models := sorted({entry["model"] for entry in entries})):
        raise SetupError(say("engine.no_recordings", path=recordings.folder))
    if model not in models and (model or len(models) > 1):
        raise SetupError(say("engine.recorded_models", models=", ".join(models)))
    model = model or models[0]
    own = [entry for entry in entries if entry["model"] == model]
    days = sorted(entry["date"][:10] for entry in own)
    source = say("engine.by_replay", model=model, date=" – ".join(sorted({days[0], days[-1]})))
    used = {entry.get("temperature") if entry.get("temperature_used", True) else None for entry in own}
    temperature = used.pop() if len(used) == 1 else None
    info = EngineInfo("replay", model, source, real=True, temperature=temperature, replays=recordings.folder)
    return ReplayEngine(recordings, info)
