"""A handed-in line, NAME HARU2-DATA-CHECKSUM: writing one, and finding them in a chat. docs/reference.md has the format.

DATA is made of letters and digits, which a chat, a form and a spreadsheet all leave alone.
"""

import base64
import json
import re
import zlib
from collections.abc import Iterable
from dataclasses import astuple, dataclass
from typing import Annotated, Any

from pydantic import Field, TypeAdapter

from ..base.errors import InputError
from ..base.messages import say
from ..lab.trials.shares import Share, without_folders

VERSION = 2
LONGEST_NAME, LONGEST_DATA = 40, 4000
_LETTERS = "abcdefgh"
# With a lookahead, a line that is cut short cannot hide the next one. Mail may break a long line in two.
_LINE = re.compile(
    rf"(?i)(?=HARU(\d{{1,3}})-([a-z2-7\r\n]{{0,{LONGEST_DATA}}})(?:-\s*([0-9a-f\r\n]{{4,10}}))?)"
)
_FRAGMENT = re.compile(
    rf"(?i)(?P<code>[a-z0-9-]{{1,{LONGEST_DATA + 20}}}) ?(?P<dots>\.\.\.|…)?(?P<quote>[\"'”’»」](?![,;]))?"
)
_Answers = Annotated[str, Field(pattern="^[abc-]*$")]


@dataclass(frozen=True)
class Entry:
    name: Annotated[str, Field(min_length=1, max_length=LONGEST_NAME)]
    time: int
    last: str  # the exercise that was worked on last
    passed: int  # a bit for each exercise
    stuck: int  # the same, for those not passed after a try or a hint
    before: _Answers
    after: _Answers
    share: Share | None
    learner: str  # a random mark that tells namesakes apart; "" in version 1


_ENTRY = TypeAdapter(Entry)


def bits_of(exercises: Iterable[str]) -> int:
    return sum(1 << int(name[:2]) * len(_LETTERS) + _LETTERS.index(name[2]) for name in exercises)


def exercises_in(bits: int) -> list[str]:
    names = (f"{lesson:02}{letter}" for lesson in range(100) for letter in _LETTERS)
    return [name for name in names if bits & bits_of([name])]


def _checksum(data: str) -> str:
    return f"{zlib.crc32(data.encode()) & 0xFFFFFF:06x}"


def write_line(entry: Entry) -> str:
    text = json.dumps(astuple(entry), ensure_ascii=False, separators=(",", ":"))
    data = base64.b32encode(zlib.compress(text.encode(), 9, -15)).decode().rstrip("=").lower()
    if len(data) > LONGEST_DATA:
        raise InputError(say("room.too_long"))
    return f"{entry.name} HARU{VERSION}-{data}-{_checksum(data)}"


def read_lines(text: str) -> tuple[list[Entry], list[str]]:
    """Every entry in a text, oldest first, and a sentence about each line that cannot be read."""
    entries, unread = [], []
    whole: dict[str, int] = {}  # each line that was read, and where it stands last
    for found in _LINE.finditer(text):
        version = int(found[1])
        data, checksum = ("".join((part or "").split()).lower() for part in found.group(2, 3))
        try:
            entries.append(_entry(version, data, checksum))
            whole[f"haru{version}-{data}-{checksum}"] = found.start()
        except (ValueError, TypeError, LookupError, AttributeError, RecursionError, zlib.error):
            unread.append((found.start(), version))
    problems, number, counted = [], 1, 0
    for at, version in unread:
        number, counted = number + text.count("\n", counted, at), at
        if not _is_an_echo(text, at, whole):
            start = text[max(0, at - 60) : at + 14].rpartition("\n")[2].strip()
            problems.append(
                say("room.newer" if version > VERSION else "room.damaged", line=number, start=start)
            )
    return sorted(entries, key=lambda entry: entry.time), problems


def _is_an_echo(text: str, at: int, whole: dict[str, int]) -> bool:
    """Whether the part of a line at `at` is a chat's quotation of it, or was sent again whole.

    Chats word a reply or a reaction in the user's language, so only the punctuation is read.
    """
    fragment = _FRAGMENT.match(text, at)
    if not fragment:
        return False
    if fragment["dots"] and fragment["quote"]:
        return True
    places = [place for line, place in whole.items() if line.startswith(fragment["code"].lower())]
    lead = text[max(0, at - 200) : at].rpartition("\n")[2]
    quoted = fragment["dots"] or fragment["quote"] or re.search(r"(^|\s)>", lead)
    return any(quoted or place > at for place in places)


def _entry(version: int, data: str, checksum: str) -> Entry:
    if not 1 <= version <= VERSION or not checksum.startswith(_checksum(data)):
        raise ValueError("checksum")
    values = json.loads(zlib.decompress(base64.b32decode(data + "=" * (-len(data) % 8), casefold=True), -15))
    *own, share, learner = _from_version_1(values) if version == 1 else values
    share = share and dict(zip(Share.__annotations__, share, strict=True))
    return _ENTRY.validate_python(dict(zip(Entry.__annotations__, [*own, share, learner], strict=True)))


def _from_version_1(values: list[Any]) -> list[Any]:
    """It has no mark, baselines or wording, and may name its model by a path."""
    *own, share = values
    if share:
        at = [*Share.__annotations__].index("model")
        share[at] = ", ".join(dict.fromkeys(map(without_folders, share[at].split(", "))))
        share = [*share, {}, "verdict"]
    return [*own, share, ""]
