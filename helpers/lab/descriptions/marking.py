"""Which part of a reply a label is about, and how a reply differs from its labels."""

import re
from collections.abc import Iterable, Mapping, Sequence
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
from . import values


@dataclass(frozen=True)
class Marks:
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
class Marker:
    label: str = ""  # the path of the field that holds the labels
    fields: Mapping[str, str] = field(default_factory=dict)  # each name in `expected`, and its path
    choices: Sequence[str] = ()
    fits: bool = True  # False when the inquiries' labels are about something else

    def labels(self, reply: BaseModel | None) -> list[str]:
        found = value_at(reply, self.label) if self.label else None
        return [str(one) for one in (found if isinstance(found, list) else [found]) if one not in (None, "")]

    def mark(self, reply: BaseModel | None, inquiry: Inquiry) -> Marks:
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
                fields[name] = expected, came, reply is not None and values.same(expected, came)
        right = reply is not None and not missed and not extra and all(same for *_, same in fields.values())
        return Marks(got, missed, extra, fields, right if needed is not None or fields else None)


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


def marker_for(
    schema: type[BaseModel], inquiries: Sequence[Inquiry], name: str | None, needed: bool
) -> Marker:
    """Where the labels are not `needed`, a doubt about them leaves them unscored and is no error."""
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
        return Marker(next((s.path for s in slots(schema) if s.choices), ""), fits=False)
    if not slot:
        return Marker("tasks.task_type" * bool(computed(schema)), fields)
    return Marker(
        slot.path, fields, slot.choices, needed or not slot.choices or _fits(slot, labels) or not labels
    )


def _label_slot(schema: type[BaseModel], labels: set[str], wanted: bool) -> Slot | None:
    leaves = [slot for slot in slots(schema) if slot.is_leaf]
    typed = [slot for slot in leaves if slot.name == "task_type"]
    enums = [slot for slot in leaves if slot.choices]
    fitting = [slot for slot in enums if _fits(slot, labels)]
    whole = [slot for slot in fitting if len(names_in(labels, slot.choices)) == len(labels)]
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
    return bool(names_in(labels, slot.choices))


def names_in(labels: Iterable[str], choices: Sequence[str]) -> dict[str, str]:
    """The choice that each label means: itself, or else the only one that is the same but for its spelling."""

    def spellings(text: str) -> list[str]:
        whole = re.sub(r"[\s_-]", "", values.plain(text)).removesuffix(".0")
        # A label such as "ticket" was read as the shop's 티켓생성, and may be a choice of the user's own.
        return [text, whole, key(text) if "(" not in text else whole, "|".join(read_labels(text))]

    found, spelt = {}, {choice: spellings(choice) for choice in choices}
    for label in labels:
        for at, spelling in enumerate(spellings(label)):
            if len(matches := [choice for choice in spelt if spelt[choice][at] == spelling]) == 1:
                found[label] = matches[0]
                break
    return found


def respelt(inquiries: Sequence[Inquiry], choices: Sequence[str]) -> list[Inquiry]:
    """With each label spelt as the schema spells it, and each date with its year first."""
    kinds = ("required", "optional", "order")
    names = names_in({name for i in inquiries for k in kinds for name in getattr(i, k) or ()}, choices)
    # A file's cell is split at commas, and a choice may have one.
    joined = {choice: set(parts) for choice in choices if len(parts := read_labels(choice)) > 1}
    columns: dict[str, list[str]] = {}
    for inquiry in inquiries:
        for name, cell in (inquiry.expected or {}).items():
            columns.setdefault(name, []).extend([cell] * isinstance(cell, str))
    dates = {name: values.in_one_order(column) for name, column in columns.items()}

    def one(inquiry: Inquiry) -> Inquiry:
        new = {k: type(v)(names.get(name, name) for name in v) for k in kinds if (v := getattr(inquiry, k))}
        for choice, parts in joined.items():
            if inquiry.required and parts <= inquiry.required:
                new["required"] = new["required"] - {names.get(part, part) for part in parts} | {choice}
        if expected := inquiry.expected:
            new["expected"] = {name: dates[name].get(str(cell)) or cell for name, cell in expected.items()}
        return replace(inquiry, **new)

    return [one(inquiry) for inquiry in inquiries]


def check_expected(schema: type[BaseModel], marker: Marker, inquiries: Sequence[Inquiry]) -> None:
    """Refuse a value that its field could never hold, since no reply could then be right."""
    every = {slot.path: slot for slot in slots(schema)}
    for name, path in marker.fields.items():
        slot = every[path]
        several = any(s.is_list for s in every.values() if f"{path}.".startswith(f"{s.path}."))
        cells = [(inquiry.expected or {}).get(name) for inquiry in inquiries]
        found = [value for cell in cells for value in (values.as_list(cell) if several else [cell])]
        dated = set(slot.kinds) <= {date, datetime} or "'date" in str(slot.info.json_schema_extra)
        odd = [value for value in found if values.plain(value) and not _can_hold(slot, value, dated)]
        if odd := odd + (values.unclear_numbers(found) if float in slot.kinds else []):
            why = "lab.bad_dates" if dated else "lab.bad_values"
            raise InputError(say(why, field=path, values=listed([*dict.fromkeys(map(str, odd))])))


def _can_hold(slot: Slot, value: Any, dated: bool) -> bool:
    if slot.choices:
        return any(values.same(value, choice) for choice in slot.choices)
    if set(slot.kinds) <= {int, float, Decimal}:
        number = values.as_number(value)
        return number is not None and (slot.kinds != [int] or number == int(number))
    if slot.kinds == [bool]:
        return values.as_bool(value) is not None
    return values.as_date(value) is not None if dated else slot.is_leaf or isinstance(value, dict)
