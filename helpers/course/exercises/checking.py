"""`check`, `hint` and `solution`."""

import importlib
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NoReturn

from ...base.cards import Card, Code, Displayable, Text, Tone
from ...base.errors import InputError, SetupError
from ...base.messages import say
from ..lessons.source import lessons, read
from .kit import NotTried, NotYet, answering
from .record import exercise_ids, remember


@dataclass(frozen=True, repr=False)
class Verdict(Displayable):
    exercise: str
    state: str  # "not_tried", "not_yet" or "right"
    message: str
    reason: str = ""  # the message's key in the catalogue

    def __bool__(self) -> bool:
        return self.state == "right"

    def card(self) -> Card:
        tones: dict[str, Tone] = {"right": "good", "not_yet": "warn", "not_tried": "plain"}
        blocks = [Text(self.message)] if self.message else []
        if self.state != "right":
            blocks.append(Text(say("check.how", exercise=self.exercise), "muted"))
        return Card(say(f"check.{self.state}", exercise=self.exercise), blocks, tone=tones[self.state])

    def __repr__(self) -> str:
        return str(self)


def check(exercise: str, *answers: Any) -> Verdict:
    """Check an answer and say why it is not right yet. It never calls a model."""
    _require(exercise)
    lesson = importlib.import_module(f".lesson{exercise[:2]}", __package__)
    judge: Callable[..., None] = getattr(lesson, f"check_{exercise[2]}")
    wanted = len(inspect.signature(judge).parameters)
    if len(answers) != wanted:
        raise InputError(say("check.arguments", exercise=exercise, count=wanted))
    try:
        with answering(_no_model):
            judge(*answers)
        verdict = Verdict(exercise, "right", _words(exercise, "right"))
    except NotTried:
        return Verdict(exercise, "not_tried", "")
    except NotYet as wrong:
        verdict = Verdict(exercise, "not_yet", str(wrong), wrong.key)
    except (Exception, SystemExit) as error:
        message = say("check.raised", kind=type(error).__name__, detail=str(error)[:300])
        verdict = Verdict(exercise, "not_yet", message, "check.raised")
    try:
        remember(exercise, bool(verdict))
    except SetupError as error:  # a read-only folder must not cost the learner their feedback
        return Verdict(exercise, verdict.state, f"{verdict.message}\n{error}", verdict.reason)
    return verdict


def hint(exercise: str) -> Card:
    """A nudge towards the answer."""
    _require(exercise)
    return Card(say("check.hint", exercise=exercise), [Text(_words(exercise, "hint"))])


def solution(exercise: str) -> Card:
    """The exercise's cell, solved, ready to copy."""
    _require(exercise)
    cells = read(lessons([exercise[:2]])[0])
    code = next(cell.versions["solution"] for cell in cells if cell.id == f"ex-{exercise}")
    return Card(say("check.solution", exercise=exercise), [Code(code)])


def _no_model(_: Any) -> NoReturn:
    raise NotYet("check.called_model")


def _words(exercise: str, kind: str) -> str:
    return say(f"ex{exercise[:2]}.{exercise[2]}_{kind}")


def _require(exercise: str) -> None:
    if exercise not in exercise_ids():
        raise InputError(say("check.unknown", exercise=exercise, names=", ".join(exercise_ids())))
