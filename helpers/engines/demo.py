"""The lessons with no key: a real model's reply where a request was recorded, and rules elsewhere.

That is a mixture, so it is not `real`: each reply names its own source, and no experiment tests it.
"""

from contextlib import suppress

from ..base.messages import say
from ..base.paths import DATA
from .practice import PracticeEngine
from .replay import ReplayEngine, ReplayMiss
from .shared.engine import Call, Engine, Json, Options


class DemoEngine(Engine):
    name = "demo"
    timed = False
    no_verdict = "verdict.demo"

    def __init__(self) -> None:
        self.recorded, self.rules = ReplayEngine(DATA / "recordings" / "lessons_8b"), PracticeEngine()
        self.listing = ReplayEngine(DATA / "recordings" / "listing")  # the same model, on the book's wording

    def send(self, call: Call) -> Json:
        for recording in (self.recorded, self.listing):
            with suppress(ReplayMiss):
                return recording.send(call)
        return self.rules.send(call)

    def estimates_tokens(self, reply: Json) -> bool:
        return reply.get("modelVersion") == self.rules.name

    def by_model(self, reply: Json) -> bool:
        return not self.estimates_tokens(reply)

    def author(self, call: Call, reply: Json) -> str:
        return self.rules.name if self.estimates_tokens(reply) else self.recorded.name

    def describe(self, model: str) -> str:
        if model == self.recorded.name:
            return self.recorded.describe(self.recorded.model)
        return say("engine.by_demo_rules" if model == self.rules.name else "engine.by_demo", model=model)


def open_engine(options: Options) -> tuple[DemoEngine, str]:
    engine = DemoEngine()
    return engine, engine.recorded.model
