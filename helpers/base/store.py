"""A learner's stored work: one versioned SQLite file for each kind, under HARU_HOME."""

import errno
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from json import JSONDecodeError
from pathlib import Path

from .errors import SetupError
from .messages import say


@contextmanager
def open_store(path: Path, *steps: str) -> Iterator[sqlite3.Connection]:
    """One transaction on the file, safe beside other threads and kernels. Step N is the SQL that makes version N."""
    version = len(steps)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as db, db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN IMMEDIATE")
            found = db.execute("PRAGMA user_version").fetchone()[0]
            if found > version:
                raise SetupError(say("core.store_newer", path=path, found=found, known=version))
            if found < version:
                for statement in ";".join(steps[found:]).split(";"):
                    db.execute(statement)
                db.execute(f"PRAGMA user_version = {version:d}")
            yield db
    except (OSError, sqlite3.DatabaseError, JSONDecodeError) as error:
        raise store_error(path, error) from error


def store_error(path: Path, error: Exception) -> SetupError:
    # SQLite reports some failed writes to a full disk as an I/O error.
    full = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    full = full or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return SetupError(say("core.store_full" if full else "core.store_unusable", path=path, detail=error))
