"""Facts in the customer's language. Every sentence that the desk can say is in messages/facts.toml."""

from collections.abc import Iterable
from datetime import date
from typing import Any

from ...base.messages import say
from ...shop.english import english
from ...shop.rules import TODAY
from ..facts import Fact
from ..steps import Context

_MONTHS = "January February March April May June July August September October November December"


def answer(
    ctx: Context, row: str, *keys: str, about: str = "", replaces: Iterable[str] = (), **values: Any
) -> Fact:
    """A fact about one row, from the sentences with these keys. The first is its verdict."""
    verdict, *details = _sentences(keys, values, ctx.language)
    gloss = " ".join(_sentences(keys, values, "en")) if ctx.language != "en" else ""
    return Fact(row, " ".join(details), verdict=verdict, gloss=gloss, about=about, replaces=tuple(replaces))


def notice(ctx: Context, name: str, *keys: str, replaces: Iterable[str] = (), **values: Any) -> Fact:
    """A fact that comes after the answers: a receipt, a question back, or "I could not find it"."""
    fact = answer(ctx, name, *keys, replaces=replaces, **values)
    return Fact(name, fact.words, essential=True, gloss=fact.gloss, replaces=fact.replaces)


def _sentences(keys: Iterable[str], values: dict[str, Any], language: str) -> list[str]:
    spelt = {name: _spell(value, language) for name, value in values.items()}
    return [say(f"facts.{key}", in_language=language, **spelt) for key in keys]


def _spell(value: Any, language: str) -> Any:
    """A date, a name, the parts of a name (a tuple), an order (a dict), or a list of any of those."""
    match value:
        case date() if language == "en":
            return f"{_MONTHS.split()[value.month - 1]} {value.day}" + f", {value.year}" * (
                value.year != TODAY.year
            )
        case date():
            return f"{value.year}년 " * (value.year != TODAY.year) + f"{value.month}월 {value.day}일"
        case str():
            return english(value) if language == "en" else value
        case tuple():  # FREE is the size of what has none
            return " ".join(_spell(part, language) for part in value if part not in ("", "FREE"))
        case {"order_id": number, "product": product}:
            return say("facts.item", in_language=language, product=_spell(product, language), order=number)
        case {"option": option, "count": count}:
            return say("facts.count", in_language=language, option=_spell(option, language), count=count)
        case list():
            return ", ".join(_spell(item, language) for item in value)
    return value
