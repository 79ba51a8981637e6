"""How people write numbers, dates, yes and no. Each function gives every reading that a text has."""

import re
import unicodedata
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass
from datetime import date, datetime
from decimal import Decimal

_YES = ("true", "yes", "y", "1", "1.0", "o", "예", "네", "참")
_NO = ("false", "no", "n", "0", "0.0", "x", "아니오", "아니요", "거짓")
_MONEY = r"[$€£¥₩\\]|krw|usd|eur|gbp|jpy"
_NUMBER = re.compile(
    rf"([-+]?)\s?(?:(?:{_MONEY})\s?([-+]?))?(.+?)\s?(?:{_MONEY}|%|won|dollars?|euros?|원정?|달러|엔|개|명|건)?"
)
_TWO_WAYS = re.compile(r"[1-9]\d{0,2}[.,]\d{3}")
_DECIMAL_COMMA = re.compile(r"(?:\d+|[1-9]\d{0,2}(?:[. ]\d{3})+),\d+")
_GROUPED = re.compile(r"[1-9]\d{0,2}([, '])\d{3}(?:\1\d{3})*(?:\.\d+)?")
_KOREAN = {"조": 10**12, "억": 10**8, "만": 10**4, "천": 1000, "백": 100, "십": 10}
_YEAR_FIRST = re.compile(r"(\d{4})\s?[-./년]\s?(\d\d?)\s?[-./월]\s?(\d\d?)\s?[일.]?\s?(?:\(.+\))?")
_YEAR_LAST = re.compile(r"(\d\d?)[-./](\d\d?)[-./](\d{4})")
_CLOCK = re.compile(
    r"(?:^|[\st])(?P<before>오전|오후)?\s?(?P<hour>\d\d?)(?::|시\s?)(?P<minute>\d\d?)?분?(?P<second>:\d\d(?:\.\d+)?)?"
    r"\s?(?P<after>am|pm)?\s?(?P<zone>z|utc|kst|[-+]\d\d:?\d\d)?$"
)
_WIDTH = {code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)}


def plain(value: object) -> str:
    """Without its case, its width and its spare spaces."""
    return " ".join(unicodedata.normalize("NFC", str(value)).translate(_WIDTH).casefold().split())


@dataclass(frozen=True)
class Habits:
    """What the other cells of a column show about how it is written."""

    decimal_comma: bool
    day_first: bool
    month_first: bool

    @classmethod
    def of(cls, cells: Iterable[object]) -> "Habits":
        texts = [plain(cell) for cell in cells if isinstance(cell, str)]
        bodies = [
            found[3]
            for text in texts
            for part in re.split("[|;]", text)
            if (found := _NUMBER.fullmatch(part))
        ]
        dates = [found for text in texts for found in _YEAR_LAST.finditer(text)]
        return cls(
            decimal_comma=any(_DECIMAL_COMMA.fullmatch(b) and not _GROUPED.fullmatch(b) for b in bodies),
            day_first=any(int(found[1]) > 12 for found in dates),
            month_first=any(int(found[2]) > 12 for found in dates),
        )


def yes_or_no(text: str) -> list[bool]:
    return [plain(text) in _YES] if plain(text) in (*_YES, *_NO) else []


def numbers(text: str, habits: Habits, whole: bool) -> list[Decimal]:
    """₩12,000, 12000.0, 1.234,50 and 1만 2천원 are all numbers."""
    if not (found := _NUMBER.fullmatch(plain(text).replace("−", "-").replace("￦", "₩"))):
        return []
    readings = _unsigned(found[3], habits, whole)
    return [number.copy_negate() for number in readings] if "-" in found.group(1, 2) else readings


