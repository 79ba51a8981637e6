"""Lesson 01's plans in prose."""

import json
from dataclasses import dataclass

from ...base.cards import Card, Displayable, Text
from ...base.messages import language, say
from ...base.paths import DATA


@dataclass(frozen=True)
class ProsePlan(Displayable):
    inquiry: str
    text: str
    tasks: list[str]  # the task types that a careful reader finds in the text, in order
    style: str
    gloss: str

    def card(self) -> Card:
        gloss = [Text(self.gloss, "muted")] if language() == "en" else []
        return Card(
            say("run.inquiry", question=self.inquiry), [Text(self.text), *gloss], say("run.by_examples")
        )


def load_prose_plans() -> list[ProsePlan]:
    """Twenty model-written, model-labelled plans, written without sight of any parser."""
    lines = (DATA / "prose_plans.jsonl").read_text(encoding="utf-8").splitlines()
    return [ProsePlan(**json.loads(line)) for line in lines]
