"""Finding the few rows that some words could mean, with SQLite's full-text search."""

import re
import sqlite3
import threading
import unicodedata
from typing import Any, NamedTuple

SHORTLIST = 5
# Korean joins words and particles, and Chinese and Japanese have no spaces, so these go by pairs of letters.
JOINED = "가-힣ぁ-ヿ一-鿿"


class Row(NamedTuple):
    key: Any
    label: str


def words_of(text: str) -> list[str]:
    """Letters and digits alone, so nothing that a user types can be search syntax."""
    return re.findall(rf"[{JOINED}]+|[^\W_{JOINED}]+", unicodedata.normalize("NFKC", text).casefold())


def pairs_of(word: str) -> list[str]:
    return [word[at : at + 2] for at in range(max(1, len(word) - 1))]


def terms_of(text: str) -> list[str]:
    terms = []
    for word in words_of(text):
        terms += pairs_of(word) if re.match(f"[{JOINED}]", word) else [word]
    return terms


def indexed_terms(label: str) -> list[str]:
    """With the pairs across a space, so that 달빛정원 finds 달빛 정원, and first letters, so that 흙 finds 흙과 별."""
    words = words_of(label)
    across = re.findall(rf"(?=([{JOINED}]{{2}}))", "".join(words))
    return terms_of(label) + across + re.findall(rf"\b[{JOINED}]", " ".join(words))


def _share_half(terms: list[str], stems: list[str], label: str) -> bool:
    shared = {*terms, *stems} & set(indexed_terms(label))
    return 2 * len(shared) >= min(len(set(terms)), len(set(terms_of(label))))


class Search:
    """The rows of a query whose two columns are a key and a label. The query may use `:user`.

    The label is what is searched, what the model chooses from, and what the user is shown.
    The index is in memory and follows the database, to which it adds nothing.
    """

    def __init__(self, sql: str) -> None:
        self.sql = sql
        self._rows: list[Row] = []
        self._found: list[Any] = []
        self._read_at: object = None
        self._lock = threading.RLock()  # users take turns, so that none is shown another's rows
        self._index = sqlite3.connect(":memory:", check_same_thread=False)
        self._index.execute("CREATE VIRTUAL TABLE rows USING fts5(terms, content='', tokenize='porter')")

    def rows(self, db: sqlite3.Connection, user: str | int) -> list[Row]:
        with self._lock:
            now = db, user, db.total_changes, db.execute("PRAGMA data_version").fetchone()[0]
            if now != self._read_at:
                cursor = db.execute(self.sql, {"user": user})
                if len(cursor.description) != 2:
                    raise ValueError(f"A Search selects two columns, a key and a label: {self.sql}")
                cursor.row_factory = None
                if (found := cursor.fetchall()) != self._found:
                    self._build([Row(key, str(label or key)) for key, label in found])
                self._found, self._read_at = found, now
            return self._rows

    def shortlist(self, db: sqlite3.Connection, user: str | int, words: str) -> list[Row]:
        """The best rows that have all of the words. If there are none, the best that have about half."""
        terms = terms_of(words)[:20]
        stems = re.findall(rf"\b([{JOINED}])[{JOINED}]\b", words)[:20]  # 흙을 may be 흙 and a particle
        with self._lock:
            rows = self.rows(db, user)
            if whole := self._match(" AND ", terms):
                return [rows[at] for at in whole]
            near = [rows[at] for at in self._match(" OR ", terms + stems)]
        # One word in common is no likeness, and a model that is shown such a row tends to take it.
        return [row for row in near if _share_half(terms, stems, row.label)]

    def _match(self, joiner: str, terms: list[str]) -> list[int]:
        query = joiner.join(f'"{term}"' for term in dict.fromkeys(terms)) or '""'
        sql = "SELECT rowid FROM rows(?) ORDER BY bm25(rows), rowid LIMIT ?"
        return [at for (at,) in self._index.execute(sql, [query, SHORTLIST])]

    def _build(self, rows: list[Row]) -> None:
        texts = (" ".join(dict.fromkeys(indexed_terms(row.label))) for row in rows)
        with self._index:
            self._index.execute("INSERT INTO rows(rows) VALUES ('delete-all')")
            self._index.executemany("INSERT INTO rows(rowid, terms) VALUES (?, ?)", enumerate(texts))
        self._rows = rows
