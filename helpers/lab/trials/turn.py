"""One run of an experiment at a time, whichever thread or kernel starts it.

The lock is an open SQLite transaction, so the system lets go of it when a kernel is killed.
"""

import sqlite3
import threading
from pathlib import Path

from ...base.store import store_error


class Turn:
    def __init__(self, folder: Path, experiment: str) -> None:
        self._path = folder / "running" / experiment[:20]
        self._plea = self._path.with_suffix(".stop")
        self._holders, self._lock = 0, threading.Lock()

    def take(self) -> bool:
        """False while another run has the turn."""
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
        self._plea.unlink(missing_ok=True)
        self._holders = 1
        return True

    def hold(self) -> None:
        """For a trial under way. The turn outlasts an interrupted run until its last reply is saved."""
        with self._lock:
            self._holders += 1

    def release(self) -> None:
        with self._lock:
            self._holders -= 1
            if not self._holders:
                self._db.close()

    def ask_to_stop(self) -> None:
        self._plea.touch()

    @property
    def asked_to_stop(self) -> bool:
        return self._plea.exists()
