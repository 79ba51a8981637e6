"""Whether an extracted value is the expected one, as a person would judge. docs/lab.md states the rule."""

import json
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import datetime
from decimal import Decimal
from typing import Any

_YES_NO = dict.fromkeys(["true", "yes", "y", "1", "o", "예", "네", "참"], True) | dict.fromkeys(
    ["false", "no", "n", "0", "x", "아니오", "아니요", "거짓"], False
)
_UNITS = re.compile(r"[\s$€£¥₩\\%]|krw|usd|eur|gbp|jpy|won|dollars?|euros?|원정?|달러|엔|개|명|건")
_KOREAN = {"억": 10**8, "만": 10**4, "천": 1000, "백": 100, "십": 10}
_TIME = r"\s?[일.]?\s?(?:\(.+\))?(?:t?\s?(\d\d?):(\d\d)[\d:.+z-]*)?"
_YEAR_FIRST = re.compile(r"(\d{4})\s?[-./년]\s?(\d\d?)\s?[-./월]\s?(\d\d?)" + _TIME)
_YEAR_LAST = re.compile(r"(\d\d?)[-./](\d\d?)[-./](\d{4})")


def plain(value: Any) -> str:
    return "" if value is None else unicodedata.normalize("NFKC", str(value)).casefold().strip()


def as_bool(value: Any) -> bool | None:
    return _YES_NO.get(plain(value))


def as_number(value: Any) -> Decimal | None:
    """₩12,000, 12000.0, 1.234,50 and 1만 2천원 are all numbers."""
    if isinstance(value, int | float) and not isinstance(value, bool):
        return Decimal(f"{value:.15g}" if isinstance(value, float) else value)
    text = _UNITS.sub("", plain(value)).replace("−", "-")
    if re.fullmatch(r"-?(\d{1,3}(\.\d{3})+,\d+|\d+,\d\d?)", text):
        text = text.replace(".", "").replace(",", ".")
    text = re.sub(r"(?<=\d),(?=\d{3}(?!\d))", "", text)
    if re.fullmatch(r"[-+]?\d*\.?\d+(e[-+]?\d{1,3})?", text):
        return Decimal(text)
    if not re.fullmatch(r"((\d+(\.\d+)?)?[억만천백십])+\d*", text):
        return None
    total = group = Decimal(0)
    for digits, unit in re.findall(r"([\d.]*)([억만천백십]|$)", text):
        if unit in ("억", "만"):
            total, group = total + ((group + Decimal(digits or 0)) or 1) * _KOREAN[unit], Decimal(0)
        else:
            group += Decimal(digits or len(unit)) * _KOREAN.get(unit, 1)
    return total + group


def unclear_numbers(column: Sequence[Any]) -> list[Any]:
    """1.200 may be twelve hundred, in a column that has a decimal comma."""
    commas = any(re.search(r",\d\d?(?!\d)", plain(cell)) for cell in column)
    return [cell for cell in column if commas and re.fullmatch(r"\D*\d{1,3}\.\d{3}\D*", plain(cell))]


def as_date(value: Any) -> datetime | None:
    """With the year first, or the month in words. `in_one_order` deals with 03/05/2026."""
    text = plain(value)
    if found := _YEAR_FIRST.fullmatch(text) or re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", text):
        with suppress(ValueError):
            numbers: Any = [int(part) for part in found.groups() if part]
            return datetime(*numbers)
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)|\bof\b|[,.-]", " ", text).split())
    for layout in ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y") if re.search(r"\d{4}$", words) else ():
        with suppress(ValueError):
            return datetime.strptime(words, layout)
    return None


def in_one_order(column: Iterable[Any]) -> dict[str, str | None]:
    """A column's dates that have the year last, as year-month-day. None where the column leaves the order open."""
    dates = {cell: found.groups() for cell in column if (found := _YEAR_LAST.fullmatch(plain(cell)))}
    day_first, month_first = (any(int(parts[at]) > 12 for parts in dates.values()) for at in (0, 1))
    return {
        cell: None
        if day_first == month_first and a != b
        else f"{year}-{b}-{a}"
        if day_first
        else f"{year}-{a}-{b}"
        for cell, (a, b, year) in dates.items()
    }


def as_list(value: Any) -> list[Any]:
    if not isinstance(value, str):
        return value if isinstance(value, list) else [] if value is None else [value]
    with suppress(ValueError):
        if isinstance(read := json.loads(value), list):
            return read
    between = r"[|;\n]" if re.search(r"[|;\n]", value) else r",(?!\d{3}(?!\d))"
    return [part for piece in re.split(between, value) if (part := piece.strip(" []'\""))]


def same(expected: Any, got: Any) -> bool:
    """`got` is in JSON's types."""
    if isinstance(got, list):
        left = [item for item in got if item is not None]
        for wanted in as_list(expected):
            if (at := next((n for n, item in enumerate(left) if same(wanted, item)), None)) is None:
                return False
            del left[at]
        return not left
    if isinstance(expected, dict):
        return isinstance(got, dict) and all(same(value, got.get(name)) for name, value in expected.items())
    if isinstance(got, bool):
        return bool(as_bool(expected)) == got
    if isinstance(got, int | float):
        return as_number(expected) == as_number(got)
    if squeezed(expected) == squeezed(got):
        return True
    if (wanted := as_date(expected)) and (came := as_date(in_one_order([plain(got)]).get(plain(got)) or got)):
        timed = all(moment.hour or moment.minute for moment in (wanted, came))
        return wanted == came if timed else wanted.date() == came.date()
    code = any(re.match(r"0\d", plain(value)) for value in (expected, got))  # 007 is not 7
    return not code and as_number(got) is not None and as_number(expected) == as_number(got)


def squeezed(value: Any) -> str:
    text = re.sub(r"\s", "", plain(value)).strip("\"'“”‘’").rstrip(".,!")
    return text.replace("-", "") if re.fullmatch(r"\d+(-\d{3,})+", text) else text  # a telephone number
