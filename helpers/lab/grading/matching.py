"""Whether a reply's value is the expected one. Both have been read by the field's type."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from pydantic import RootModel

from ...base.checks import value_of
from ..variants.outline import LISTS, Steps, value_at
from .spellings import comparable


@dataclass(frozen=True)
class Choice:
    """A value of an enum or a Literal. Only that very value is right."""

    value: Any


class Fields(dict[Steps, Any]):
    """The fields of an object that the expected value names. Its others are not scored."""


class InOrder(list[Any]):
    """A tuple's items."""


def number_of(value: Any) -> Decimal | None:
    if isinstance(value, float):  # to the 15 digits that a spreadsheet keeps
        return Decimal(f"{value:.15g}") if math.isfinite(value) else None
    return Decimal(value) if isinstance(value, int | Decimal) and not isinstance(value, bool) else None


def bare(value: Any) -> Any:
    if isinstance(value, RootModel):
        return bare(value.root)
    return value.value if isinstance(value, Choice) else value_of(value)


def is_empty(value: Any) -> bool:
    return (
        value is None
        or (isinstance(value, str) and not value.strip())
        or (isinstance(value, LISTS) and not value)
    )


def same(expected: Any, got: Any) -> bool:
    got = bare(got)
    if isinstance(expected, Choice):
        return bool(expected.value == got) and isinstance(expected.value, bool) == isinstance(got, bool)
    if is_empty(expected):
        return is_empty(got)
    if isinstance(expected, Fields):
        return got is not None and all(same(value, value_at(got, steps)) for steps, value in expected.items())
    if isinstance(expected, dict):
        return (
            isinstance(got, dict)
            and expected.keys() == got.keys()
            and all(same(expected[k], got[k]) for k in got)
        )
    if isinstance(expected, list):
        if not isinstance(got, LISTS) or len(expected) != len(got):
            return False
        return all(map(same, expected, got)) if isinstance(expected, InOrder) else _paired(expected, [*got])
    if isinstance(expected, bool):
        return expected is got
    if (number := number_of(expected)) is not None:
        return number == number_of(got) or (not isinstance(got, bool) and expected == got)
    if isinstance(expected, str):
        return isinstance(got, str) and comparable(expected) == comparable(got)
    return _same_moment(expected, got) if isinstance(expected, date | time) else bool(expected == got)


def _same_moment(expected: date | time, got: Any) -> bool:
    if isinstance(got, str):  # the field may be a date or a text
        return got == expected.isoformat()
    if isinstance(got, datetime | time) and getattr(expected, "tzinfo", None) is None:
        got = got.replace(tzinfo=None)  # the file names no zone, so only the clock is compared
    if isinstance(got, datetime) and type(expected) is date:
        expected = datetime.combine(expected, time())
    return bool(expected == got)


def _paired(expected: Sequence[Any], got: Sequence[Any]) -> bool:
    """Whether each can have a partner of its own, in any order. One that fits two may have to give way."""
    fits = [[at for at, item in enumerate(got) if same(one, item)] for one in expected]
    partners: dict[int, int] = {}

    def place(one: int, tried: set[int]) -> bool:
        for at in sorted(fits[one], key=partners.__contains__):
            if at not in tried:
                tried.add(at)
                if at not in partners or place(partners[at], tried):
                    partners[at] = one
                    return True
        return False

    return all(place(one, set()) for one in range(len(expected)))
