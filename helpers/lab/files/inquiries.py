"""The inquiries that an experiment runs on: the course's labelled set, a user's file, or plain strings."""

import csv
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, SupportsIndex, overload

from pydantic_core import to_jsonable_python

from ...base.cards import Block, Card, Displayable, Table, Text
from ...base.checks import MAX_CHARACTERS, Count, checked, clean_inquiry, value_of
from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import DATA
from ...engines import LLM
from ...planning.views import with_gloss
from .columns import Choice, cell_text, flags, key, parts
from .dealing import in_test, spread

SHIPPED = DATA / "inquiries.csv"
_TEST = (
    "test",
    "testing",
    "testset",
    "holdout",
    "heldout",
    "테스트",
    "테스트용",
    "시험",
    "시험용",
)  # in a split column
_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Origin:
    """Where an inquiry's answers were written, and as what."""

    row: int
    file: str = ""
    columns: Mapping[str, str] = field(default_factory=dict)  # of each field. The labels' is under ""
    typed: bool = True  # False for a spreadsheet, where a number and a text look the same
    label: Any = None  # the labels' cell, before it was split
    blank: tuple[str, ...] = ()  # the fields whose cells are empty, in a row that has other answers


@dataclass(frozen=True, slots=True)
class Inquiry:
    text: str
    required: frozenset[str] | None = None  # task types that a plan must have; None when unlabelled
    optional: frozenset[str] | None = None  # task types that it may add
    kind: str | None = None
    order: tuple[str, ...] | None = None  # the required types in a sensible order, where there are several
    depends: tuple[bool, ...] | None = None  # for each of `order`: whether it needs an earlier result
    split: str | None = None  # "development" or "test"
    expected: dict[str, Any] | None = field(default=None, hash=False)  # for extraction: each field's value
    origin: Origin | None = field(default=None, compare=False, repr=False)

    @property
    def set_aside(self) -> bool:
        """Whether the file marks it as a test row."""
        return key(self.split or "") in _TEST

    @property
    def labelled(self) -> bool:
        return self.required is not None or self.expected is not None

    def clashes(self, other: "Inquiry") -> bool:
        """Whether the two are labelled, and differently."""
        differ = (self.required, self.expected) != (other.required, other.expected)
        return self.labelled and other.labelled and differ


@dataclass
class Dropped:
    counts: Counter[str] = field(default_factory=Counter)
    first_rows: dict[str, list[str]] = field(default_factory=dict)

    def add(self, reason: str, rows: Sequence[int], file: str = "") -> None:
        if rows:
            self.counts[reason] += len(rows)
            first = self.first_rows.setdefault(reason, [])
            first.extend(f"{file} {row}".strip() for row in rows[: _SHOWN - len(first)])

    def table(self) -> Table:
        rows = [
            [say(f"files.why_{reason}", limit=MAX_CHARACTERS), f"{count:,}", self._where(reason)]
            for reason, count in self.counts.items()
        ]
        return Table(say("files.dropped_headers").split("|"), rows)

    def _where(self, reason: str) -> str:
        return ", ".join(self.first_rows[reason]) + (", …" if self.counts[reason] > _SHOWN else "")


