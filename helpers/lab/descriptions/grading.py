"""Grading a reply: which field its labels are about, and whether each value is the expected one.

docs/lab.md states the rule for comparing values.
"""

import json
import re
import unicodedata
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from decimal import Decimal
from typing import Any

from pydantic import BaseModel, RootModel
from pydantic_core import to_jsonable_python

from ...base.checks import value_of
from ...base.errors import InputError
from ...base.messages import say
from ..files.columns import key, listed
from ..files.columns import task_types as read_labels
from ..files.inquiries import Inquiry
from ..variants.outline import Slot, computed, find_slot, is_plan, slots


@dataclass(frozen=True)
class Grade:
    """One reply beside its inquiry's labels."""

    got: list[str]
    missed: list[str]
    extra: list[str]
    fields: dict[str, tuple[Any, Any, bool]]  # what was expected, what came, and whether they are the same
    correct: bool | None  # None for an unlabelled inquiry

    @property
    def wrong(self) -> dict[str, dict[str, Any]]:
        return {name: {"expected": a, "got": b} for name, (a, b, right) in self.fields.items() if not right}


@dataclass(frozen=True)
class Grader:
    label: str = ""  # the path of the field that holds the labels
    fields: Mapping[str, str] = field(default_factory=dict)  # each name in `expected`, and its path
    choices: Sequence[str] = ()
    fits: bool = True  # False when the inquiries' labels are about something else

    def labels(self, reply: BaseModel | None) -> list[str]:
        found = value_at(reply, self.label) if self.label else None
        return [str(one) for one in (found if isinstance(found, list) else [found]) if one not in (None, "")]

    def grade(self, reply: BaseModel | None, inquiry: Inquiry) -> Grade:
        """`reply` is None if it was invalid, and then nothing in it is right."""
        got, needed = self.labels(reply), inquiry.required if self.fits else None
        named = set(got)
        if needed is not None and not self.choices:  # free text
            wanted = {key(label): label for label in needed}
            named = {wanted.get(key(label), label) for label in got}
        missed = sorted(needed - named) if needed is not None else []
        extra = sorted(named - needed - (inquiry.optional or set())) if needed is not None else []
        fields = {}
        for name, expected in (inquiry.expected or {}).items():
            if name in self.fields:
                came = value_at(reply, self.fields[name])
                fields[name] = expected, came, reply is not None and same(expected, came)
        right = reply is not None and not missed and not extra and all(same for *_, same in fields.values())
        return Grade(got, missed, extra, fields, right if needed is not None or fields else None)


def value_at(reply: Any, path: str) -> Any:
    """In JSON's types. Through a list, it is the list of each item's value."""
    if isinstance(reply, list | tuple | set | frozenset):
        found = [value_at(item, path) for item in reply]
        return [one for value in found for one in (value if isinstance(value, list) else [value])]
    if not path or reply is None:
        return to_jsonable_python(
            value_of(reply.root if isinstance(reply, RootModel) else reply), fallback=str
        )
    name, _, rest = path.partition(".")
    return value_at(getattr(reply, name, None), rest)


def grader_for(
    schema: type[BaseModel], inquiries: Sequence[Inquiry], name: str | None, needed: bool
) -> Grader:
    """If the labels are not `needed`, unclear ones are left unscored and raise no error."""
    labels = {label for inquiry in inquiries for label in inquiry.required or ()}
    slot = find_slot(schema, name) if name else None
    if slot and not slot.is_leaf:
        raise InputError(say("lab.which_field", names=", ".join(s.path for s in slots(schema) if s.is_leaf)))
    try:
        names = dict.fromkeys(name for inquiry in inquiries for name in inquiry.expected or ())
        fields = {name: find_slot(schema, name).path for name in names}
        slot = slot or _label_slot(schema, labels, any(i.required is not None for i in inquiries))
    except InputError:
        if needed:
            raise
        return Grader(next((s.path for s in slots(schema) if s.choices), ""), fits=False)
    if not slot:
        return Grader("tasks.task_type" * bool(computed(schema)), fields)
    return Grader(
        slot.path, fields, slot.choices, needed or not slot.choices or _fits(slot, labels) or not labels
    )


def _label_slot(schema: type[BaseModel], labels: set[str], wanted: bool) -> Slot | None:
    leaves = [slot for slot in slots(schema) if slot.is_leaf]
    typed = [slot for slot in leaves if slot.name == "task_type"]
    enums = [slot for slot in leaves if slot.choices]
    fitting = [slot for slot in enums if _fits(slot, labels)]
    whole = [slot for slot in fitting if len(match_labels(labels, slot.choices)) == len(labels)]
    if computed(schema) and not whole:
        return None
    if not wanted:
        return next(iter(typed or enums), None)
    if is_plan(schema) and typed and (typed[0] in (whole or fitting) or not fitting):
        return typed[0]
    texts = [slot for slot in leaves if slot.kinds == [str]]
    if len(found := whole or fitting or enums or texts or leaves) != 1:
        raise InputError(say("lab.which_field", names=", ".join(slot.path for slot in found)))
    return found[0]


