"""A table's header, the column that holds the inquiries, and what its cells mean."""

import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain, islice
from typing import Any

from ...base.errors import InputError
from ...base.messages import say

MAX_ROWS = 100_000
FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")  # how a cell that a spreadsheet would evaluate begins
MAX_BYTES = 50 * 2**20
MAX_LINES = 2**20  # blank ones included: a spreadsheet has no more
HEAD = 50  # the header is looked for in this many filled rows

NAMES = ("text", "content", "question", "문의", "문의내용", "질문", "문장")
_OTHER_NAMES = (
    "inquiry",
    "inquiries",
    "questions",
    "message",
    "query",
    "내용",
    "메시지",
    "고객문의",
    "질문내용",
)
_LIKELY = re.compile(r"(고객)?(문의|질문|상담|요청|접수|민원)(내용|사항)|customer(inquiry|message|question)")
_VAGUE, _TITLES = (
    ("내용", "content"),
    ("제목", "title", "subject"),
)  # beside a title, 내용 may well be the answer
LABELS = ("required", "optional", "kind", "order", "depends", "split")
LABEL_NAME = re.compile(
    r"(gold|true|expected)?(labels?|categor(y|ies)|intents?|class(es)?|tags?|topics?|target)(name|text)?"
    r"|(문의|상담|정답)?(라벨|레이블|분류|카테고리|유형|의도)|정답|태그"
)
_SENTENCE_END = re.compile(r"[요까다죠줘해돼와냐니.?!~ㅠㅜ]\s*$")

Row = tuple[int, Sequence[Any]]  # its number as an editor shows it, and its cells
Choice = str | int | None


class Ambiguous(InputError):
    """The file can be read in several ways. Pass one of `choices` as `option` to choose."""

    def __init__(
        self, message: str, option: str = "column", choices: Sequence[tuple[str, Choice]] = ()
    ) -> None:
        super().__init__(message)
        self.option = option
        self.choices = choices  # (what to call it, what to pass)


def key(name: object) -> str:
    """A name without its case, spacing, punctuation or bracketed remark: `문의 내용 (필수)` is `문의내용`."""
    text = unicodedata.normalize("NFKC", str(name)[:200]).casefold().replace("_x000d_", "")
    return re.sub(r"[\W_]", "", re.sub(r"(?<=.)\(.*\)\s*$", "", text)) or text.strip()


def filled(cells: Sequence[Any]) -> list[int]:
    return [at for at, cell in enumerate(cells) if cell is not None and str(cell).strip()]


def listed(names: Sequence[object]) -> str:
    return ", ".join(repr(str(name).strip()[:30]) for name in names[:12]) + (", …" if names[12:] else "")


@dataclass
class Grid:
    """The filled rows of a file or a sheet. Only the first few are held in memory."""

    head: list[Row]
    rest: Iterator[Row]
    place: str  # the sheet or the encoding, for the line that says what was read
    header: Row | None = None
    delimited: bool = False  # so a row with more cells than the header has an unquoted delimiter
    keyed: bool = False  # JSON: the header is made of its keys, and a record may span lines
    one_a_line: bool = False  # so the first line is an inquiry like any other

    @classmethod
    def of(cls, rows: Iterator[Row], place: str, column: Choice) -> "Grid":
        rest = _filled_rows(rows)
        head = list(islice(rest, HEAD))
        return cls(head, rest, place, find_header(head, column))

    def __iter__(self) -> Iterator[Row]:
        return chain(self.head, self.rest)


def _filled_rows(rows: Iterator[Row]) -> Iterator[Row]:
    for number, cells in rows:
        if number > MAX_LINES:
            raise InputError(say("files.too_many_rows", limit=MAX_ROWS))
        if any(cell is not None and str(cell).strip() for cell in cells):
            yield number, cells


def _matches(cells: Sequence[Any], column: Choice) -> list[int]:
    keys = {at: key(cells[at]) for at in filled(cells)}
    if isinstance(column, str):
        return [at for at, name in keys.items() if name == key(column)]
    found = [at for at, name in keys.items() if name in NAMES]
    found = found or [at for at, name in keys.items() if name in _OTHER_NAMES or _LIKELY.fullmatch(name)]
    found = found or [
        at for at, name in keys.items() if name in ("utterance", "sentence", "body", "발화", "본문")
    ]
    if len(found) == 1 and keys[found[0]] in _VAGUE:
        return [at for at, name in keys.items() if at in found or name in _TITLES]
    return found


