"""Finished trials, in HARU_HOME/trials.sqlite3. Rows are only ever added.

A round is one set of samples. Round 0 is shared, so two experiments with the same baseline pay for it once.
Asking for fresh samples opens a new round for that experiment alone.
"""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from typing import Any

from ...base.paths import home
from ...base.store import open_store

VERSION = 1
_TRIALS = (
    "CREATE TABLE trials (key TEXT, round INTEGER, date TEXT, engine TEXT, model TEXT, result TEXT,"
    " PRIMARY KEY (key, round))"
)
_ROUNDS = "CREATE TABLE IF NOT EXISTS rounds (round INTEGER PRIMARY KEY, experiment TEXT, finished INTEGER)"
# SQLite makes a second writer sleep and retry, which costs more than waiting in line.
_writing = threading.Lock()


def digest(value: Any) -> str:
    # Keys are not sorted: the order of a schema's fields is part of what the model is asked.
    return hashlib.sha256(json.dumps(value).encode("ascii")).hexdigest()


class TrialStore:
    """One experiment's view of the file. `keys` are the identities of its trials."""

    def __init__(self, engine: str, model: str, keys: Sequence[str], fresh: bool) -> None:
        self._path, self._engine, self._model, self._keys = home() / "trials.sqlite3", engine, model, keys
        self._experiment = digest(sorted(keys))
        self._unwritten: list[tuple[Any, ...]] = []
        with self._open() as db:
            db.execute(_ROUNDS)
            latest = db.execute(
                "SELECT round, finished FROM rounds WHERE experiment = ? ORDER BY round DESC",
                (self._experiment,),
            ).fetchone()
        # None: a new round, which gets its number in begin(), so that an estimate changes nothing.
        self._round: int | None = latest["round"] if latest else 0
        if fresh and (latest is None or latest["finished"]):
            self._round = None

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with _writing, open_store(self._path, VERSION, _TRIALS) as db:
            yield db

    def saved(self) -> dict[str, dict[str, Any]]:
        query = "SELECT result FROM trials WHERE key = ? AND round = ?"
        with self._open() as db:
            rows = {key: db.execute(query, (key, self._round)).fetchone() for key in self._keys}
        return {key: json.loads(row["result"]) for key, row in rows.items() if row}

    def typical_seconds(self) -> float | None:
        """How long this model's latest requests took, if there were any."""
        with self._open() as db:
            rows = db.execute(
                "SELECT result FROM trials WHERE engine = ? AND model = ? ORDER BY rowid DESC LIMIT 50",
                (self._engine, self._model),
            ).fetchall()
        results = [json.loads(row["result"]) for row in rows]
        requests = sum(result["requests"] for result in results)
        return sum(result["seconds"] for result in results) / requests if requests else None

    def begin(self) -> None:
        if self._round is None:
            with self._open() as db:
                added = db.execute("INSERT INTO rounds VALUES (NULL, ?, 0)", (self._experiment,))
                self._round = added.lastrowid

    def save(self, key: str, result: dict[str, Any]) -> None:
        """Returns once the trial is on disk. Trials that end during a write share the next one."""
        date = datetime.now(UTC).isoformat(timespec="seconds")
        row = (key, self._round, date, self._engine, self._model, json.dumps(result))
        self._unwritten.append(row)
        with _writing:
            if row in (rows := self._unwritten[:]):
                with open_store(self._path, VERSION, _TRIALS) as db:
                    db.executemany("INSERT OR IGNORE INTO trials VALUES (?, ?, ?, ?, ?, ?)", rows)
                del self._unwritten[: len(rows)]

    def finish(self) -> None:
        if self._round:
            with self._open() as db:
                db.execute("UPDATE rounds SET finished = 1 WHERE round = ?", (self._round,))
