"""A text file's bytes as text. A wrong guess would send nonsense to a model, so a doubtful file is refused."""

import codecs
import re

from ...base.errors import InputError
from ...base.messages import say

_MARKS = (  # UTF-32's mark begins with UTF-16's, so it comes first
    (codecs.BOM_UTF32_LE, "UTF-32"),
    (codecs.BOM_UTF32_BE, "UTF-32"),
    (codecs.BOM_UTF16_LE, "UTF-16"),
    (codecs.BOM_UTF16_BE, "UTF-16"),
    (codecs.BOM_UTF8, "UTF-8"),
)
_SAMPLE = 65_536
_BINARY = re.compile(r"[\x00-\x07\x0e-\x19]")


def decode(data: bytes) -> tuple[str, str]:
    """The text, and the name of the encoding that it was in."""
    encoding = next((name for mark, name in _MARKS if data.startswith(mark)), "") or _guess(data)
    try:
        text = data.decode(encoding)
    except UnicodeDecodeError as error:
        line = data[: error.start].decode(encoding, "replace").count("\n") + 1
        raise InputError(say("files.damaged_text", line=line, encoding=encoding)) from None
    start = text[:_SAMPLE]
    if len(_BINARY.findall(start)) > 2 + len(start) / 50 or start.startswith(("%PDF", "{\\rtf")):
        raise InputError(say("files.other_format"))
    return text.lstrip("\ufeff").rstrip("\x00\x1a"), encoding


def _guess(data: bytes) -> str:
    start = data[:_SAMPLE].rstrip(b"\x00")
    if start.count(0) > len(start) / 25:  # in UTF-16, half of every space and line end is a zero
        return "UTF-16-LE" if start[1::2].count(0) >= start[::2].count(0) else "UTF-16-BE"
    first = re.search(rb"[\x80-\xff]", data)
    if first is None:
        return "UTF-8"
    sample = data[first.start() : first.start() + _SAMPLE]
    as_utf8 = sample.decode("utf-8", "replace")
    if as_utf8.count("\ufffd") <= sample.count("\ufffd".encode()) + len(_foreign(as_utf8)) / 5:
        return "UTF-8"
    # Nearly any bytes are valid CP949, but real Korean keeps to the common syllables, jamo and symbols.
    letters = [letter.encode("cp949", "replace") for letter in _foreign(sample.decode("cp949", "replace"))]
    if sum(b"\xa1\xa1" <= pair <= b"\xc8\xfe" and pair[-1] > 0xA0 for pair in letters) > 0.8 * len(letters):
        return "CP949"
    if not re.search(rb"[\x80-\xff]{4}", sample):  # an accent or a curly quote here and there
        return "Windows-1252"
    raise InputError(say("files.unknown_encoding"))


def _foreign(text: str) -> list[str]:
    return [letter for letter in text if not letter.isascii()]
