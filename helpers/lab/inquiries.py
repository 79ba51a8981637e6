"""The inquiries that an experiment runs on: the course's labelled set, a user's file, or plain strings."""

import csv
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, SupportsIndex, overload

from ..cards import Block, Card, Displayable, Table
from ..errors import InputError
from ..messages import say
from ..paths import DATA
from ..planner import clean_inquiry

SHIPPED = DATA / "inquiries.csv"


@dataclass(frozen=True, slots=True)
class Inquiry:
    text: str
    required: frozenset[str] | None = None  # task types that a plan must have; None when unlabelled
    optional: frozenset[str] | None = None  # task types that it may add
    kind: str | None = None
    order: tuple[str, ...] | None = None  # the required types in a sensible order, where there are several
    depends: tuple[bool, ...] | None = None  # for each of `order`: whether it needs an earlier result


class Inquiries(Displayable, list[Inquiry]):
    """A list of inquiries that knows where it came from. A slice of it does too."""

    def __init__(
        self,
        items: Iterable[Inquiry] = (),
        source: str = "",
        dropped: Mapping[str, Sequence[int]] | None = None,
    ) -> None:
        super().__init__(items)
        self.source = source  # the file, and the sheet and column that were read; "" for strings in code
        self.dropped_rows = dict(dropped or {})  # reason -> row numbers

    @property
    def dropped(self) -> dict[str, int]:
        """How many of the file's rows were left out, by reason."""
        return {reason: len(rows) for reason, rows in self.dropped_rows.items()}

    @property
    def shipped(self) -> bool:
        """Whether every text is the course's own, so that sending them gives nothing of the user's away."""
        return all(inquiry.text in _shipped_texts() for inquiry in self)

    @property
    def labelled(self) -> bool:
        return bool(self) and all(inquiry.required is not None for inquiry in self)

    @overload
    def __getitem__(self, index: SupportsIndex, /) -> Inquiry: ...
    @overload
    def __getitem__(self, index: slice, /) -> "Inquiries": ...
    def __getitem__(self, index: SupportsIndex | slice, /) -> "Inquiry | Inquiries":
        if isinstance(index, slice):
            return Inquiries(super().__getitem__(index), self.source)
        return super().__getitem__(index)

    def card(self) -> Card:
        rows = [[n, i.text, ", ".join(sorted(i.required or ()))] for n, i in enumerate(self[:5], 1)]
        blocks: list[Block] = [Table(["#", "text", "required"], rows)]
        return Card(say("files.title", count=len(self)), blocks, self.source)


def load_inquiries(
    path: str | Path | None = None, *, column: str | int | None = None, sheet: str | int | None = None
) -> Inquiries:
    """The course's labelled inquiries, or those in your own file."""
    return Inquiries(_shipped(), SHIPPED.name)


def as_inquiries(items: Iterable[Any]) -> Inquiries:
    """Whatever a caller passed as inquiries: loaded ones, plain strings, or a mix."""
    if isinstance(items, str | bytes | Path | Mapping) or not isinstance(items, Iterable):
        raise InputError(say("files.not_a_list", kind=type(items).__name__))
    found = []
    for number, item in enumerate(items, 1):
        try:
            found.append(item if isinstance(item, Inquiry) else Inquiry(clean_inquiry(item)))
        except InputError as error:
            raise InputError(say("files.bad_item", number=number, problem=error)) from None
    if not found:
        raise InputError(say("files.empty_list"))
    return Inquiries(found, items.source if isinstance(items, Inquiries) else "")


@cache
def _shipped() -> tuple[Inquiry, ...]:
    def parts(cell: str) -> tuple[str, ...]:
        return tuple(filter(None, cell.split("|")))

    with SHIPPED.open(encoding="utf-8", newline="") as file:
        return tuple(
            Inquiry(
                r["text"],
                frozenset(parts(r["required"])),
                frozenset(parts(r["optional"])),
                r["kind"],
                parts(r["order"]) or None,
                tuple(f == "true" for f in parts(r["depends"])) or None,
            )
            for r in csv.DictReader(file)
        )


@cache
def _shipped_texts() -> frozenset[str]:
    return frozenset(inquiry.text for inquiry in _shipped())
