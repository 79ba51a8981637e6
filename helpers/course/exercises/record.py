"""Which exercises there are, and which the learner has passed."""

import sqlite3
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from itertools import groupby
from pathlib import Path

from ...base import messages
from ...base.cards import Card, Table
from ...base.messages import catalogue, say
from ...base.paths import home
from ...base.store import open_store

_TABLE = (
    "CREATE TABLE progress (exercise TEXT PRIMARY KEY, passed INTEGER NOT NULL, checked_at TEXT NOT NULL)"
)
# Only older notebooks have these. Their cells are in lessons/replaced.md.
REPLACED = ("04a", "04b", "04c", "04d", "05b", "14a", "14b")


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
    ids = [name for name in exercise_ids() if name in marks or name not in REPLACED]
    rows = [
        [lesson, "   ".join(f"{marks.get(name, '○')} {name}" for name in names)]
        for lesson, names in groupby(ids, key=lambda name: name[:2])
    ]
    title = say("check.progress", passed=sum(marks.get(name) == "✓" for name in ids), total=len(ids))
    return Card(title, [Table([say("check.lesson"), say("check.exercises")], rows)])
