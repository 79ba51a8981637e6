"""An .xlsx workbook's sheet of inquiries, as rows."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain, pairwise
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from .columns import HEAD, MAX_BYTES, MAX_ROWS, Ambiguous, Choice, Grid, Row, key, listed

_LAST_COLUMN = 702  # ZZ


def read_workbook(data: bytes, column: Choice, sheet: Choice) -> Grid:
    from openpyxl import load_workbook

    with _readable():
        archive = zipfile.ZipFile(io.BytesIO(data))
        # zipfile never unpacks more than an entry declares, so the declared sizes can be trusted.
        if sum(entry.file_size for entry in archive.infolist()) > MAX_BYTES:
            raise InputError(say("files.too_large", limit=MAX_BYTES >> 20))
        if not any(name.startswith("xl/") for name in archive.namelist()):
            raise InputError(say("files.other_format"))
        sizes = {name: _size(archive.read(name)) for name in archive.namelist() if "worksheets/" in name}
        # Opening the workbook parses all of its text, so a count of tags comes first.
        if sheet is None and any(rows > MAX_ROWS + HEAD for rows, _ in sizes.values()):
            raise InputError(say("files.too_many_rows", limit=MAX_ROWS))
        sheets = load_workbook(io.BytesIO(data), read_only=True, data_only=True, keep_links=False).worksheets
    last = _LAST_COLUMN if any(wide for _, wide in sizes.values()) else None

    def grid(page: Any) -> Grid:
        return Grid.of(_rows(page, last), say("files.sheet", name=page.title), column)

    if sheet is not None:
        return grid(_chosen(sheets, sheet))
    grids = {page.title: grid(page) for page in sheets if page.sheet_state == "visible"}
    used = {title: found for title, found in grids.items() if found.head}
    named = {title: found for title, found in used.items() if found.header and found.head[-1] != found.header}
    likely = named or used
    if len(likely) > 1:
        message = say("files.several_sheets", names=listed(list(likely)), example=repr(next(iter(likely))))
        raise Ambiguous(message, "sheet", [(title, title) for title in likely])
    return next(iter(likely.values()), Grid([], iter(()), ""))


def _size(xml: bytes) -> tuple[int, bool]:
    """How many rows hold a value, and whether some cell lies so far right that reading to it would be slow."""
    rows = sum(b"v>" in row or b"is>" in row for row in xml.split(b"row>"))
    return rows, bool(re.search(rb' r="[A-Z]{3}', xml))


def _chosen(sheets: list[Any], sheet: str | int) -> Any:
    titles = [page.title for page in sheets]
    if isinstance(sheet, int):
        found = [sheet - 1] if 1 <= sheet <= len(sheets) else []
    else:
        found = [titles.index(sheet)] if sheet in titles else []
        found += [at for at, title in enumerate(titles) if key(title) == key(sheet)]
    if not found:
        message = say("files.no_sheet", wanted=repr(sheet), names=listed(titles))
        raise Ambiguous(message, "sheet", [(title, title) for title in titles])
    return sheets[found[0]]


def _rows(page: Any, last_column: int | None) -> Iterator[Row]:
    page.reset_dimensions()  # some programs declare every sheet to be one cell
    every = enumerate(pairwise(chain([None], page.iter_rows(values_only=True, max_col=last_column))), 1)
    # For rows that the file does not have, openpyxl gives one object again and again: up to a million times.
    rows: Iterator[Any] = ((number, row) for number, (before, row) in every if row is not before)
    while True:
        with _readable():
            row = next(rows, None)
        if row is None:
            return
        yield row


@contextmanager
def _readable() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # a damaged workbook surfaces as any of a dozen types
        raise InputError(say("files.damaged_workbook", detail=type(error).__name__)) from error
