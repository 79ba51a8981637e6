"""`load_inquiries`: one or several files as a set of inquiries, with the labels that they hold."""

import re
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from os import PathLike
from pathlib import Path
from typing import Any

from pydantic_core import to_jsonable_python

from ...base.checks import MAX_CHARACTERS, clean_inquiry
from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import DATA
from .columns import (
    FLAGS,
    LABEL_NAME,
    LABELS,
    MAX_BYTES,
    MAX_ROWS,
    SPREADSHEET_ERRORS,
    Choice,
    Grid,
    cell_text,
    columns_of,
    filled,
    key,
    listed,
    text_column,
)
from .formats import read_text, read_workbook
from .inquiries import SHIPPED, Dropped, Inquiries, Inquiry, Origin, labelled
from .labelling_tools import label_cell

File = str | PathLike[str]
Label = Choice | list[str] | Mapping[str, str | int]
_TOTAL = re.compile(r"(?i)((grand|sub) ?)?(total|sum)s?[\d\W]*|(총|총?\s?합\s?계|총\s?계|소\s?계)[\d\W건개]*")
_loaded: set[Path] = set()  # so that no export replaces one


def load_inquiries(
    path: File | Iterable[File] | None = None,
    *,
    column: Choice = None,
    sheet: Choice = None,
    label: Label = None,
    missing: str | None = None,
    encoding: str | None = None,
) -> Inquiries:
    """The course's labelled inquiries, or those in your own CSV, TSV, XLSX, JSON or text files.

    `path` may be a list of files, or a pattern such as "fold*.json". `column`, `sheet` and `label` take a name,
    or a position counted from 1. A list of columns gives each label its own, with 1 or 0 in it.
    For extraction, `label` maps each field to its column: {"amount": "금액"}.
    `missing="none"` reads an empty cell as "no labels" or "no value", and `missing="unlabelled"` leaves it unscored.
    By default it means "no value" only in a row with other answers, for a field that can be empty.
    `encoding`, such as "cp949", is used in place of a
    guess. Loading sends nothing anywhere.
    """
    if path is None:
        if (column, sheet, label) != (None, None, None):
            raise InputError(say("files.no_path"))
        return Inquiries(_shipped(), SHIPPED.name)
    paths = [*_files(path)]
    _loaded.update(file.resolve() for file in paths)
    files = ((file.name, read_bytes(file)) for file in paths)
    return read_inquiries(files, column=column, sheet=sheet, label=label, missing=missing, encoding=encoding)


def was_loaded(path: Path) -> bool:
    return path.resolve() in _loaded


def example_file(name: str) -> Path:
    """The path of a sample file that comes with the course, such as "bank_mail.csv"."""
    return DATA / "examples" / name


@cache
def _shipped() -> tuple[Inquiry, ...]:
    return tuple(load_inquiries(SHIPPED))


def _files(paths: Any) -> Iterator[Path]:
    several = isinstance(paths, Iterable) and not isinstance(paths, str | bytes | Mapping)
    for path in (list(paths) or [paths]) if several else [paths]:
        if not isinstance(path, str | PathLike):
            raise InputError(say("files.not_a_path", kind=type(path).__name__))
        with _readable(path):
            file = Path(str(path).strip('"')).expanduser()  # Windows' "Copy as path" adds the quotes
            found = [file] if file.is_file() else sorted(filter(Path.is_file, file.parent.glob(file.name)))
        if not found:
            raise InputError(say("files.not_found", path=file, here=Path.cwd()))
        yield from found


def read_bytes(file: Path) -> bytes:
    with _readable(file), file.open("rb") as opened:
        return opened.read(min(file.stat().st_size, MAX_BYTES) + 1)


@contextmanager
def _readable(path: File) -> Iterator[None]:
    try:
        yield
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(say("files.cannot_read", path=path, detail=error)) from error


def read_inquiries(
    files: Iterable[tuple[str, bytes]],
    *,
    column: Choice = None,
    sheet: Choice = None,
    label: Label = None,
    missing: str | None = None,
    encoding: str | None = None,
) -> Inquiries:
    """The inquiries in these names and bytes. What a file holds counts for more than how its name ends."""
    reader = _Reader(column, label, missing)
    for name, data in files:
        try:
            wanted = [str(n) for n in reader.wanted.values()]
            if isinstance(column, str) and "." in column:  # in JSON, a path
                wanted.append(column)
            reader.read(_grid(data, name, column, sheet, wanted, encoding), name)
        except InputError as error:
            error.args = (f"{name}: {error}",)
            raise
    return reader.inquiries()


