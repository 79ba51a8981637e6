"""Saving rows for a spreadsheet or another program. Text stays text, whatever it begins with."""

import codecs
import csv
import hashlib
import io
import itertools
import json
import math
import re
import shutil
import sys
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from ...base.checks import value_of
from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import home, write_atomically
from .columns import FORMULA
from .loading import was_loaded

Rows = Sequence[Mapping[str, Any]]
_LONGEST_CELL = 32_767
_NOT_XML = re.compile(r"[\x00-\x08\x0b-\x1f\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4}_)")


def is_page(path: str | Path) -> bool:
    return Path(path).suffix.lower() in (".html", ".htm")


def write_rows(rows: Rows, path: str | Path) -> Path:
    """Write a .csv, .xlsx or .jsonl file. If that fails, a file already there is left as it was."""
    try:
        return write_file(path, rows_as_bytes(rows, Path(path).suffix))
    except OSError as error:  # openpyxl builds a sheet in a temporary file
        raise InputError(say("files.cannot_write", path=path, detail=error.strerror)) from error


def write_file(path: str | Path, data: bytes) -> Path:
    """Replace an earlier export. Any other file of that name is kept beside it."""
    target = Path(path).expanduser()
    try:
        if target.resolve().is_file():
            _keep_users_work(target.resolve())
        write_atomically(target.resolve(), data)
    except OSError as error:
        raise InputError(say("files.cannot_write", path=target, detail=error.strerror)) from error
    with suppress(OSError):  # without the mark, the next export keeps a copy that nobody needs
        write_atomically(_mark(data), b"")
    return target


def _mark(data: bytes) -> Path:
    """An empty file whose presence says that an export had exactly these bytes."""
    return home() / "exported" / hashlib.sha256(data).hexdigest()


def _keep_users_work(path: Path) -> None:
    data = path.read_bytes()
    if not data or _mark(data).exists():
        return
    if was_loaded(path):
        raise InputError(say("files.was_loaded", path=path))
    kept = unused_name(path.with_stem(f"{path.stem}-kept"))
    kept.touch(0o600)
    shutil.copy2(path, kept)
    print(say("files.kept", path=path, name=kept.name), file=sys.stderr)


def unused_name(wanted: Path) -> Path:
    """The second trials.xlsx is trials-2.xlsx."""
    numbered = (wanted.with_stem(f"{wanted.stem}-{number}") for number in itertools.count(2))
    return next(path for path in itertools.chain([wanted], numbered) if not path.exists())


def rows_as_bytes(rows: Rows, suffix: str) -> bytes:
    writers: dict[str, Callable[[Rows], bytes]] = {".csv": _csv, ".xlsx": _xlsx, ".jsonl": _jsonl}
    if suffix.lower() not in writers:
        raise InputError(say("files.export_format", suffix=suffix))
    return writers[suffix.lower()](rows)


def _plain(value: Any) -> Any:
    """The value in JSON's types."""
    value = value_of(value)
    if hasattr(value, "model_dump"):
        return value.model_dump(mode="json")
    if hasattr(value, "tolist"):  # numpy's numbers and arrays
        value = value.tolist()
    if isinstance(value, Mapping):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return sorted(map(_plain, value), key=str)
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None
    if value is None or isinstance(value, int | float):
        return value
    return str(value).encode("utf-8", "replace").decode("utf-8")  # half an emoji cannot be encoded


def _grid(rows: Rows) -> list[list[Any]]:
    def cell(value: Any) -> Any:
        value = _plain(value)
        return json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value

    names = list(dict.fromkeys(name for row in rows for name in row))
    return [list(map(cell, names)), *([cell(row.get(name)) for name in names] for row in rows)]


def _csv(rows: Rows) -> bytes:
    # CSV has no cell types, so a leading apostrophe is the only way to mark text.
    text = io.StringIO()
    csv.writer(text).writerows(
        [f"'{cell}" if isinstance(cell, str) and FORMULA.match(cell) else cell for cell in cells]
        for cells in _grid(rows)
    )
    return codecs.BOM_UTF8 + text.getvalue().encode("utf-8")  # without the mark, Korean Excel assumes CP949


def _split_long_cells(row: Mapping[str, Any]) -> dict[str, Any]:
    """Text that is too long for a cell goes on in "name (2)" and so on."""
    cells: dict[Any, Any] = {}
    for name, value in zip(*_grid([row]), strict=True):
        long = isinstance(value, str) and len(_escaped(value)) > _LONGEST_CELL
        step = _LONGEST_CELL // (1 if long and _escaped(value) == value else 7)
        parts = [value[at : at + step] for at in range(0, len(value), step)] if long else [value]
        cells |= {f"{name} ({n})" if n > 1 else name: part for n, part in enumerate(parts, 1)}
    return cells


def _escaped(text: str) -> str:
    return _NOT_XML.sub(lambda found: f"_x{ord(found[0]):04X}_", text)


def _xlsx(rows: Rows) -> bytes:
    from openpyxl import Workbook
    from openpyxl.cell import WriteOnlyCell

    book = Workbook(write_only=True)
    sheet = book.create_sheet()
    sheet.freeze_panes = "A2"

    def cell(value: Any) -> Any:
        if not isinstance(value, str):
            return value
        made = WriteOnlyCell(sheet, _escaped(value))
        made.data_type = "s"  # openpyxl takes a leading = for a formula
        if FORMULA.match(value):
            made.quotePrefix = True  # and Excel would, once the cell is edited
        return made

    for cells in _grid([_split_long_cells(row) for row in rows]):
        sheet.append([cell(value) for value in cells])
    buffer = io.BytesIO()
    book.save(buffer)
    return buffer.getvalue()


def _jsonl(rows: Rows) -> bytes:
    return "".join(json.dumps(_plain(row), ensure_ascii=False) + "\n" for row in rows).encode("utf-8")
