"""A learner's stored work: one versioned SQLite file for each kind, under HARU_HOME."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from .errors import SetupError
from .messages import say


@contextmanager
def open_store(path: Path, version: int, table: str) -> Iterator[sqlite3.Connection]:
    """One transaction on the file, safe beside other threads and kernels. `table` creates a new file's table."""
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as db, db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN IMMEDIATE")
            found = db.execute("PRAGMA user_version").fetchone()[0]
            if found > version:
                raise SetupError(say("core.store_newer", path=path, found=found, known=version))
            if found == 0:
                db.execute(table)
                db.execute(f"PRAGMA user_version = {version:d}")
            yield db
    except (OSError, sqlite3.DatabaseError) as error:
        raise SetupError(say("core.store_unusable", path=path, detail=error)) from error
