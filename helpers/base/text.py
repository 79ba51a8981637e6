"""A user's file as text."""

_ENCODINGS = ["utf_8", "cp949", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]


def decode(data: bytes) -> tuple[str, str]:
    """The text and the name of its encoding, which is "" if it is in none that we read."""
    from charset_normalizer import from_bytes  # late: the doctor has to start without it

    best = from_bytes(data, cp_isolation=_ENCODINGS).best()
    return ("", "") if best is None else (str(best), best.encoding.upper().replace("_", "-"))
