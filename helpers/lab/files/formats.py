"""CSV, TSV, JSON, plain text and .xlsx files, as rows."""

import csv
import io
import json
import re
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from datetime import datetime, time
from itertools import chain, islice, pairwise
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from ...base.text import decode
from .columns import (
    FORMULA,
    HEAD,
    LABELS,
    MAX_BYTES,
    MAX_LINES,
    MAX_ROWS,
    Ambiguous,
    Choice,
    Grid,
    Row,
    filled,
    find_header,
    key,
    listed,
)
from .labelling_tools import fasttext_records, flat_task, is_fasttext, refuse_yaml

_LINE = re.compile(r"[^\r\n]*(?:\r\r?\n|[\r\n])|[^\r\n]+")  # str.splitlines would also split at U+2028
_DELIMITERS = "\t,;|"
_WHOLE_LINE = "\x1f"  # as a delimiter: a one-column file's commas belong to its text


def read_text(data: bytes, suffix: str, column: Choice, wanted: Sequence[str], encoding: str | None) -> Grid:
    try:
        text, encoding = decode(data, encoding)
    except (UnicodeError, LookupError, TypeError):
        why = (
            say("files.wrong_encoding", name=repr(encoding)[:40])
            if encoding
            else say("files.unknown_encoding")
        )
        raise InputError(why) from None
    text = text.lstrip("\ufeff").rstrip("\x00\x1a")
    if text[:4096].count("\0") > 2:  # no text in any encoding, or UTF-16 that was read as something else
        raise InputError(say("files.unknown_encoding"))
    if fence := re.match(r"\s*```\w*", text):  # pasted from a chat
        text = text[fence.end() :].rstrip().removesuffix("```")
    refuse_yaml(text, suffix)
    if is_fasttext(text):
        return _keyed_grid(fasttext_records(_lines(text)), encoding, wanted)
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\{\s*"', text):
        records = ((number, flat_task(record, number)) for number, record in _json_records(text))
        return _keyed_grid(records, encoding, [*LABELS, *wanted])
    if re.match(r"(?i)\s*(<(!doctype|\?xml|html|table|meta)|%PDF|\{\\rtf)", text):  # many an ".xls" is HTML
        raise InputError(say("files.other_format"))
    tabular = suffix in (".csv", ".tsv")
    delimiter = _delimiter(text, column, tabular)
    if delimiter is None:
        grid = Grid.of(((n, [line]) for n, line in enumerate(_lines(text), 1)), encoding, column)
        grid.one_a_line = True
        return grid
    grid = Grid.of(_records(text, delimiter), encoding, column)
    grid.delimited = True
    return grid


def _lines(text: str) -> Iterator[str]:
    return (found[0] for found in _LINE.finditer(text))


def _delimiter(text: str, column: Choice, tabular: bool) -> str | None:
    """The one that reveals a header; failing that, one that splits the rows evenly. None for plain lines."""
    if declared := re.match(r'"?sep=([^\w"\r\n])"?[,;\t]*[\r\n]', text):
        return declared[1]
    named: dict[str, int] = {}
    even: list[str] = []
    for delimiter in _DELIMITERS + _WHOLE_LINE:
        head: list[Row] = []
        with suppress(InputError):  # quotes that make no sense with one delimiter may with another
            head.extend(islice((row for row in _records(text[:200_000], delimiter) if filled(row[1])), HEAD))
        widths = Counter(len(cells) for _, cells in head if len(cells) > 1)
        splits = max(widths.values(), default=0) > max(1, 0.6 * len(head))
        header = find_header(head, column)
        if header and (tabular or splits or delimiter in ("\t", _WHOLE_LINE)):
            named[delimiter] = len(header[1])
        if splits and (tabular or delimiter == "\t"):
            even.append(delimiter)
    if named:
        best = max(named, key=lambda delimiter: named[delimiter])
        return best if named[best] > 1 else _WHOLE_LINE
    return even[0] if even else _WHOLE_LINE if tabular else None


def _records(text: str, delimiter: str) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_BYTES))  # one long cell should not cost the file
    taken: list[str] = []

    def feed() -> Iterator[str]:
        for line in _lines(text):
            taken.append(line)
            if len(taken) > MAX_ROWS:  # no cell has so many lines
                raise csv.Error
            yield line

    reader = csv.reader(feed(), delimiter=delimiter, skipinitialspace=True, strict=True)
    for number in range(1, MAX_LINES + 2):
        taken.clear()
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # Strict, because one stray quotation mark would otherwise join every row up to the next mark.
            if len(taken) > 1 or taken[0].count('"') % 2:
                raise InputError(say("files.open_quote", row=number, start=taken[0].strip()[:40])) from None
            loose = csv.reader(taken[:], delimiter=delimiter, skipinitialspace=True)
            cells = taken[:] if delimiter == _WHOLE_LINE else next(loose)
        yield number, [c[1:] if c[:1] == "'" and FORMULA.match(c, 1) else c for c in cells]