def _fits(slot: Slot, labels: set[str]) -> bool:
    return bool(match_labels(labels, slot.choices))


def match_labels(labels: Iterable[str], choices: Sequence[str]) -> dict[str, str]:
    """The choice that each label means: itself, or else the only one that is the same but for its spelling."""

    def spellings(text: str) -> list[str]:
        whole = re.sub(r"[\s_-]", "", plain(text)).removesuffix(".0")
        # A label such as "ticket" was read as the shop's 티켓생성, and may be a choice of the user's own.
        return [text, whole, key(text) if "(" not in text else whole, "|".join(read_labels(text))]

    found, spelt = {}, {choice: spellings(choice) for choice in choices}
    for label in labels:
        for at, spelling in enumerate(spellings(label)):
            if len(matches := [choice for choice in spelt if spelt[choice][at] == spelling]) == 1:
                found[label] = matches[0]
                break
    return found


def normalize_labels(inquiries: Sequence[Inquiry], choices: Sequence[str]) -> list[Inquiry]:
    """With each label spelt as the schema spells it, and each date with its year first."""
    kinds = ("required", "optional", "order")
    names = match_labels({name for i in inquiries for k in kinds for name in getattr(i, k) or ()}, choices)
    # A file's cell is split at commas, and a choice may have one.
    joined = {choice: set(parts) for choice in choices if len(parts := read_labels(choice)) > 1}
    columns: dict[str, list[str]] = {}
    for inquiry in inquiries:
        for name, cell in (inquiry.expected or {}).items():
            columns.setdefault(name, []).extend([cell] * isinstance(cell, str))
    dates = {name: dates_year_first(column) for name, column in columns.items()}

    def one(inquiry: Inquiry) -> Inquiry:
        new = {k: type(v)(names.get(name, name) for name in v) for k in kinds if (v := getattr(inquiry, k))}
        for choice, parts in joined.items():
            if inquiry.required and parts <= inquiry.required:
                new["required"] = new["required"] - {names.get(part, part) for part in parts} | {choice}
        if expected := inquiry.expected:
            new["expected"] = {name: dates[name].get(str(cell)) or cell for name, cell in expected.items()}
        return replace(inquiry, **new)

    return [one(inquiry) for inquiry in inquiries]


def check_expected(schema: type[BaseModel], grader: Grader, inquiries: Sequence[Inquiry]) -> None:
    """Refuse a value that its field could never hold, since no reply could then be right."""
    every = {slot.path: slot for slot in slots(schema)}
    for name, path in grader.fields.items():
        slot = every[path]
        several = any(s.is_list for s in every.values() if f"{path}.".startswith(f"{s.path}."))
        cells = [(inquiry.expected or {}).get(name) for inquiry in inquiries]
        found = [value for cell in cells for value in (as_list(cell) if several else [cell])]
        dated = set(slot.kinds) <= {date, datetime} or "'date" in str(slot.info.json_schema_extra)
        odd = [value for value in found if plain(value) and not _can_hold(slot, value, dated)]
        if odd := odd + (unclear_numbers(found) if float in slot.kinds else []):
            why = "lab.bad_dates" if dated else "lab.bad_values"
            raise InputError(say(why, field=path, values=listed([*dict.fromkeys(map(str, odd))])))


def _can_hold(slot: Slot, value: Any, dated: bool) -> bool:
    if slot.choices:
        return any(same(value, choice) for choice in slot.choices)
    if set(slot.kinds) <= {int, float, Decimal}:
        number = as_number(value)
        return number is not None and (slot.kinds != [int] or number == int(number))
    if slot.kinds == [bool]:
        return as_bool(value) is not None
    return as_date(value) is not None if dated else slot.is_leaf or isinstance(value, dict)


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
    """With the year first, or the month in words. `dates_year_first` deals with 03/05/2026."""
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


def dates_year_first(column: Iterable[Any]) -> dict[str, str | None]:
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
    if _comparable_text(expected) == _comparable_text(got):
        return True
    if (wanted := as_date(expected)) and (
        came := as_date(dates_year_first([plain(got)]).get(plain(got)) or got)
    ):
        timed = all(moment.hour or moment.minute for moment in (wanted, came))
        return wanted == came if timed else wanted.date() == came.date()
    code = any(re.match(r"0\d", plain(value)) for value in (expected, got))  # 007 is not 7
    return not code and as_number(got) is not None and as_number(expected) == as_number(got)


def _comparable_text(value: Any) -> str:
    text = re.sub(r"\s", "", plain(value)).strip("\"'“”‘’").rstrip(".,!")
    return text.replace("-", "") if re.fullmatch(r"\d+(-\d{3,})+", text) else text  # a telephone number