def find_header(head: Sequence[Row], column: Choice) -> Row | None:
    """The first row that names the column, unless it is a title or an inquiry that happens to say 문의."""
    found = None
    for at, (number, cells) in enumerate(head):
        wide = len(filled(cells)) > 1
        if (
            found
            and head[at - 1] == found
            and wide
            and not _is_sentence(cells)
            and not _matches(cells, column)
        ):
            return None  # that was a title, and this header has no name that we know
        if _matches(cells, column) and (wide or not found or head[at - 1] == found):
            found = (number, cells)
            if wide:
                break
        elif _is_sentence(cells) and not _named_below(head[at + 1 :], column):
            break  # the inquiries have begun
    return found


def _is_sentence(cells: Sequence[Any]) -> bool:
    return any(_SENTENCE_END.search(cell[-40:]) for cell in cells if isinstance(cell, str))


def _named_below(rows: Sequence[Row], column: Choice) -> bool:
    """Whether a row below is a header beyond doubt: several names, and no sentence among them."""
    return any(len(filled(c)) > 1 and _matches(c, column) and not _is_sentence(c) for _, c in rows)


def columns_of(grid: Grid) -> list[tuple[str, Choice]]:
    """Every column that could be chosen: what to call it, and what to pass."""
    names = (grid.header or max(grid.head, key=lambda row: len(filled(row[1]))))[1]
    cells = {at: str(names[at]).strip() for at in filled(names)}
    by_place = _is_sentence(names) or len({*map(key, cells.values())}) < len(cells)
    return [(cell[:40], at + 1 if by_place else cell) for at, cell in cells.items()]


def text_column(grid: Grid, column: Choice) -> int:
    """Where the inquiries are, counting from 0."""
    names = (grid.header or max(grid.head, key=lambda row: len(filled(row[1]))))[1]
    used = sorted({at for _, cells in grid.head for at in filled(cells)})
    if isinstance(column, int) and column - 1 in used:
        return column - 1
    found = _matches(names, column) if grid.header and not isinstance(column, int) else []
    if len(found) == 1:
        return found[0]
    if found:
        choices = [(f"{at + 1}: {names[at]}", at + 1) for at in found]
        shown = listed([names[at] for at in found])
        twins = len({key(names[at]) for at in found}) < len(found)
        example = found[0] + 1 if twins else str(names[found[0]]).strip()
        raise Ambiguous(say("files.several_columns", names=shown, example=repr(example)), "column", choices)
    if column is None and len(used) == 1:
        first = str(names[used[0]]).strip()
        if grid.one_a_line or _is_sentence([first]) or len(first.split()) > 2:
            return used[0]
        both: list[tuple[str, Choice]] = [
            (say("files.is_header", name=first), first),
            (say("files.is_inquiry", name=first), used[0] + 1),
        ]
        raise Ambiguous(say("files.header_or_not", name=repr(first), number=used[0] + 1), "column", both)
    cells = [str(names[at]).strip() for at in filled(names)]
    wanted = ", ".join(NAMES) if column is None else repr(column)
    raise Ambiguous(say("files.no_column", wanted=wanted, names=listed(cells)), "column", columns_of(grid))


_ESCAPE = re.compile(r"_x(00[01][0-9A-F]|005F)_", re.IGNORECASE)  # how .xlsx spells a control character
_INVISIBLE = re.compile(r"\x1b\[[\d;]*m|[\x00-\x08\x0e-\x1f\u200b\u200e\u200f\u2060\ufeff]")
FLAGS = dict.fromkeys(["true", "1", "1.0", "yes", "y"], True) | dict.fromkeys(
    ["false", "0", "0.0", "no", "n"], False
)
SPREADSHEET_ERRORS = {"#NAME?", "#REF!", "#VALUE!", "#N/A", "#DIV/0!", "#NUM!", "#NULL!", "#ERROR!"}


def cell_text(cell: Any) -> str:
    text = _ESCAPE.sub(lambda found: chr(int(found[1], 16)), "" if cell is None else str(cell))
    text = text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n").replace("\xa0", " ")
    return unicodedata.normalize("NFC", _INVISIBLE.sub("", text)).strip()


def parts(cell: Any) -> list[str]:
    pieces = map(cell_text, cell) if isinstance(cell, list) else re.split(r"[|,;\n]", cell_text(cell))
    return [part for piece in pieces if (part := piece.strip(" []'\""))]  # pandas writes ['a', 'b']


def flags(cell: Any, row: int) -> tuple[bool, ...]:
    try:
        return tuple(FLAGS[part.lower()] for part in parts(cell))
    except KeyError:
        raise InputError(say("files.bad_flag", row=row, value=cell_text(cell)[:40])) from None
