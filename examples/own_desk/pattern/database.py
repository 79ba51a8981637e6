"""One user's connection. SQLite itself refuses a write before the yes, and a write to another user's row."""

import re
import sqlite3
from collections.abc import Callable, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path

GUARD = """CREATE TEMP TRIGGER "{table} {event} {row}" BEFORE {event} ON main."{table}"
WHEN CAST({row}."{column}" AS TEXT) IS NOT logged_in_user()
BEGIN SELECT RAISE(ABORT, 'this row of {table} belongs to another user'); END"""


def open_database(
    path: Path, create: Callable[[sqlite3.Connection], None], owners: Mapping[str, str], user: str
) -> sqlite3.Connection:
    db = sqlite3.connect(path, isolation_level=None, check_same_thread=False)
    if not db.execute("SELECT 1 FROM sqlite_master").fetchone():
        with closing(sqlite3.connect(":memory:")) as new:  # so that a failure leaves no half of a database
            create(new)
            new.commit()
            if not new.execute("SELECT 1 FROM sqlite_master").fetchone():
                raise ValueError(f"DATABASE is {path}, which is missing or empty, and create made no tables.")
            new.backup(db)
    db.row_factory = sqlite3.Row
    db.create_function("logged_in_user", 0, lambda: user)
    for table, column in owners.items():
        if not db.execute("SELECT 1 FROM pragma_table_info(?) WHERE name = ?", [table, column]).fetchone():
            raise ValueError(f"OWNERS names {table}.{column}, which the database does not have.")
        for event, row in (("INSERT", "NEW"), ("UPDATE", "OLD"), ("UPDATE", "NEW"), ("DELETE", "OLD")):
            db.execute(GUARD.format(table=table, column=column, event=event, row=row))
    db.execute("PRAGMA foreign_keys = ON")
    db.execute("PRAGMA query_only = ON")
    return db


def find_user(db: sqlite3.Connection, query: str, user: str) -> str | int:
    """The id as the database has it. In a column with no declared type, '7' is not 7."""
    if db.execute(query, {"user": user}).fetchone():
        return user
    if re.fullmatch("[0-9]{1,18}", user) and db.execute(query, {"user": int(user)}).fetchone():
        return int(user)
    raise ValueError(f"There is no user {user!r} in the database.")


@contextmanager
def transaction(db: sqlite3.Connection) -> Iterator[None]:
    """The only place where the database can be written: all of the block's changes, or none."""
    db.execute("PRAGMA query_only = OFF")
    try:
        db.execute("BEGIN IMMEDIATE")
        db.set_authorizer(_refuse_commits)
        try:
            yield
        finally:
            db.set_authorizer(None)
        db.commit()
    finally:
        db.rollback()
        db.execute("PRAGMA query_only = ON")


def _refuse_commits(operation: int, *_: object) -> int:
    """An action that committed half-way could not be undone. It fails as "not authorized"."""
    return sqlite3.SQLITE_DENY if operation == sqlite3.SQLITE_TRANSACTION else sqlite3.SQLITE_OK
