"""What a worker is given, and what it may return. Code searches, the model chooses, and code writes."""

import sqlite3
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, ValidationInfo, field_validator

from .model import Model
from .search import SHORTLIST, Row, Search, indexed_terms, terms_of

CHOOSER = (
    "A user wants a row of a numbered list. Give the number of each row that they could mean. "
    "Give no number if what they want is not in the list."
)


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
    numbers: list[int]

    @field_validator("numbers")
    @classmethod
    def in_the_list(cls, numbers: list[int], info: ValidationInfo) -> list[int]:
        if info.context and not all(1 <= number <= info.context["count"] for number in numbers):
            raise ValueError(f"The rows are numbered 1 to {info.context['count']}")
        return sorted(set(numbers))


def numbered(rows: list[Row]) -> str:
    return "\n".join(f"{number}. {row.label[:200]}" for number, row in enumerate(rows, 1))


@dataclass
class Context:
    db: sqlite3.Connection
    user: str  # from the login, and never from a model
    model: Model
    korean: bool = False
    chosen: dict[tuple[Search, str], Row] = field(default_factory=dict)  # for the message in hand
    last: str = ""  # the label of the row that was last spoken of
    choices: list[dict[str, Any]] = field(default_factory=list)  # for the log

    def say(self, english: str, korean: str) -> str:
        return korean if self.korean else english

    def choose(self, search: Search, words: str | None) -> Any:
        """The key of the row that the words mean. With none or several, the worker stops and the desk says so."""
        key = search, words or ""
        if key not in self.chosen:
            rows = self._named(search, words) if words and terms_of(words) else self._unnamed(search)
            if len(rows) > 1:
                raise Several(key, rows)
            if not rows:
                raise NotFound(words or "")
            self.chosen[key] = rows[0]
        elif self.chosen[key] not in search.rows(self.db, self.user):  # it went while the user was thinking
            raise NotFound(self.chosen[key].label)
        self.last = self.chosen[key].label
        return self.chosen[key].key

    def pick(self, rows: list[Row], words: str) -> list[Row]:
        choice = self.model.ask(Choice, CHOOSER, f"{numbered(rows)}\nWanted: {words}", count=len(rows))
        picked = [rows[number - 1] for number in choice.numbers]
        self.choices.append(
            {"words": words, "offered": [r.key for r in rows], "picked": [r.key for r in picked]}
        )
        return picked

    def _named(self, search: Search, words: str) -> list[Row]:
        rows = search.shortlist(self.db, self.user, words)
        picked = self.pick(rows, words) if rows else []
        if len(picked) != 1:
            return picked
        # A model that picks one of two rows which the words fit equally well has guessed.
        shared = set(terms_of(words)) & set(indexed_terms(picked[0].label))
        return [row for row in rows if row in picked or (shared and shared <= set(indexed_terms(row.label)))]

    def _unnamed(self, search: Search) -> list[Row]:
        """For "it" or "mine": the row last spoken of, or else all of the rows if they are few."""
        rows = search.rows(self.db, self.user)
        return [row for row in rows if row.label == self.last] or (rows if len(rows) <= SHORTLIST else [])
