"""Settings: the environment first, then the nearest .env at or above the working folder."""

import codecs
import os
import re
from functools import lru_cache
from pathlib import Path

from .errors import SetupError

KEYS = ("GEMINI_API_KEY", "GOOGLE_API_KEY", "HARU_API_KEY")
NAMES = (
    *KEYS,
    "GOOGLE_GEMINI_BASE_URL",
    "HARU_BASE_URL",
    "HARU_ENGINE",
    "HARU_HOME",
    "HARU_LANG",
    "HARU_MAX_TOKENS",
    "HARU_MODEL",
    "HARU_RECORD",
    "HARU_RECORDINGS",
    "HARU_RPM",
    "HARU_TEMPERATURE",
    "HARU_TIMEOUT",
)

# Text copied from a web page or a chat brings invisible characters and curly quotes with it.
_INVISIBLE = dict.fromkeys(map(ord, "\ufeff\u200b\u2060\u202a\u202c\x1a"))
_QUOTES = "\"'“”‘’"
# A line may be a shell's command for setting the variable, or be in quotes, as cmd's `echo "A=b"` leaves it.
_LINE = re.compile(rf"(?i)(?:export\s+|set\s+|\$env:)?[{_QUOTES}]?([a-z_]\w*)[{_QUOTES}]?\s*[=＝:]\s*(.*)")
_QUOTED = re.compile(rf"[{_QUOTES}](.*?)[{_QUOTES}]\s*(?:#.*)?")


def env_file() -> Path | None:
    here = Path.cwd()
    for folder in (here, *here.parents):
        # Notepad adds .txt to a name without asking, and Explorer hides that it did.
        for name in (".env", ".env.txt"):
            if (folder / name).is_file():
                return folder / name
    return None


def _decode(raw: bytes) -> str:
    if raw.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return raw.decode("utf-16", errors="replace")
    if b"\0" in raw[:2]:
        return raw.decode("utf-16-be" if raw[:1] == b"\0" else "utf-16-le", errors="replace")
    # PowerShell's `>>` appends UTF-16 to a UTF-8 file. Names and keys are ASCII, so they survive this.
    raw = raw.replace(b"\0", b"")
    try:
        return raw.decode("utf-8-sig")
    except UnicodeDecodeError:
        return raw.decode("cp949", errors="replace")


def _value(text: str) -> str:
    # A backslash is never an escape: "C:\\new" is what Windows' Copy as path gives.
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] if quoted else re.split(r"(?:^|\s)#", text)[0].strip().strip(_QUOTES)


@lru_cache(maxsize=4)
def _parse(raw: bytes) -> dict[str, str]:
    values: dict[str, str] = {}
    for line in _decode(raw).translate(_INVISIBLE).splitlines():
        if found := _LINE.fullmatch(line.strip()):
            name = found[1].upper()
            # The last one wins, but the example's empty line does not undo a key typed above it.
            values[name] = _value(found[2]) or values.get(name, "")
    return values


def file_settings() -> dict[str, str]:
    path = env_file()
    try:
        return _parse(path.read_bytes()) if path else {}
    except OSError as error:
        # Not from the catalogue: choosing a language would read this same file.
        raise SetupError(
            f"Cannot read {path} ({error.strerror}). Check its permissions. / 파일의 권한을 확인하세요."
        ) from None


def setting(name: str) -> str:
    """The value, or "". A variable that is set but empty hides .env: that is how tests keep keys out."""
    value = os.environ.get(name)
    if value is None:
        value = file_settings().get(name, "")
    return value.translate(_INVISIBLE).strip().strip(_QUOTES).strip()
