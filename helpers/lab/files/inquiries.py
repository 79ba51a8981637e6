"""The inquiries that an experiment runs on: the course's labelled set, a user's file, or plain strings."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any, SupportsIndex, overload

from ...base.cards import Block, Card, Displayable, Table, Text
from ...base.checks import MAX_CHARACTERS, clean_inquiry, value_of
from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import DATA
from ...engines import LLM
from ...planning.views import glossed
from .cells import SPREADSHEET_ERRORS, cell_text, flags, task_types
from .columns import LABELS, MAX_BYTES, MAX_ROWS, Choice, Grid, columns_of, filled, key, text_column
from .textfiles import read_text
from .workbooks import read_workbook

SHIPPED = DATA / "inquiries.csv"
_SHOWN = 5


@dataclass(frozen=True, slots=True)
class Inquiry:
    text: str
    required: frozenset[str] | None = None  # task types that a plan must have; None when unlabelled
    optional: frozenset[str] | None = None  # task types that it may add
    kind: str | None = None
    order: tuple[str, ...] | None = None  # the required types in a sensible order, where there are several
    depends: tuple[bool, ...] | None = None  # for each of `order`: whether it needs an earlier result
    split: str | None = None  # "development" or "test"


@dataclass
class _Dropped:
    counts: Counter[str] = field(default_factory=Counter)
    first_rows: dict[str, list[int]] = field(default_factory=dict)

    def add(self, reason: str, rows: Sequence[int]) -> None:
        if rows:
            self.counts[reason] += len(rows)
            first = self.first_rows.setdefault(reason, [])
            first.extend(rows[: _SHOWN - len(first)])

    def table(self) -> Table:
        rows = [
            [say(f"files.why_{reason}", limit=MAX_CHARACTERS), f"{count:,}", self._where(reason)]
            for reason, count in self.counts.items()
        ]
        return Table(say("files.dropped_headers").split("|"), rows)

    def _where(self, reason: str) -> str:
        return ", ".join(map(str, self.first_rows[reason])) + (", …" if self.counts[reason] > _SHOWN else "")


class Inquiries(Displayable, list[Inquiry]):
    """A list of inquiries that knows where it came from. A slice of it does too."""

    def __init__(
        self, items: Iterable[Inquiry] = (), source: str = "", dropped: _Dropped | None = None
    ) -> None:
        super().__init__(items)
        self.source = source  # the file, and the sheet and column that were read; "" for strings in code
        self.columns: list[tuple[str, Choice]] = []  # the file's, for choosing another
        self._dropped = dropped or _Dropped()

    @property
    def dropped(self) -> dict[str, int]:
        """How many of the file's rows were left out, by reason."""
        return dict(self._dropped.counts)

    @property
    def shipped(self) -> bool:
        """Whether every text is the course's own, so that sending them gives nothing of the user's away."""
        return all(inquiry.text in _shipped_texts() for inquiry in self)

    def half(self, name: str) -> "Inquiries":
        """The "development" half, to read and tune on, or the "test" half, to confirm on once."""
        if not (found := [inquiry for inquiry in self if inquiry.split == name]):
            raise InputError(say("files.no_half", name=repr(name)[:40]))
        return Inquiries(found, self.source)

    def notice(self, llm: LLM) -> list[str]:
        """What to say before text that is not the course's own leaves this computer."""
        return [] if self.shipped else llm.answering.privacy_notice()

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
        shown = self[: 2 * _SHOWN if len(self) <= 2 * _SHOWN else _SHOWN]
        labelled = any(inquiry.required is not None for inquiry in shown)
        headers = ["#", *say("files.headers").split("|")][: 4 if labelled else 2]
        rows = [
            [number, _short(i.text), _types(i.required), _types(i.optional)][: len(headers)]
            for number, i in enumerate(shown, 1)
        ]
        blocks: list[Block] = [Table(headers, rows)] if rows else []
        if len(self) > len(shown):
            blocks.append(Text(say("files.more", count=len(self) - len(shown)), "muted"))
        if self.dropped:
            blocks += [Text(say("files.dropped", count=sum(self.dropped.values()))), self._dropped.table()]
        if not self.shipped:
            blocks.append(Text(say("files.will_be_sent")))
        ours = self.source == SHIPPED.name
        source = say("files.shipped") if ours else self.source and say("files.source", source=self.source)
        return Card(say("files.title", count=len(self)), blocks, source)


def _short(text: str) -> str:
    return text if len(text) <= 200 else text[:200] + "…"


def _types(names: frozenset[str] | None) -> str:
    return "" if names is None else ", ".join(map(glossed, sorted(names))) or "–"


def load_inquiries(
    path: str | PathLike[str] | None = None, *, column: Choice = None, sheet: Choice = None
) -> Inquiries:
    """The course's labelled inquiries, or those in your own CSV, TSV, XLSX, JSON Lines or text file.

    `column` and `sheet` take a name, or a position counted from 1. Loading sends nothing anywhere.
    """
    if path is None:
        if column is not None or sheet is not None:
            raise InputError(say("files.no_path"))
        return Inquiries(_shipped(), SHIPPED.name)
    if not isinstance(path, str | PathLike):
        raise InputError(say("files.not_a_path", kind=type(path).__name__))
    try:
        file = Path(str(path).strip('"')).expanduser()  # Windows' "Copy as path" adds the quotes
        if not file.is_file():
            raise InputError(say("files.not_found", path=file, here=Path.cwd()))
        with file.open("rb") as opened:
            data = opened.read(min(file.stat().st_size, MAX_BYTES) + 1)
    except (OSError, RuntimeError) as error:
        raise InputError(say("files.cannot_read", path=path, detail=error)) from error
    return read_inquiries(data, file.name, column=column, sheet=sheet)


