"""Tickets: the one thing that a worker can write."""

import hashlib
import sqlite3
from contextlib import AbstractContextManager
from datetime import UTC, datetime

from ..base.paths import home
from ..base.store import open_store
from .database import Row

FILE = "tickets.sqlite3"
_TABLE = """CREATE TABLE tickets (
    ticket_id TEXT NOT NULL, customer_id TEXT NOT NULL, inquiry TEXT NOT NULL, note TEXT NOT NULL,
    filed_at TEXT NOT NULL, PRIMARY KEY (customer_id, inquiry))"""


def _store() -> AbstractContextManager[sqlite3.Connection]:
    return open_store(home() / FILE, _TABLE)


def ticket_id_of(customer: str, inquiry: str) -> str:
    # Derived and not counted, so that it is the same on every laptop and a recorded run replays.
    return "T-" + hashlib.sha256(f"{customer}\n{' '.join(inquiry.split())}".encode()).hexdigest()[:8].upper()


def file_ticket(customer: str, inquiry: str, note: str) -> str:
    ticket_id, inquiry = ticket_id_of(customer, inquiry), " ".join(inquiry.split())
    now = datetime.now(UTC).isoformat(timespec="seconds")
    with _store() as db:
        db.execute(
            "INSERT OR IGNORE INTO tickets VALUES (?, ?, ?, ?, ?)", (ticket_id, customer, inquiry, note, now)
        )
        which = "WHERE customer_id = ? AND inquiry = ?"
        kept = db.execute(f"SELECT note FROM tickets {which}", (customer, inquiry)).fetchone()[0]
        if added := [line for line in note.splitlines() if line not in kept.splitlines()]:
            whole = "\n".join([kept, *added] if kept else added)
            db.execute(f"UPDATE tickets SET note = ? {which}", (whole, customer, inquiry))
    return ticket_id


def tickets_of(customer: str) -> list[Row]:
    with _store() as db:
        rows = db.execute(
            "SELECT ticket_id, inquiry, note FROM tickets WHERE customer_id = ? ORDER BY rowid", (customer,)
        )
        return [dict(row) for row in rows]
