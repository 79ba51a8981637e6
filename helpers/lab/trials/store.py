"""Experiments and their trials, in HARU_HOME/trials.sqlite3. A sample is never changed or deleted.

A trial shows its newest sample, whichever experiment took it, so a shared baseline is paid for once.
Asking for fresh samples opens a round. Until that round is finished, its experiment sees no other sample.
"""

import hashlib
import json
import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ...base.paths import home, open_store, store_error

_VERSIONS = (
    "CREATE TABLE trials (key TEXT, round INTEGER, date TEXT, engine TEXT, model TEXT, result TEXT,"
    " PRIMARY KEY (key, round))",
    "CREATE TABLE IF NOT EXISTS rounds (round INTEGER PRIMARY KEY, experiment TEXT, finished INTEGER);"
    "CREATE TABLE samples (id INTEGER PRIMARY KEY, key TEXT, round INTEGER, date TEXT, engine TEXT,"
    " model TEXT, result TEXT, exchanges TEXT, shared TEXT);"
    "INSERT INTO samples SELECT NULL, *, '[]', NULL FROM trials ORDER BY rowid;"
    "DROP TABLE trials;"
    "CREATE INDEX samples_by_key ON samples (key);"
    "CREATE INDEX samples_by_shared ON samples (shared);"
    "CREATE TABLE experiments (id TEXT PRIMARY KEY, date TEXT, design TEXT, keys TEXT)",
    "",  # the same tables. A design now has `field`, `tuned`, and `expected` in its inquiries
)
# SQLite makes a second writer sleep and retry, which costs more than waiting in line.
_writing = threading.RLock()
Json = dict[str, Any]


def digest(value: Any) -> str:
    # Keys are not sorted: the order of a schema's fields is part of what the model is asked.
    return hashlib.sha256(json.dumps(value).encode("ascii")).hexdigest()


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class TrialStore:
    """One experiment's view of the file. `keys` are the identities of its trials."""

    def __init__(
        self, keys: Sequence[str] = (), shared: Sequence[str | None] = (), fresh: bool = False
    ) -> None:
        self.path, self.id = home() / "trials.sqlite3", digest(sorted(keys))
        self._keys, self._fresh = dict(zip(keys, shared, strict=True)), fresh
        self._round: int | None = (
            None  # a new round gets its number in begin(), so an estimate changes nothing
        )
        self._unwritten: list[tuple[Any, ...]] = []

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        with _writing, open_store(self.path, *_VERSIONS) as db:
            yield db

    def _samples(self, db: sqlite3.Connection) -> dict[str, sqlite3.Row]:
        last = db.execute(
            "SELECT * FROM rounds WHERE experiment = ? ORDER BY round DESC", (self.id,)
        ).fetchone()
        self._round = last["round"] if last and not last["finished"] else None
        if self._fresh and self._round is None:
            return {}
        # In each round, use the trial's own newest sample. Otherwise use the oldest under another variant's name.
        query = (
            "SELECT * FROM samples WHERE (key = :key OR shared = :shared) AND round >= :round"
            " ORDER BY round DESC, key = :key DESC, CASE key WHEN :key THEN -id ELSE id END"
        )
        found, taken = {}, set()
        for key, shared in self._keys.items():
            for row in db.execute(query, {"key": key, "shared": shared, "round": self._round or 0}):
                # A control must never show its baseline's own reply.
                if row["key"] not in taken and (row["key"] == key or row["key"] not in self._keys):
                    found[key] = row
                    taken.add(row["key"])
                    break
        self._round = self._round or max((row["round"] for row in found.values()), default=0)
        return found

    def saved(self) -> dict[str, Json]:
        """Each trial's sample: its result, with its `round`, `date` and `exchanges`."""
        with self._open() as db:
            return {
                key: json.loads(row["result"])
                | {"round": row["round"], "date": row["date"], "exchanges": json.loads(row["exchanges"])}
                for key, row in self._samples(db).items()
            }

    def typical_seconds(self, engine: str, model: str) -> float | None:
        """How long this model's latest requests took, if there were any."""
        query = "SELECT result FROM samples WHERE engine = ? AND model = ? ORDER BY id DESC LIMIT 50"
        with self._open() as db:
            results = [json.loads(row["result"]) for row in db.execute(query, (engine, model))]
        requests = sum(result["requests"] for result in results)
        return sum(result["seconds"] for result in results) / requests if requests else None

    def begin(self, design: Json | None) -> int:
        """Save what the experiment is before any request is paid for. Returns its round."""
        with self._open() as db:
            if design:
                row = (self.id, _now(), json.dumps(design), json.dumps(self._keys))
                db.execute("INSERT OR REPLACE INTO experiments VALUES (?, ?, ?, ?)", row)
            if self._round is None:
                self._round = db.execute("INSERT INTO rounds VALUES (NULL, ?, 0)", (self.id,)).lastrowid
        return self._round or 0

    def save(self, key: str, engine: str, model: str, result: Json) -> None:
        """Returns once the trial is on disk. Trials that end during a write share the next one."""
        own = {name: value for name, value in result.items() if name not in ("round", "date", "exchanges")}
        row = (
            key,
            self._round,
            _now(),
            engine,
            model,
            json.dumps(own),
            json.dumps(result["exchanges"]),
            self._keys[key],
        )
        self._unwritten.append(row)
        with _writing:
            if row in (rows := self._unwritten[:]):
                with self._open() as db:
                    db.executemany("INSERT INTO samples VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", rows)
                del self._unwritten[: len(rows)]

    def finish(self) -> None:
        if self._round:
            with self._open() as db:
                db.execute("UPDATE rounds SET finished = 1 WHERE experiment = ?", (self.id,))

    def experiments(self) -> list[Json]:
        """Every saved experiment, the latest first: `id`, `date`, `design`, and `done` of `total` trials."""
        if not self.path.exists():
            return []
        found = []
        with self._open() as db:
            for row in db.execute("SELECT * FROM experiments ORDER BY rowid DESC").fetchall():
                keys = json.loads(row["keys"])
                done = len(TrialStore([*keys], [*keys.values()])._samples(db))
                found.append(
                    {
                        "id": row["id"],
                        "date": row["date"],
                        "design": json.loads(row["design"]),
                        "done": done,
                        "total": len(keys),
                    }
                )
        return found


class RunLock:
    def __init__(self, folder: Path, experiment: str) -> None:
        self._path = folder / "running" / experiment[:20]
        self._stop_file = self._path.with_suffix(".stop")
        self._holders, self._lock = 0, threading.Lock()

    def take(self) -> bool:
        """Take the experiment's lock. False if another run holds it."""
        try:
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._db = sqlite3.connect(self._path, timeout=0.1, check_same_thread=False)
        except (OSError, sqlite3.Error) as error:
            raise store_error(self._path, error) from error
        try:
            self._db.execute("BEGIN IMMEDIATE")
        except sqlite3.OperationalError as error:
            self._db.close()
            if error.sqlite_errorcode == sqlite3.SQLITE_BUSY:
                return False
            raise store_error(self._path, error) from error
        self._stop_file.unlink(missing_ok=True)
        self._holders = 1
        return True

    def hold(self) -> None:
        """Keep the lock during a trial, so that an interrupted run holds it until its last reply is saved."""
        with self._lock:
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._db.close()

    def ask_to_stop(self) -> None:
        self._stop_file.touch()

    @property
    def asked_to_stop(self) -> bool:
        return self._stop_file.exists()
