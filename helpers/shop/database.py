"""The shop's tables: SQLite, built in memory from the files in data/shop and read-only from then on."""

import csv
import sqlite3
import threading
from functools import cache
from pathlib import Path
from typing import Any

from ..base.errors import SetupError
from ..base.messages import say
from ..base.paths import DATA

Row = dict[str, Any]

_TABLES = {
    "customers": "customer_id TEXT PRIMARY KEY, name TEXT NOT NULL",
    "products": "product_id TEXT PRIMARY KEY, name TEXT NOT NULL, price INTEGER NOT NULL, keywords TEXT NOT NULL",
    "stock": "product_id TEXT REFERENCES products, color TEXT, size TEXT, quantity INTEGER NOT NULL, restock_on TEXT",
    "orders": "order_id TEXT PRIMARY KEY, customer_id TEXT REFERENCES customers, product_id TEXT REFERENCES products,"
    " color TEXT, size TEXT, quantity INTEGER NOT NULL, status TEXT NOT NULL, ordered_on TEXT NOT NULL,"
    " shipped_on TEXT, due_on TEXT, delivered_on TEXT, returned_on TEXT, refunded_on TEXT",
    "rules": "passage_id TEXT PRIMARY KEY, name TEXT NOT NULL UNIQUE, meaning TEXT NOT NULL",
}
_lock = threading.Lock()


def query(sql: str, *values: object) -> list[Row]:
    with _lock:
        return [dict(row) for row in build(DATA / "shop").execute(sql, values)]


@cache
def build(folder: Path) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:", check_same_thread=False)
    db.row_factory = sqlite3.Row
    db.execute("PRAGMA foreign_keys = ON")
    path = folder
    try:
        for table, columns in _TABLES.items():
            path = folder / f"{table}.csv"
            db.execute(f"CREATE TABLE {table} ({columns})")
            names = [column.split()[0] for column in columns.split(",")]
            with path.open(encoding="utf-8-sig", newline="") as file:
                rows = [[row[name] or None for name in names] for row in csv.DictReader(file)]
            db.executemany(f"INSERT INTO {table} VALUES ({', '.join('?' * len(names))})", rows)
        db.execute("CREATE TABLE policies (passage_id TEXT, page TEXT, title TEXT, keywords TEXT, text TEXT)")
        for path in sorted((folder / "policies").glob("*.md")):
            heading, keywords, *passages = path.read_text(encoding="utf-8-sig").strip().split("\n\n")
            title = heading.removeprefix("# ").removesuffix(" 안내")
            for number, text in enumerate(passages, 1):
                row = (f"{path.stem}-{number}", path.stem, title, keywords.removeprefix("keywords:"), text)
                db.execute("INSERT INTO policies VALUES (?, ?, ?, ?, ?)", row)
    except (OSError, ValueError, KeyError, sqlite3.DatabaseError) as error:
        raise SetupError(
            say("shop.bad_data", path=path, detail=f"{type(error).__name__}: {error}"[:200])
        ) from None
    db.commit()
    db.execute("PRAGMA query_only = ON")
    return db