def _grid(
    data: bytes, name: str, column: Choice, sheet: Choice, wanted: list[str], encoding: str | None
) -> Grid:
    if len(data) > MAX_BYTES:
        raise InputError(say("files.too_large", limit=MAX_BYTES >> 20))
    if data.startswith(b"\xd0\xcf\x11\xe0"):
        raise InputError(say("files.old_workbook"))
    if data.startswith(b"PK\x03\x04"):
        return read_workbook(data, column, sheet)
    if sheet is not None:
        raise InputError(say("files.has_no_sheets"))
    return read_text(data, Path(name).suffix.lower(), column, wanted, encoding)


class _Reader:
    def __init__(self, column: Choice, label: Label, missing: str | None) -> None:
        # Each field and its column. The labels of a classification are under "".
        self.wanted: dict[Any, Any] = {} if label is None else {"": label}
        self.ticks = isinstance(label, list | tuple)  # each label has a column of its own
        if isinstance(label, Mapping | list | tuple):
            self.wanted = dict(label) if isinstance(label, Mapping) else {str(name): name for name in label}
        usable = all(isinstance(k, str) and isinstance(v, str | int) for k, v in self.wanted.items())
        if missing not in (None, "unlabelled", "none") or not usable or label in ({}, [], ()):
            raise InputError(say("files.bad_label"))
        self.column, self.missing, self.none = column, missing, missing == "none"
        self.found: dict[str, Inquiry] = {}
        self.dropped, self.rows = Dropped(), 0
        self.sources: list[str] = []
        self.notes: list[str] = []
        self.columns: list[tuple[str, Choice]] = []
        self.unseen = dict(self.wanted)  # in JSON, a key that no record has is only known at the end

    def read(self, grid: Grid, name: str) -> None:
        if not grid.head:
            raise InputError(say("files.nothing"))
        at, where = text_column(grid, self.column), name if self.sources else ""
        names = (grid.header or (0, []))[1]
        title = cell_text(names[at]) if at < len(names) else ""
        rows = [*self._rows(grid, at, title, where)]
        if rows and _TOTAL.fullmatch(rows[-1][1]):
            self.dropped.add("total", [rows.pop()[0]], where)
        if not rows:
            table = [self.dropped.table().text()] if self.dropped.counts else []
            raise InputError("\n".join([say("files.nothing"), *table]))
        answers, extras = self._label_columns(grid, at, rows)
        # A spreadsheet cannot tell "no tasks" from "not labelled yet". In `required`, a blank means no tasks.
        blank_is_none = self.none or ("required" in extras and not grid.keyed)
        headers = {
            field: cell_text(names[n]) if n < len(names) else str(n + 1) for field, n in answers.items()
        }
        for number, text, cells in rows:
            given = {label: cells[n] if n < len(cells) else None for label, n in extras.items()}
            given.pop("required", None)
            values = {field: cells[n] if n < len(cells) else None for field, n in answers.items()}
            known = {k: v for k, v in values.items() if cell_text(v) or (grid.keyed and v == "")}
            self.unseen = {k: name for k, name in self.unseen.items() if grid.keyed and k not in known}
            if self.ticks:
                if known or self.none:
                    given["required"] = [
                        headers[k] for k, cell in known.items() if _ticked(cell, number, headers[k])
                    ]
            elif "" in known or (blank_is_none and not self.wanted.keys() - {""} and (answers or grid.keyed)):
                given["required"] = label_cell(known.get(""), number)
            elif expected := dict.fromkeys(values if self.none else ()) | known:
                given["expected"] = to_jsonable_python(expected, fallback=str, inf_nan_mode="null")
            blank = (
                tuple(field for field in values if field not in known)
                if "expected" in given and not self.missing
                else ()
            )
            origin = Origin(number, name, headers, typed=grid.keyed, blank=blank)
            self._keep(labelled(text, given, origin), number, where)
        read = [say("files.column", name=title) if title else say("files.no_header")]
        shown = [*headers.values()]
        read += [say("files.labels", names=listed(shown))] if shown and "required" not in extras else []
        self.sources.append(" · ".join([name, grid.place, *read]))
        self.columns = columns_of(grid)

    def _rows(self, grid: Grid, at: int, title: str, where: str) -> Iterator[tuple[int, str, Any]]:
        (start, names), last = grid.header or (0, []), 0
        for number, cells in grid:
            if not grid.keyed:
                self.dropped.add("blank", range(last + 1, number), where)
            last = number
            if number <= start:
                self.dropped.add("title", [number] if number < start else [], where)
                continue
            self.rows += 1
            if self.rows > MAX_ROWS:
                raise InputError(say("files.too_many_rows", limit=MAX_ROWS))
            if grid.delimited and names and filled(cells[len(names) :]):
                raise InputError(say("files.extra_cells", row=number, cells=len(cells), names=len(names)))
            text, problem = _usable(cells[at] if at < len(cells) else None)
            if problem or text == title:
                self.dropped.add(problem or "header", [number], where)
            else:
                yield number, text, cells

    def _label_columns(self, grid: Grid, text: int, rows: list[Any]) -> tuple[dict[str, int], dict[str, int]]:
        """Where each field's answer is, and where the other columns that the course knows are."""
        names = (grid.header or (0, []))[1]
        keys = {n: key(names[n]) for n in filled(names) if n != text}
        extras = {name: n for n, name in keys.items() if name in LABELS}

        def used(n: int | None) -> bool:
            cells = (row[n] for *_, row in rows if n is not None and n < len(row))
            return any(cell is not None if grid.keyed else cell_text(cell) for cell in cells)

        answers = {}
        for field, column in self.wanted.items():
            exact = [n for n in keys if cell_text(names[n]) == column]
            found = (
                [column - 1]
                if isinstance(column, int)
                else exact or [n for n in keys if keys[n] == key(column)]
            )
            if len(found) != 1 or found[0] < 0 or found[0] == text:
                raise InputError(
                    say("files.no_label", wanted=repr(column), names=listed([names[n] for n in keys]))
                )
            answers[field] = found[0]
        if (
            not self.wanted
            and (used(extras.get("required")) or used(extras.get("optional")))
            and "required" in extras
        ):
            answers[""] = extras["required"]
        elif not self.wanted:
            usual = [n for n, name in keys.items() if LABEL_NAME.fullmatch(name) and used(n)]
            answers = {"": usual[0]} if len(usual) == 1 else {}
            if len(usual) > 1:
                self.notes.append(say("files.several_labels", names=listed([names[n] for n in usual])))
        if "" not in answers or answers[""] != extras.get(
            "required"
        ):  # in another file, `order` means something else
            extras = {name: n for name, n in extras.items() if name in ("kind", "split")}
        return answers, extras

    def _keep(self, inquiry: Inquiry, number: int, where: str) -> None:
        if (first := self.found.setdefault(inquiry.text, inquiry)) is not inquiry:
            self.dropped.add("conflict" if first.clashes(inquiry) else "duplicate", [number], where)
            kept = first if first.labelled else inquiry
            # A text that is in the test rows anywhere stays out of tuning.
            self.found[inquiry.text] = replace(kept, split=inquiry.split) if inquiry.set_aside else kept

    def inquiries(self) -> Inquiries:
        if self.unseen:
            names = listed([name for name, _ in self.columns if name not in (*LABELS, *self.unseen.values())])
            raise InputError(say("files.empty_label", wanted=listed([*self.unseen.values()]), names=names))
        if clashes := self.dropped.counts["conflict"]:
            self.notes.append(say("files.conflicts", count=clashes))
        more = f" (+{len(self.sources) - 1})" if self.sources[1:] else ""
        found = Inquiries(
            self.found.values(), self.sources[0] + more, self.dropped, [*dict.fromkeys(self.notes)]
        )
        found.columns = self.columns
        return found


def _ticked(cell: Any, row: int, name: str) -> bool:
    text = cell_text(cell).lower()
    if text not in FLAGS:
        raise InputError(say("files.bad_tick", row=row, value=text[:40], name=name))
    return FLAGS[text]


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
