"""Keeping a trial away from the learner's databases. It imports nothing of ours, since try_out.py uses it."""

import hashlib
import os
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit
from urllib.request import url2pathname

_connect = sqlite3.connect


@contextmanager
def on_copies(scratch: Path, course_home: Path | None = None) -> Iterator[None]:
    """Inside the block, whoever opens an SQLite file gets a copy that is kept in `scratch`.

    That covers a learner's own modules, which may open a database by any path. The course's own stores are spared.
    So is the notebook, when the block is on a thread: a check that runs out of time is left behind, still inside it.
    """
    notebook = None if threading.current_thread() is threading.main_thread() else threading.main_thread()

    def connect(database: Any, *args: Any, **options: Any) -> Any:
        name = os.fsdecode(database)
        if threading.current_thread() is notebook or not name or ":memory:" in name or "mode=memory" in name:
            return _connect(database, *args, **options)
        path = Path(url2pathname(urlsplit(name).path) if name.startswith("file:") else name).resolve()
        if path.parent in (course_home, scratch.resolve()):
            return _connect(database, *args, **options)
        copy = scratch / hashlib.sha256(os.fsencode(path)).hexdigest()
        if path.exists() and not copy.exists():
            with (
                closing(_connect(f"{path.as_uri()}?mode=ro", uri=True)) as old,
                closing(_connect(copy)) as new,
            ):
                old.backup(new)
        return _connect(copy, *args, **options)

    with patch("sqlite3.connect", connect), patch("sqlite3.dbapi2.connect", connect):
        yield
