"""The lessons with no key: a real model's reply where a request was recorded, and rules elsewhere.

That is a mixture, so it is not `real`: each reply names its own source, and no experiment tests it.
"""

from contextlib import suppress
from dataclasses import replace

from ..base.messages import say
from ..base.paths import DATA
from .practice import PracticeEngine
from .replay import ReplayMiss, replay_folder
from .shared.engine import Call, EngineInfo, Reply


class DemoEngine:
    def __init__(self) -> None:
        # All are one model's: on the lessons' wording, the book's, lesson 06's shelf and lesson 14's desk.
        self.recordings = [
            replay_folder(DATA / "recordings" / name)
            for name in ("lessons_8b", "listing", "wordings", "own_desk")
        ]
        model = self.recordings[0].info.model
        self.info = EngineInfo("demo", model, say("engine.by_demo", model=model))

    def send(self, call: Call) -> Reply:
        for recording in self.recordings:
            with suppress(ReplayMiss):
                return recording.send(call)
        return replace(PracticeEngine().send(call), source=say("engine.by_demo_rules"))
