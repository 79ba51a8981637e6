"""Code's words, in the customer's language. The sentences are in messages/facts.toml."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date
from functools import wraps
from typing import Any

from ...base.messages import say
from ...shop.database import Row
from ...shop.english import english
from ...shop.rules import TODAY
from ..steps import Context, Fact
from ..wording.figures import MONTHS


@dataclass(frozen=True)
class Words:
    language: str

    def __call__(self, key: str, **values: Any) -> str:
        spelt = {name: self._day(v) if isinstance(v, date) else v for name, v in values.items()}
        return say(f"facts.{key}", in_language=self.language, **spelt)

    def name(self, *parts: str) -> str:
        """A product, or a colour and a size. FREE is the size of what has none."""
        return " ".join(english(part) if self.language == "en" else part for part in parts if part != "FREE")

    def _day(self, day: date) -> str:
        if self.language == "en":
            return f"{MONTHS[day.month - 1]} {day.day}" + f", {day.year}" * (day.year != TODAY.year)
        return f"{day.year}년 " * (day.year != TODAY.year) + f"{day.month}월 {day.day}일"


def in_their_language(
    find: Callable[[Any, Context, Words], list[Fact]],
) -> Callable[[Any, Context], list[Fact]]:
    """Korean facts also get a gloss, for a learner who reads no Korean."""

    @wraps(find)
    def facts(task: Any, ctx: Context) -> list[Fact]:
        found = find(task, ctx, Words(ctx.language))
        if ctx.language == "en":
            return found
        return [
            replace(fact, gloss=twin.words)
            for fact, twin in zip(found, find(task, ctx, Words("en")), strict=True)
        ]

    return facts


def named_products(task: Any, ctx: Context) -> dict[str, list[Row]]:
    """An inquiry may be about several products, and the instruction says which is this task's."""
    asked, told = ctx.shop.products(ctx.question), ctx.shop.products(task.instruction)
    meant = {word: rows for word, rows in asked.items() if any(p in rows for ps in told.values() for p in ps)}
    return meant or asked or told