def _keyed_grid(records: Iterator[tuple[int, Any]], encoding: str, wanted: Sequence[str]) -> Grid:
    """The keys of the first records are the columns, with `wanted`, which may first come up later."""
    head = list(islice(records, HEAD))
    if len(head) == 1 and isinstance(outer := head[0][1], dict) and not find_header([(1, [*outer])], None):
        inner = [v for v in outer.values() if isinstance(v, list) and v and isinstance(v[0], dict)]
        if len(inner) == 1:  # {"data": [...]}
            records = enumerate(inner[0], 1)
            head = list(islice(records, HEAD))
    names = {
        key(name): name for _, record in head if isinstance(record, dict) for name in islice(record, 200)
    }
    names = names or {"text": "text"}
    paths = {key(name): name.split(".") for name in wanted if "." in name and key(name) not in names}
    names |= {key(name): name for name in wanted if key(name) not in names}

    def cells(record: Any) -> list[Any]:
        if not isinstance(record, dict):
            return [record]
        values = {key(name): value for name, value in record.items()}
        for name, path in paths.items():
            values[name] = record
            for step in path:
                values[name] = values[name].get(step) if isinstance(values[name], dict) else None
        return [values.get(name) for name in names]

    header = (0, list(names.values()))
    rows = ((number, cells(record)) for number, record in chain(head, records))
    return Grid([header], rows, encoding, header, keyed=True)


def _json_records(text: str) -> Iterator[tuple[int, Any]]:
    """Values one after another, or in one array. They need not keep to a line each."""
    decoder = json.JSONDecoder(strict=False)
    gap = re.compile(r"[\s,\ufeff]*")
    opening = re.match(r"\s*\[", text)
    at = opening.end() if opening else 0
    line, counted = 1, 0
    while (at := gap.match(text, at).end()) < len(text):  # type: ignore[union-attr]
        if opening and text[at] == "]" and not text[at + 1 :].strip():
            return
        line += text.count("\n", counted, at) or text.count("\r", counted, at)
        counted = at
        try:
            record, at = decoder.raw_decode(text, at)
        except (ValueError, RecursionError):
            raise InputError(
                say("files.bad_json", line=line, start=text[at : at + 40].splitlines()[0])
            ) from None
        yield line, record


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
    every: Any = enumerate(pairwise(chain([None], page.iter_rows(max_col=last_column))), 1)
    # For rows that the file does not have, openpyxl gives one object again and again: up to a million times.
    rows: Iterator[Any] = (
        (number, [*map(_as_shown, row)]) for number, (before, row) in every if row is not before
    )
    while True:
        with _readable():
            row = next(rows, None)
        if row is None:
            return
        yield row


def _as_shown(cell: Any) -> Any:
    """The value, as the sheet's own CSV would have it wherever the format says more: 15%, 04524, 1.10, a bare date."""
    value = cell.value
    if isinstance(value, datetime) and "h" not in cell.number_format.lower() and value.time() == time():
        return value.date()
    if type(value) not in (int, float) or cell.number_format == "General":
        return value
    layout = re.sub(r'"[^"]*"|\\[^-]|[\\_]', "", cell.number_format.partition(";")[0]).strip()
    if "%" in layout:
        return f"{value * 100:.15g}%"
    if re.fullmatch(r"0[0-]*0", layout) and isinstance(value, int) and 0 <= value < 10 ** layout.count("0"):
        digits = iter(str(value).zfill(layout.count("0")))
        return "".join(next(digits) if mark == "0" else mark for mark in layout)
    if re.fullmatch(r"0\.0+", layout) and float(text := f"{value:.{len(layout) - 2}f}") == value:
        return text
    return value


@contextmanager
def _readable() -> Iterator[None]:
    try:
        with warnings.catch_warnings(action="ignore"):  # about styles and extensions, which are not read
            yield
    except InputError:
        raise
    except Exception as error:  # a damaged workbook surfaces as any of a dozen types
        raise InputError(say("files.damaged_workbook", detail=type(error).__name__)) from error