class Inquiries(Displayable, list[Inquiry]):
    """A list of inquiries that knows where it came from. A slice of it does too."""

    def __init__(
        self,
        items: Iterable[Inquiry] = (),
        source: str = "",
        dropped: Dropped | None = None,
        notes: Sequence[str] = (),
    ) -> None:
        super().__init__(items)
        self.source = source  # the file, and the sheet and column that were read; "" for strings in code
        self.columns: list[tuple[str, Choice]] = []  # the file's, for choosing another
        self.notes = list(notes)  # about its labels. An experiment repeats them
        self._dropped = dropped or Dropped()

    @property
    def dropped(self) -> dict[str, int]:
        """How many of the file's rows were left out, by reason."""
        return dict(self._dropped.counts)

    @property
    def shipped(self) -> bool:
        """Whether every text is the course's own, so that none of the user's text is sent."""
        return all(inquiry.text in _shipped_texts() for inquiry in self)

    def half(self, name: str) -> "Inquiries":
        """The "development" half, to read and tune on, or the "test" half, to confirm on once.

        A split column decides, and otherwise each row's text does. Near-copies stay together.
        """
        marks = [row.set_aside if row.split else None for row in self]
        if not any(marks):  # a column that sets nothing aside is about something else
            marks = [None] * len(self)
        sides = in_test([row.text for row in self], marks) if None in marks else marks
        if name in ("development", "test"):
            found = [row for row, side in zip(self, sides, strict=True) if side is (name == "test")]
        else:
            found = [row for row in self if row.split == name]
        if not found:
            raise InputError(say("files.no_half", name=repr(name)[:40]))
        neither = [say("files.in_neither", count=sides.count(None))] if None in sides else []
        return Inquiries(found, self.source, notes=[*self.notes, *neither])

    @checked
    def sample(self, count: Count) -> "Inquiries":
        """This many rows, with every label among them if there is room. A larger sample holds a smaller one."""
        order = spread([row.text for row in self], [row.required or frozenset() for row in self])
        return Inquiries((self[at] for at in order[:count]), self.source, notes=self.notes)

    def _labels(self) -> set[str]:
        return {label for row in self for label in row.required or ()}

    def notice(self, llm: LLM) -> list[str]:
        """What to say before text that is not the course's own leaves this computer."""
        return [] if self.shipped else [*filter(None, [llm.info.privacy_notice])]

    @property
    def labelled(self) -> bool:
        return bool(self) and all(inquiry.labelled for inquiry in self)

    @overload
    def __getitem__(self, index: SupportsIndex, /) -> Inquiry: ...
    @overload
    def __getitem__(self, index: slice, /) -> "Inquiries": ...
    def __getitem__(self, index: SupportsIndex | slice, /) -> "Inquiry | Inquiries":
        if isinstance(index, slice):
            part = Inquiries(super().__getitem__(index), self.source, notes=self.notes)
            # A file is often sorted by label.
            count, total = len(part._labels()), len(self._labels())
            if 2 * count < min(total, len(part) // 2):
                part.notes.append(say("files.few_labels", count=count, total=total, rows=len(part)))
            return part
        return super().__getitem__(index)

    def card(self) -> Card:
        shown = [*self][: 2 * _SHOWN if len(self) <= 2 * _SHOWN else _SHOWN]
        names = say("files.headers").split("|")
        columns: dict[str, list[Any]] = {
            "#": [*range(1, len(shown) + 1)],
            names[0]: [_short(inquiry.text) for inquiry in shown],
        }
        if any(inquiry.required is not None for inquiry in shown):
            columns[names[1]] = [_types(inquiry.required) for inquiry in shown]
        if any(inquiry.optional for inquiry in shown):
            columns[names[2]] = [_types(inquiry.optional) for inquiry in shown]
        for name in dict.fromkeys(name for inquiry in shown for name in inquiry.expected or ()):
            columns[f"{name} ="] = [_short(cell_text((i.expected or {}).get(name))) for i in shown]
        headers, rows = [*columns], [*zip(*columns.values(), strict=True)]
        blocks: list[Block] = [Table(headers, rows)] if rows else []
        if len(self) > len(shown):
            blocks.append(Text(say("files.more", count=len(self) - len(shown)), "muted"))
        if self.dropped:
            blocks += [Text(say("files.dropped", count=sum(self.dropped.values()))), self._dropped.table()]
        if 0 < (unlabelled := sum(not inquiry.labelled for inquiry in self)) < len(self):
            blocks.append(Text(say("files.unlabelled", count=unlabelled)))
        blocks += [Text(f"⚠ {note}") for note in self.notes]
        if not self.shipped:
            blocks.append(Text(say("files.will_be_sent")))
        ours = self.source == SHIPPED.name
        source = say("files.shipped") if ours else self.source and say("files.source", source=self.source)
        return Card(say("files.title", count=len(self)), blocks, source)


def _short(text: str) -> str:
    return text if len(text) <= 200 else text[:200] + "…"


def _types(names: frozenset[str] | None) -> str:
    return "" if names is None else ", ".join(map(with_gloss, sorted(names))) or "–"


def labelled(text: str, labels: Mapping[str, Any], origin: Origin) -> Inquiry:
    """`labels` holds a cell for some of the Inquiry's fields."""
    kind, split = cell_text(labels.get("kind")) or None, cell_text(labels.get("split")).lower() or None
    if "required" not in labels:  # then a column named `order` is more likely an order number
        return Inquiry(text, kind=kind, split=split, expected=labels.get("expected"), origin=origin)
    return Inquiry(
        text,
        required=frozenset(parts(labels["required"])),
        optional=frozenset(parts(labels.get("optional"))),
        kind=kind,
        order=tuple(parts(labels.get("order"))) or None,
        depends=flags(labels.get("depends"), origin.row) or None,
        split=split,
        origin=replace(origin, label=labels["required"]),
    )


def as_inquiries(items: Iterable[Any]) -> Inquiries:
    """Whatever a caller passed as inquiries: loaded ones, strings, (text, required[, optional]) or (text, fields)."""
    if isinstance(items, str | bytes | Path | Mapping) or not isinstance(items, Iterable):
        raise InputError(say("files.not_a_list", kind=type(items).__name__))
    found = []
    for number, item in enumerate(items, 1):
        try:
            found.append(_as_inquiry(item, Origin(number)))
        except InputError as error:
            raise InputError(say("files.bad_item", number=number, problem=error)) from None
    if not found:
        raise InputError(say("files.empty_list"))
    return (
        Inquiries(found, items.source, notes=items.notes)
        if isinstance(items, Inquiries)
        else Inquiries(found)
    )


def _as_inquiry(item: Any, origin: Origin) -> Inquiry:
    if isinstance(item, tuple) and len(item) == 2 and isinstance(item[1], Mapping):
        return Inquiry(
            clean_inquiry(item[0]), expected=to_jsonable_python(dict(item[1]), fallback=str), origin=origin
        )
    if isinstance(item, tuple) and len(item) in (2, 3):
        lists = (
            [*map(value_of, given)] if isinstance(given, list | tuple | set | frozenset) else value_of(given)
            for given in item[1:]
        )
        return labelled(
            clean_inquiry(item[0]), dict(zip(("required", "optional"), lists, strict=False)), origin
        )
    return item if isinstance(item, Inquiry) else Inquiry(clean_inquiry(item))


@cache
def _shipped_texts() -> frozenset[str]:
    with SHIPPED.open(encoding="utf-8-sig", newline="") as file:
        return frozenset(row["text"] for row in csv.DictReader(file))
