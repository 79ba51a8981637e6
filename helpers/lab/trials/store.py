"""Experiments and their trials, in HARU_HOME/trials.sqlite3. A sample is never changed or deleted.

A trial shows its newest sample, whichever experiment took it, so a shared baseline is paid for once.
Asking for fresh samples opens a round. Until that round is finished, its experiment sees no other sample.
"""

import json
import sqlite3
import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from datetime import UTC, datetime

from pydantic import TypeAdapter, ValidationError

from ...base.paths import home, open_store, store_error
from ...engines.shared.engine import Json
from .migrations import VERSIONS
from .trial import Result, Trial, digest

# SQLite makes a second writer sleep and retry, which costs more than waiting in line.
_writing = threading.RLock()
_RESULT = TypeAdapter(Result)


def _now() -> str:
    return datetime.now(UTC).isoformat(timespec="seconds")


class TrialStore:
    """One experiment's view of the file. `keys` holds each trial's key, and its shared key if it has one."""

    def __init__(self, keys: Mapping[str, str | None], fresh: bool = False) -> None:
        self.path, self.id = home() / "trials.sqlite3", digest(sorted(keys))
        self._keys, self._fresh = keys, fresh
        self._round: int | None = None  # a new one is numbered in begin(), so an estimate changes nothing

    @contextmanager
    def _open(self) -> Iterator[sqlite3.Connection]:
        try:
            with _writing, open_store(self.path, *VERSIONS) as db:
                yield db
        except (ValidationError, KeyError, TypeError) as error:
            raise store_error(self.path, error) from error

    def _samples(self, db: sqlite3.Connection) -> dict[str, sqlite3.Row]:
        last = db.execute(
            "SELECT * FROM rounds WHERE experiment = ? ORDER BY round DESC", (self.id,)
        ).fetchone()
        self._round = last["round"] if last and not last["finished"] else None
        if self._fresh and self._round is None:
            return {}
        # In each round, use the trial's own newest sample. Otherwise use the oldest under another arm's name.
        query = (
            "SELECT * FROM samples WHERE (key = :key OR shared = :shared) AND round >= :round"
            " AND json_extract(result, '$.status') != 'missing'"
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

    def saved(self) -> dict[str, Result]:
        """Each trial's sample, by its key."""

        def result(row: sqlite3.Row) -> Result:
            apart = {"round": row["round"], "date": row["date"], "replies": json.loads(row["replies"])}
            return _RESULT.validate_python(json.loads(row["result"]) | apart)

        with self._open() as db:
            return {key: result(row) for key, row in self._samples(db).items()}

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

    def save(self, trial: Trial, result: Result) -> None:
        """Returns once the trial is on disk."""
        own = {
            name: value for name, value in vars(result).items() if name not in ("round", "date", "replies")
        }
        own |= {"unit": trial.unit, "variant": trial.arm, "repeat": trial.repeat}
        # Only text is kept as it is. Any other outcome is worked out again from the replies.
        own["outcome"] = result.outcome if isinstance(result.outcome, str) else None
        texts = json.dumps(own), json.dumps(result.replies)
        row = (trial.key, result.round, _now(), trial.info.name, trial.info.model, *texts, trial.shared_key)
        with self._open() as db:
            db.execute("INSERT INTO samples VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?)", row)

    def finish(self) -> None:
        if self._round:
            with self._open() as db:
                db.execute("UPDATE rounds SET finished = 1 WHERE experiment = ?", (self.id,))

    def take_lock(self) -> sqlite3.Connection | None:
        """What to close when the run is over, or None while another run has this experiment. A kill frees it."""
        path = self.path.parent / "running" / self.id[:20]
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            lock = sqlite3.connect(path, timeout=0.1, check_same_thread=False)
            try:
                lock.execute("BEGIN IMMEDIATE")
            except sqlite3.Error:
                lock.close()
                raise
        except (OSError, sqlite3.Error) as error:
            if getattr(error, "sqlite_errorcode", 0) == sqlite3.SQLITE_BUSY:
                return None
            raise store_error(path, error) from error
        return lock

    def experiments(self) -> list[Json]:
        """Every saved experiment, the latest first: `id`, `date`, `design`, and `done` of `total` trials."""
        if not self.path.exists():
            return []
        found = []
        with self._open() as db:
            for row in db.execute("SELECT * FROM experiments ORDER BY rowid DESC").fetchall():
                keys = json.loads(row["keys"])
                counts = {"done": len(TrialStore(keys)._samples(db)), "total": len(keys)}
                found.append(
                    {"id": row["id"], "date": row["date"], "design": json.loads(row["design"])} | counts
                )
        return found
