"""A user's file as text."""

import re

_ENCODINGS = ["utf-8", "utf-8-sig", "cp949", "utf-16", "utf-16-le", "utf-16-be", "utf-32", "cp1252"]


def decode(data: bytes, encoding: str | None = None, errors: str = "strict") -> tuple[str, str]:
    """The text and the name of its encoding. Raises UnicodeError if it is not text in that one, or in any of ours."""
    import chardet  # imported here, because the doctor has to start without it

    # ASCII words say nothing about the encoding, and many of them would outweigh one Korean word.
    wide = b"\0" in data.rstrip(b"\0")
    sample = data if wide else b" ".join([*re.findall(rb"[!-~]{0,3}[\x80-\xff][!-\xff]*", data), b""])
    encoding = encoding or chardet.detect(sample, include_encodings=_ENCODINGS)["encoding"] or "utf-8"
    return data.decode(encoding, errors), encoding.upper()
