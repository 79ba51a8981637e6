"""What a worker is given, and what it may return. Code searches, the model chooses, and code writes."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationInfo, field_validator

from .model import Model
from .search import SHORTLIST, Row, Search, indexed_terms, terms_of

CHOOSER = """Give the number of the row that is wanted. Part of a name, or a slip in spelling, is enough.
If a different name is wanted, or something else, give 0. Write the JSON on one line."""


@dataclass(frozen=True)
class Action:
    """A change that waits for a yes. `question` must say all that `do` will change."""

    question: str
    do: Callable[[], object]
    done: str
    verb: str = ""  # the user may repeat it in their yes: "yes, renew it"


class NotFound(Exception):
    """No row is what the user named."""


class Several(Exception):
    """The user has to say which."""

    def __init__(self, key: tuple[Search, str], rows: list[Row]) -> None:
        self.key, self.rows = key, rows


class Choice(BaseModel):
    number: int

    @field_validator("number")
    @classmethod
    def in_the_list(cls, number: int, info: ValidationInfo) -> int:
        if info.context and not 0 <= number <= info.context["count"]:
            raise ValueError(f"Give a number from 0 to {info.context['count']}")
        return number


def numbered(rows: list[Row]) -> str:
    return "\n".join(f"{number}. {row.label[:200]}" for number, row in enumerate(rows, 1))


def _fitting(row: Row, words: str) -> set[str]:
    return set(terms_of(words)) & set(indexed_terms(row.label))


def _best_fit(picked: Row, rows: list[Row], words: str) -> Row:
    """A model may stop at the first row that fits in part: Ravi Marsh, for "the one by Ravi Abara"."""
    fitting = _fitting(picked, words)
    better = [row for row in rows if fitting and fitting < _fitting(row, words)]
    return better[0] if len(better) == 1 else picked


@dataclass
class Context:
    db: sqlite3.Connection
    user: str | int  # from the login, and never from a model
    model: Model
    message: str = ""
    korean: bool = False
    found: dict[tuple[Search, str], list[Row]] = field(default_factory=dict)  # for the message in hand
    last: str = ""  # the label of the row that was last spoken of
    choices: list[dict[str, Any]] = field(default_factory=list)  # for the log

    def say(self, english: str, korean: str) -> str:
        return korean if self.korean else english

    def choose(self, search: Search, words: str | None) -> Any:
        """The key of the row that the words mean. With none or several, the worker stops and the desk says so."""
        key = search, words or ""
        if key not in self.found:
            named = words and terms_of(words)
            self.found[key] = self._named(search, key[1]) if named else self._unnamed(search)
        rows, self.last = self.found[key], ""
        if len(rows) > 1:
            raise Several(key, rows)
        if not rows or rows[0] not in search.rows(self.db, self.user):  # it may go while the user thinks
            raise NotFound(key[1])
        self.last = rows[0].label
        return rows[0].key

    def pick(self, rows: list[Row], words: str) -> Row | None:
        number = self.model.ask(
            Choice, CHOOSER, f"{numbered(rows)}\n0. None of these\nWanted: {words}", count=len(rows)
        ).number
        picked = _best_fit(rows[number - 1], rows, words) if number else None
        self.choices.append(
            {"words": words, "offered": [row.key for row in rows], "picked": picked and picked.key}
        )
        return picked

    def _named(self, search: Search, words: str) -> list[Row]:
        rows = search.shortlist(self.db, self.user, words)
        if not rows or not (picked := self.pick(rows, words)):
            return []
        # Among rows that the words fit equally well, the model could only guess. So they all stay.
        return [row for row in rows if _fitting(picked, words) <= _fitting(row, words)]

    def _unnamed(self, search: Search) -> list[Row]:
        """A name that the Planner missed; or for "it", the row last spoken of; or for "mine", all if they are few."""
        rows = search.rows(self.db, self.user)
        return (
            self._named(search, self.message)
            or [row for row in rows if row.label == self.last]
            or search.shortlist(self.db, self.user, self.last)  # another Search may label it in other words
            or (rows if len(rows) <= SHORTLIST else [])
        )
