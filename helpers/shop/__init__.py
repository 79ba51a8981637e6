"""하루마켓, the fictional shop: its rules, its data and its tickets. The book has its own; these are the course's.

The data is SQLite, built in memory from data/shop and read-only from then on. Only tickets can be written.
"""

import calendar
import csv
import sqlite3
import threading
import tomllib
from datetime import date, timedelta
from functools import cache
from pathlib import Path
from typing import Any

from ..base.errors import InputError, SetupError
from ..base.messages import say
from ..base.paths import DATA, home
from ..base.paths import open_store as open_store
from . import tickets
from .mentions import product_words, resemblance
from .tickets import TICKETS_FILE as TICKETS_FILE

TODAY = date(2026, 4, 15)  # fixed, so that the lessons do not age; no public holiday falls near it
WITHDRAWAL_DAYS = 7
DEFECT_MONTHS = 3
DEFECT_DISCOVERY_DAYS = 30
REFUND_BUSINESS_DAYS = 3
RETURN_SHIPPING = 3000
EXCHANGE_SHIPPING = 6000


def withdrawal_deadline(delivered: date) -> date:
    return delivered + timedelta(days=WITHDRAWAL_DAYS)


def defect_deadline(delivered: date) -> date:
    year, month = divmod(delivered.year * 12 + delivered.month - 1 + DEFECT_MONTHS, 12)
    return date(year, month + 1, min(delivered.day, calendar.monthrange(year, month + 1)[1]))


def refund_deadline(returned: date) -> date:
    day, left = returned, REFUND_BUSINESS_DAYS
    while left:
        day += timedelta(days=1)
        left -= day.weekday() < 5
    return day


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
        return [dict(row) for row in build_database(DATA / "shop").execute(sql, values)]


@cache
def build_database(folder: Path) -> sqlite3.Connection:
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
        db.execute("CREATE TABLE policies (passage_id TEXT, title TEXT, keywords TEXT, text TEXT)")
        for path in sorted((folder / "policies").glob("*.md")):
            heading, keywords, *passages = path.read_text(encoding="utf-8-sig").strip().split("\n\n")
            title = heading.removeprefix("# ").removesuffix(" 안내")
            for number, text in enumerate(passages, 1):
                row = (f"{path.stem}-{number}", title, keywords.removeprefix("keywords:"), text)
                db.execute("INSERT INTO policies VALUES (?, ?, ?, ?)", row)
    except (OSError, ValueError, KeyError, sqlite3.DatabaseError) as error:
        raise SetupError(
            say("shop.bad_data", path=path, detail=f"{type(error).__name__}: {error}"[:200])
        ) from None
    db.commit()
    db.execute("PRAGMA query_only = ON")
    return db


@cache
def _table() -> dict[str, str]:
    return tomllib.loads((DATA / "shop" / "english.toml").read_text(encoding="utf-8"))


def english(key: str, otherwise: str = "") -> str:
    """By a name, or a passage's id. What a learner added to the shop stays as they wrote it."""
    return _table().get(key, otherwise or key)


class Shop:
    """The shop's data, as lists of dicts. `today` is fixed at 2026-04-15.

    `folder` is where its tickets are kept, if not with the learner's own.
    """

    today = TODAY

    def __init__(self, folder: Path | None = None) -> None:
        self.folder = folder

    @property
    def _tickets_file(self) -> Path:
        return (self.folder or home()) / TICKETS_FILE

    def customers(self) -> list[Row]:
        return query("SELECT customer_id, name FROM customers")

    def customer(self, customer: str) -> Row:
        known = {row["customer_id"]: row for row in self.customers()}
        if not isinstance(customer, str) or customer not in known:
            raise InputError(say("shop.unknown_customer", customer=customer, names=", ".join(known)))
        return known[customer]

    def orders(self, customer: str) -> list[Row]:
        """This customer's orders, newest first. It is the only way to read an order."""
        return query(
            "SELECT order_id, product_id, name AS product, color, size, quantity, price * quantity AS amount, status,"
            " ordered_on, shipped_on, due_on, delivered_on, returned_on, refunded_on"
            " FROM orders JOIN products USING (product_id) WHERE customer_id = ? ORDER BY order_id DESC",
            self.customer(customer)["customer_id"],
        )

    def catalogue(self) -> list[Row]:
        """Every product, with its price and the words that people use for it."""
        return query("SELECT * FROM products")

    def products(self, text: str) -> dict[str, list[Row]]:
        """Each word in the text that names products, with the products it may mean."""
        by_word: dict[str, list[Row]] = {}
        makes: set[str] = set()
        for product in self.catalogue():
            for word in product.pop("keywords").split("|"):
                by_word.setdefault(word, []).append(product)
            makes |= set(product["name"].split())
        named = {typed: by_word[word] for typed, word in product_words(text, by_word, makes).items()}
        exact = [rows[0] for rows in named.values() if len(rows) == 1]
        # Beside 운동화, the word 신발 means the same pair and not every shoe.
        return {
            word: rows for word, rows in named.items() if len(rows) == 1 or not any(p in rows for p in exact)
        }

    def similar_products(self, text: str) -> list[Row]:
        """Up to three products with a name like a word of the text, the nearest first."""
        near = [(max(resemblance(text, w) for w in p["keywords"].split("|")), p) for p in self.catalogue()]
        return [product for share, product in sorted(near, key=lambda pair: -pair[0])[:3] if share >= 0.75]

    def stock(self, product_id: str) -> list[Row]:
        return query("SELECT color, size, quantity, restock_on FROM stock WHERE product_id = ?", product_id)

    def search_stock(self, text: str) -> dict[str, int]:
        """How many are left of each product that the text names, by "product colour size"."""
        return {
            f"{product['name']} {row['color']} {row['size']}": row["quantity"]
            for products in self.products(text).values()
            for product in products
            for row in self.stock(product["product_id"])
        }

    def rules(self) -> list[Row]:
        """Every policy passage, with a name for it. One that rules.csv does not list is named by its id."""
        return query(
            "SELECT passage_id, title, keywords, text, coalesce(name, passage_id) AS name,"
            " coalesce(meaning, text) AS meaning"
            " FROM policies LEFT JOIN rules USING (passage_id) ORDER BY rules.rowid"
        )

    def file_ticket(self, customer: str, inquiry: str, note: str) -> str:
        """File a ticket and return its id. The same customer and inquiry have one ticket, which keeps every note."""
        self.customer(customer)
        return tickets.file_ticket(self._tickets_file, customer, inquiry, note)

    def file_request(self, customer: str, inquiry: str, note: str) -> tuple[str, bool]:
        """File one request, unless a ticket holds it already. Returns the ticket's id, and whether it is new."""
        self.customer(customer)
        return tickets.file_request(self._tickets_file, customer, inquiry, note)

    def requests(self, customer: str) -> dict[tuple[str, str], str]:
        """The id of the ticket for each action and order that is on file."""
        return tickets.requests_in(self.tickets(customer))

    def tickets(self, customer: str) -> list[Row]:
        self.customer(customer)
        return tickets.tickets_of(self._tickets_file, customer)