def read_inquiries(data: bytes, name: str, *, column: Choice = None, sheet: Choice = None) -> Inquiries:
    """The inquiries in a file's bytes. What the file holds counts for more than how its name ends."""
    try:
        if len(data) > MAX_BYTES:
            raise InputError(say("files.too_large", limit=MAX_BYTES >> 20))
        if data.startswith(b"\xd0\xcf\x11\xe0"):
            raise InputError(say("files.old_workbook"))
        if data.startswith(b"PK\x03\x04"):
            return _collect(read_workbook(data, column, sheet), name, column)
        if sheet is not None:
            raise InputError(say("files.has_no_sheets"))
        return _collect(read_text(data, Path(name).suffix.lower(), column), name, column)
    except InputError as error:
        error.args = (f"{name}: {error}",)
        raise


def _collect(grid: Grid, name: str, column: Choice) -> Inquiries:
    if not grid.head:
        raise InputError(say("files.nothing"))
    at = text_column(grid, column)
    start, names = grid.header or (0, [])
    title = cell_text(names[at]) if at < len(names) else ""
    labels = {key(names[n]): n for n in filled(names) if key(names[n]) in LABELS and n != at}
    found: dict[str, Inquiry] = {}
    dropped = _Dropped()
    last = count = 0
    for number, cells in grid:
        if not grid.keyed:
            dropped.add("blank", range(last + 1, number))
        last = number
        if number <= start:
            dropped.add("title", [number] if number < start else [])
            continue
        if (count := count + 1) > MAX_ROWS:
            raise InputError(say("files.too_many_rows", limit=MAX_ROWS))
        if grid.delimited and names and filled(cells[len(names) :]):
            raise InputError(say("files.extra_cells", row=number, cells=len(cells), names=len(names)))
        text, problem = _usable(cells[at] if at < len(cells) else None)
        problem = problem or ("header" if text == title else "duplicate" if text in found else "")
        if problem:
            dropped.add(problem, [number])
        else:
            given = {label: cells[n] if n < len(cells) else None for label, n in labels.items()}
            if grid.keyed:  # JSON can tell a missing label from an empty one
                given = {label: value for label, value in given.items() if value is not None}
            found[text] = _labelled(text, given, number)
    if not found:
        raise InputError(
            "\n".join([say("files.nothing"), *([dropped.table().text()] if dropped.counts else [])])
        )
    items = list(found.values())
    if not grid.keyed and not any(i.required or i.optional for i in items):  # label columns not yet filled in
        items = [i if i.required is None else replace(i, required=None, optional=None) for i in items]
    read = say("files.column", name=title) if title else say("files.no_header")
    inquiries = Inquiries(items, f"{name} · {grid.place} · {read}", dropped)
    inquiries.columns = columns_of(grid)
    return inquiries


def _usable(cell: Any) -> tuple[str, str]:
    """The cell's inquiry, or the reason that it is none."""
    text = cell_text(cell)
    if isinstance(cell, dict | list) or text in SPREADSHEET_ERRORS:
        return "", "not_text"
    if not text or len(text) > MAX_CHARACTERS:
        return "", "too_long" if text else "empty"
    try:
        return clean_inquiry(text), ""
    except InputError:
        return "", "empty"


def _labelled(text: str, labels: Mapping[str, Any], row: int) -> Inquiry:
    kind = cell_text(labels.get("kind")) or None
    if "required" not in labels:  # then a column named `order` is more likely an order number
        return Inquiry(text, kind=kind)
    return Inquiry(
        text,
        frozenset(task_types(labels["required"])),
        frozenset(task_types(labels.get("optional"))),
        kind,
        task_types(labels.get("order")) or None,
        flags(labels.get("depends"), row) or None,
        cell_text(labels.get("split")).lower() or None,
    )


def as_inquiries(items: Iterable[Any]) -> Inquiries:
    """Whatever a caller passed as inquiries: loaded ones, strings, (text, required[, optional]), or a mix."""
    if isinstance(items, str | bytes | Path | Mapping) or not isinstance(items, Iterable):
        raise InputError(say("files.not_a_list", kind=type(items).__name__))
    found = []
    for number, item in enumerate(items, 1):
        try:
            found.append(_as_inquiry(item))
        except InputError as error:
            raise InputError(say("files.bad_item", number=number, problem=error)) from None
    if not found:
        raise InputError(say("files.empty_list"))
    return Inquiries(found, items.source if isinstance(items, Inquiries) else "")


def _as_inquiry(item: Any) -> Inquiry:
    if isinstance(item, tuple) and len(item) in (2, 3):
        lists = (
            [*map(value_of, given)] if isinstance(given, list | tuple | set) else value_of(given)
            for given in item[1:]
        )
        return _labelled(clean_inquiry(item[0]), dict(zip(("required", "optional"), lists, strict=False)), 0)
    return item if isinstance(item, Inquiry) else Inquiry(clean_inquiry(item))


@cache
def _shipped() -> tuple[Inquiry, ...]:
    return tuple(load_inquiries(SHIPPED))


@cache
def _shipped_texts() -> frozenset[str]:
    return frozenset(inquiry.text for inquiry in _shipped())


def is_correct(task_types: Iterable[Any], inquiry: Inquiry) -> bool | None:
    """Every required type, and nothing outside required plus optional. None for an unlabelled inquiry."""
    if inquiry.required is None:
        return None
    chosen = {value_of(task_type) for task_type in task_types}
    return inquiry.required <= chosen <= inquiry.required | (inquiry.optional or frozenset())
