"""What a file's cells mean: text without the marks that saving left in it, and labels."""

import re
import unicodedata
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from ...planning.schema import TaskType
from .columns import key

_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)  # how .xlsx spells a control character
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\u2060\ufeff]")
_TYPES = {key(name): member.value for member in TaskType for name in (member.value, member.name)}
_FLAGS = dict.fromkeys(["true", "1", "yes", "y"], True) | dict.fromkeys(["false", "0", "no", "n"], False)
SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}


def cell_text(cell: Any) -> str:
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), "" if cell is None else str(cell))
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def _parts(cell: Any) -> list[str]:
    pieces = map(cell_text, cell) if isinstance(cell, list) else re.split(r"[|,;\n]", cell_text(cell))
    return [part for piece in pieces if (part := piece.strip(" []'\""))]  # pandas writes ['a', 'b']


def task_types(cell: Any) -> tuple[str, ...]:
    """Names that are not the course's are kept: they may be the values of the user's own enum."""
    return tuple(_TYPES.get(key(part), part) for part in _parts(cell))


def flags(cell: Any, row: int) -> tuple[bool, ...]:
    try:
        return tuple(_FLAGS[part.lower()] for part in _parts(cell))
    except KeyError:
        raise InputError(say("files.bad_flag", row=row, value=cell_text(cell)[:40])) from None
