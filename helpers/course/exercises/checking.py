"""`check`, `hint`, `solution` and `progress`."""

import importlib
import inspect
import sqlite3
from collections.abc import Callable
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path
from types import CodeType
from typing import Any, NoReturn

from ...base import messages
from ...base.cards import Card, Code, Displayable, Table, Text, Tone
from ...base.errors import InputError, SetupError
from ...base.messages import catalogue, say
from ...base.paths import home, open_store
from ..lessons.source import lessons, read
from .kit import Endless, NotTried, NotYet, answering, within_limits

# Imported in turn until one has the check, so that an early lesson does not wait for the lab to load.
_CHECKS = ("schema_lessons", "worker_lessons", "later_lessons", "side_trips", "own_desk")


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
    modules = (importlib.import_module(f".{name}", __package__) for name in _CHECKS)
    judge: Callable[..., None] = next(filter(None, (getattr(m, f"check_{exercise}", None) for m in modules)))
    wanted = len(inspect.signature(judge).parameters)
    if len(answers) != wanted:
        raise InputError(say("check.arguments", exercise=exercise, count=wanted))
    try:
        with answering(_no_model):
            within_limits(lambda: judge(*answers))
        verdict = Verdict(exercise, "right", _words(exercise, "right"))
    except NotTried:
        if not _differs_from_starter(exercise, answers):
            return Verdict(exercise, "not_tried", "")
        verdict = Verdict(exercise, "not_yet", say("check.unfinished"), "check.unfinished")
    except Endless:
        own = f"{exercise[2]}_hung"
        key = f"ex{exercise[:2]}.{own}" if own in catalogue(f"ex{exercise[:2]}") else "check.endless"
        verdict = Verdict(exercise, "not_yet", say(key), key)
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
    _ask_for_help(exercise)
    return Card(say("check.hint", exercise=exercise), [Text(_words(exercise, "hint"))])


def solution(exercise: str) -> Card:
    """The exercise's cell, solved, ready to copy."""
    _ask_for_help(exercise)
    return Card(say("check.solution", exercise=exercise), [Code(_cell(exercise)["solution"])])


def _ask_for_help(exercise: str) -> None:
    """It counts as a try, so that an instructor sees who is stuck before they have an answer to check."""
    _require(exercise)
    with suppress(SetupError):  # a read-only folder must not cost the learner their help
        remember(exercise, False)


def _cell(exercise: str) -> dict[str, str]:
    cells = read(lessons([exercise[:2]])[0])
    return next(cell.versions for cell in cells if cell.id == f"ex-{exercise}")


def _differs_from_starter(exercise: str, answers: tuple[Any, ...]) -> bool:
    """Whether a function that still holds a `...` is more than the starter."""

    def shape(code: CodeType) -> tuple[Any, ...]:
        return code.co_code, [shape(c) for c in code.co_consts if isinstance(c, CodeType)], code.co_names

    compiled = compile(_cell(exercise)["code"], "", "exec").co_consts
    starters = {code.co_name: shape(code) for code in compiled if isinstance(code, CodeType)}
    written = [answer.__code__ for answer in answers if inspect.isfunction(answer)]
    return any(code.co_name in starters and shape(code) != starters[code.co_name] for code in written)


def _no_model(_: Any) -> NoReturn:
    raise NotYet("check.called_model")


def _words(exercise: str, kind: str) -> str:
    return say(f"ex{exercise[:2]}.{exercise[2]}_{kind}")


def _require(exercise: str) -> None:
    if exercise not in exercise_ids():
        raise InputError(say("check.unknown", exercise=exercise, names=", ".join(exercise_ids())))


_TABLE = (
    "CREATE TABLE progress (exercise TEXT PRIMARY KEY, passed INTEGER NOT NULL, checked_at TEXT NOT NULL)"
)


def exercise_ids() -> list[str]:
    """Every exercise has a hint, so the catalogue lists them."""
    areas = sorted(path.stem for path in Path(messages.__file__).parent.glob("ex[0-9][0-9].toml"))
    return [area[2:] + key[0] for area in areas for key in sorted(catalogue(area)) if key[1:] == "_hint"]


def _store() -> AbstractContextManager[sqlite3.Connection]:
    return open_store(home() / "progress.sqlite3", _TABLE)


def remember(exercise: str, passed: bool) -> None:
    """Once passed, always passed: experimenting with a solved cell takes nothing away."""
    with _store() as db:
        db.execute(
            "INSERT INTO progress VALUES (?, ?, ?) ON CONFLICT (exercise) DO UPDATE "
            "SET passed = max(passed, excluded.passed), checked_at = excluded.checked_at",
            (exercise, passed, datetime.now(UTC).isoformat(timespec="seconds")),
        )


def results() -> dict[str, bool]:
    """Whether each exercise that was tried is passed, in the order in which they were last checked."""
    with _store() as db:
        rows = db.execute("SELECT exercise, passed FROM progress ORDER BY checked_at, exercise")
        return {row["exercise"]: bool(row["passed"]) for row in rows}


def progress() -> Card:
    """The exercises passed so far, in every lesson."""
    marks = {name: "✓" if passed else "✗" for name, passed in results().items()}
    ids = sorted({*exercise_ids(), *marks})  # a saved mark shows even if its exercise is gone
    rows = [
        [lesson, "   ".join(f"{marks.get(name, '○')} {name}" for name in names)]
        for lesson, names in groupby(ids, key=lambda name: name[:2])
    ]
    title = say("check.progress", passed=sum(marks.get(name) == "✓" for name in ids), total=len(ids))
    return Card(title, [Table([say("check.lesson"), say("check.exercises")], rows)])