def _unsigned(body: str, habits: Habits, whole: bool) -> list[Decimal]:
    if _TWO_WAYS.fullmatch(body):
        if habits.decimal_comma:
            return [Decimal(body.replace(",", ".")), Decimal(re.sub("[.,]", "", body))]
        if whole and "." in body:  # 1.000 is one, or a thousand
            return []
    if _GROUPED.fullmatch(body):
        return [Decimal(re.sub("[, ']", "", body))]
    if _DECIMAL_COMMA.fullmatch(body) or re.fullmatch(r"[1-9]\d{0,2}(\.\d{3}){2,}", body):
        return [Decimal(re.sub("[. ]", "", body).replace(",", "."))]
    if re.fullmatch(r"(\d+\.?\d*|\.\d+)(e[-+]?\d{1,3})?", body):
        return [Decimal(body)]
    return _korean(re.sub(r"(?<=\d),(?=\d{3})|(?<=\D) | (?=\D)", "", body))


def _korean(body: str) -> list[Decimal]:
    if not re.fullmatch(r"((\d+(\.\d+)?)?[조억만천백십])+\d*", body):
        return []
    total = group = Decimal(0)
    for digits, unit in re.findall(r"([\d.]*)([조억만천백십]|$)", body):
        if unit in ("조", "억", "만"):
            total, group = total + ((group + Decimal(digits or 0)) or 1) * _KOREAN[unit], Decimal(0)
        else:
            group += Decimal(digits or len(unit)) * _KOREAN.get(unit, 1)
    return [total + group]


def split_clock(text: str) -> tuple[str, str]:
    """What comes before a time of day, and that time as ISO 8601 writes it, or ""."""
    text = plain(text)
    if not (found := _CLOCK.search(text)):
        return text, ""
    hour = int(found["hour"])
    if (half := found["before"] or found["after"]) and hour <= 12:
        hour = hour % 12 + (12 if half in ("pm", "오후") else 0)
    zone = {"z": "Z", "utc": "Z", "kst": "+09:00"}.get(found["zone"], found["zone"] or "")
    return text[: found.start()].rstrip(
        " ,"
    ), f"{hour:02}:{int(found['minute'] or 0):02}{found['second'] or ''}{zone}"


def dates(text: str, habits: Habits) -> list[date]:
    """With the year first, or the month in English words. 03/05/2026 is read as the rest of its column is."""
    orders = []
    if found := _YEAR_FIRST.fullmatch(text) or re.fullmatch(r"((?:19|20)\d\d)(\d\d)(\d\d)", text):
        orders = [found.groups()]
    elif found := _YEAR_LAST.fullmatch(text):
        both = [found.group(3, 2, 1), found.group(3, 1, 2)]
        orders = both if habits.day_first == habits.month_first else [both[habits.month_first]]
    readings = []
    for order in orders:
        with suppress(ValueError):
            readings.append(date(*map(int, order)))
    words = " ".join(re.sub(r"(?<=\d)(st|nd|rd|th)|\bof\b|[,.-]", " ", text).split())
    for layout in ("%B %d %Y", "%b %d %Y", "%d %B %Y", "%d %b %Y") if not orders else ():
        with suppress(ValueError):
            return [datetime.strptime(words, layout).date()]
    return readings


def comparable(text: str) -> str:
    """Free text, less what two people would write differently and mean the same."""
    bare = re.sub(r"(?<!\d) | (?!\d)", "", plain(text))
    bare = re.sub(r"""^["'“‘](.+)["'”’]$""", r"\1", bare).removesuffix(".") or bare
    is_telephone = re.fullmatch(r"[0+]\d{1,3}([- ]\d{2,4}){2,3}", bare) and len(bare) > 10
    return re.sub("[- ]", "", bare) if is_telephone else bare


def as_label(text: object) -> str:
    """Without the spaces, `_` and `-` that join words. A sign, or one between two digits, stays."""
    return re.sub(
        r"(?<=[^\W\d_])[ _-]+(?=[^\W_])|(?<=\d)[ _-]+(?=[^\W\d_])| (?=\W)|(?<=\W) ", "", plain(text)
    )
