"""The tickets: one for each customer and inquiry, with a line of its note for each request.

A request is one customer, one action and one order. Its line starts with the last two: 취소 H1037.
"""

import hashlib
import re
import sqlite3
from collections.abc import Iterable
from contextlib import AbstractContextManager
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from ..base.paths import open_store

TICKETS_FILE = "tickets.sqlite3"
# What staff take, by its name in their note.
ACTION_NAMES = {
    "cancel": "취소",
    "return": "반품",
    "exchange": "교환",
    "address": "배송지변경",
    "defect": "불량",
    "lost": "배송확인",
    "late_refund": "환불확인",
    "human": "상담원",
}
_ACTIONS = {name: action for action, name in ACTION_NAMES.items()}
_REQUEST = re.compile(rf"(?m)^(?:(상담원)$|({'|'.join(_ACTIONS)}) (H\d+))")
_TABLE = """CREATE TABLE tickets (
    ticket_id TEXT NOT NULL, customer_id TEXT NOT NULL, inquiry TEXT NOT NULL, note TEXT NOT NULL,
    filed_at TEXT NOT NULL, PRIMARY KEY (customer_id, inquiry))"""


def tickets_of(path: Path, customer: str) -> list[dict[str, Any]]:
    if not path.exists():  # an inquiry that files nothing must not need a folder to write in
        return []
    with _store(path) as db:
        return _read(db, customer)


def requests_in(tickets: Iterable[dict[str, Any]]) -> dict[tuple[str, str], str]:
    """The id of the first ticket that holds each request, by action and order."""
    found: dict[tuple[str, str], str] = {}
    for ticket in tickets:
        for request in _requests(ticket["note"]):
            found.setdefault(request, ticket["ticket_id"])
    return found


def file_ticket(path: Path, customer: str, inquiry: str, note: str) -> str:
    with _store(path) as db:
        return _write(db, customer, inquiry, note)


def file_request(path: Path, customer: str, inquiry: str, note: str) -> tuple[str, bool]:
    """Look and write in one transaction, so that two kernels cannot both find the request missing."""
    (request,) = _requests(note)
    with _store(path) as db:
        if ticket := requests_in(_read(db, customer)).get(request):
            return ticket, False
        return _write(db, customer, inquiry, note), True


def _requests(note: str) -> list[tuple[str, str]]:
    return [(_ACTIONS[staff or name], order) for staff, name, order in _REQUEST.findall(note)]


def _store(path: Path) -> AbstractContextManager[sqlite3.Connection]:
    return open_store(path, _TABLE)


def _read(db: sqlite3.Connection, customer: str) -> list[dict[str, Any]]:
    sql = "SELECT ticket_id, inquiry, note FROM tickets WHERE customer_id = ? ORDER BY rowid"
    return [dict(row) for row in db.execute(sql, (customer,))]


def _write(db: sqlite3.Connection, customer: str, inquiry: str, note: str) -> str:
    inquiry = " ".join(inquiry.split())
    # A hash and not a counter, so that the id is the same on every laptop and a recorded run replays.
    ticket = "T-" + hashlib.sha256(f"{customer}\n{inquiry}".encode()).hexdigest()[:8].upper()
    now = datetime.now(UTC).isoformat(timespec="seconds")
    db.execute("INSERT OR IGNORE INTO tickets VALUES (?, ?, ?, ?, ?)", (ticket, customer, inquiry, note, now))
    which = "WHERE customer_id = ? AND inquiry = ?"
    kept = db.execute(f"SELECT note FROM tickets {which}", (customer, inquiry)).fetchone()[0]
    if added := [line for line in note.splitlines() if line not in kept.splitlines()]:
        whole = "\n".join([kept, *added] if kept else added)
        db.execute(f"UPDATE tickets SET note = ? {which}", (whole, customer, inquiry))
    return ticket
