"""The line that a learner hands in: NAME HARU1-DATA-CHECKSUM. docs/reference.md has the format.

DATA is made of letters and digits, which a chat, a form and a spreadsheet all leave alone.
"""

import base64
import json
import re
import time
import unicodedata
import zlib
from dataclasses import astuple, dataclass
from typing import Annotated

from pydantic import Field, TypeAdapter

from ..base.cards import Block, Card, Code, Displayable, Text
from ..base.errors import InputError
from ..base.messages import say
from ..lab.descriptions.reports import Comparison
from ..lab.trials.shares import Share
from .exercises.checking import results
from .quiz import before_and_after

VERSION = 1
LONGEST_NAME, LONGEST_DATA = 40, 4000
_LETTERS = "abcdefgh"
# With a lookahead, a line that is cut short cannot hide the next one. Mail may break a long line in two.
_LINE = re.compile(
    rf"(?i)(?=HARU(\d{{1,3}})-([a-z2-7\r\n]{{0,{LONGEST_DATA}}})(?:-\s*([0-9a-f\r\n]{{4,10}}))?)"
)
_Answers = Annotated[str, Field(pattern="^[abc-]*$")]


@dataclass(frozen=True)
class Entry:
    name: Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
    time: int
    last: str  # the exercise that was checked last
    passed: int  # a bit for each exercise
    stuck: int  # the same, for those that were tried and not passed
    before: _Answers
    after: _Answers
    share: Share | None


def _bit(exercise: str) -> int:
    return 1 << int(exercise[:2]) * len(_LETTERS) + _LETTERS.index(exercise[2])


def exercises_in(bits: int) -> list[str]:
    return [name for n in range(100) for letter in _LETTERS if bits & _bit(name := f"{n:02}{letter}")]


def _checksum(data: str) -> str:
    return f"{zlib.crc32(data.encode()) & 0xFFFFFF:06x}"


class Line(Displayable, str):
    """A plain string, which a notebook shows with what to do with it."""

    __str__ = str.__str__
    counts = True

    def card(self) -> Card:
        blocks: list[Block] = [Code(self), Text(say("room.holds"), "muted")]
        return Card(
            say("room.paste"), blocks + ([] if self.counts else [Text(f"⚠ {say('room.not_a_model')}")])
        )


def hand_in(name: str, share: Comparison | None = None) -> Line:
    """One line for the class chat: your exercises and quiz answers, and the result of `compare(seat=...)` if given."""
    text = unicodedata.normalize("NFC", name) if isinstance(name, str) else ""
    name = "".join(letter for letter in " ".join(text.split()) if letter.isprintable())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(say("room.bad_name", limit=LONGEST_NAME))
    if share is not None and not isinstance(share, Comparison):
        raise InputError(say("room.no_seat"))
    tried, scores = results(), share.share() if share else None
    passed, stuck = (
        sum(_bit(exercise) for exercise in tried if tried[exercise] is ok) for ok in (True, False)
    )
    entry = Entry(
        name, int(time.time()), [*tried][-1] if tried else "", passed, stuck, *before_and_after(), scores
    )
    packed = zlib.compress(
        json.dumps(astuple(entry), ensure_ascii=False, separators=(",", ":")).encode(), 9, -15
    )
    data = base64.b32encode(packed).decode().rstrip("=").lower()
    if len(data) > LONGEST_DATA:
        raise InputError(say("room.too_long"))
    line = Line(f"{name} HARU{VERSION}-{data}-{_checksum(data)}")
    line.counts = not scores or bool(scores.engine)
    return line


def read_lines(text: str) -> tuple[list[Entry], list[str]]:
    """Every entry in a text, oldest first, and a sentence about each line that cannot be read."""
    entries, problems, number, counted = [], [], 1, 0
    for found in _LINE.finditer(text):
        number, counted = number + text.count("\n", counted, found.start()), found.start()
        try:
            entries.append(_entry(found))
        except (ValueError, TypeError, LookupError, RecursionError, zlib.error):
            start = text[max(0, found.start() - 60) : found.start() + 14].rpartition("\n")[2].strip()
            problems.append(
                say("room.newer" if int(found[1]) > VERSION else "room.damaged", line=number, start=start)
            )
    return sorted(entries, key=lambda entry: entry.time), problems


def _entry(found: re.Match[str]) -> Entry:
    data, checksum = ("".join((part or "").split()).lower() for part in found.group(2, 3))
    if int(found[1]) != VERSION or not checksum.startswith(_checksum(data)):
        raise ValueError("checksum")
    *own, share = json.loads(
        zlib.decompress(base64.b32decode(data + "=" * (-len(data) % 8), casefold=True), -15)
    )
    fields = dict(
        zip(
            Entry.__annotations__,
            [*own, share and dict(zip(Share.__annotations__, share, strict=True))],
            strict=True,
        )
    )
    return _ENTRY.validate_python(fields)


_ENTRY = TypeAdapter(Entry)
