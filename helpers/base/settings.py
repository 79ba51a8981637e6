"""Settings: the environment first, then the nearest .env at or above the working folder."""

import os
import re
from functools import lru_cache
from pathlib import Path

from .errors import SetupError
from .runtime import COMMAND, IN_BROWSER
from .text import decode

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
_INVISIBLE = dict.fromkeys(map(ord, "\0\ufeff\u200b\u2060\u202a\u202c\x1a"))
_QUOTES = "\"'“”‘’"
# A line may be a shell's command for setting the variable, or be in quotes, as cmd's `echo "A=b"` leaves it.
_LINE = re.compile(rf"(?i)(?:export\s+|set\s+|\$env:)?[{_QUOTES}]?([a-z_]\w*)[{_QUOTES}]?\s*[=＝:]\s*(.*)")
_QUOTED = re.compile(rf"[{_QUOTES}](.*?)[{_QUOTES}]\s*(?:#.*)?")


def env_file() -> Path | None:
    if IN_BROWSER:  # a file there would keep a key in the browser's storage
        return None
    here = Path.cwd()
    for folder in (here, *here.parents):
        # Notepad adds .txt to a name without asking, and Explorer hides that it did.
        for name in (".env", ".env.txt"):
            if (folder / name).is_file():
                return folder / name
    return None


def _value(text: str) -> str:
    # A backslash is never an escape: "C:\\new" is what Windows' Copy as path gives.
    quoted = _QUOTED.fullmatch(text)
    return quoted[1] if quoted else re.split(r"(?:^|\s)#", text)[0].strip().strip(_QUOTES)


def _lines(raw: bytes) -> list[str]:
    if b"\0" not in raw[: raw.find(b"\n") + 2] and b"\n" in raw:
        raw = raw.replace(b"\0", b"")  # PowerShell's >> appends UTF-16 to a file that began as UTF-8
    try:
        text, _ = decode(raw)
    except UnicodeError:
        raise SetupError(
            f"Cannot read {env_file()} as text. Save it again as UTF-8. / UTF-8로 다시 저장해 주세요."
        ) from None
    except Exception as error:  # a half-installed chardet may raise anything
        raise SetupError(
            f"Cannot read {env_file()}, because the install is broken ({error}). Run `{COMMAND} start` to finish it."
            f" / `{COMMAND} start`를 실행해 설치를 마쳐 주세요."
        ) from None
    return text.translate(_INVISIBLE).splitlines()


@lru_cache(maxsize=4)
def _parse(raw: bytes) -> dict[str, str]:
    values: dict[str, str] = {}
    for line in _lines(raw):
        if found := _LINE.fullmatch(line.strip()):
            name = found[1].upper()
            # The last one wins, but the example's empty line does not undo a key typed above it.
            values[name] = _value(found[2]) or values.get(name, "")
    return values


def edited(raw: bytes, changes: dict[str, str]) -> str:
    """The file with these values. A line that had another becomes a comment, so that nothing is lost."""
    lines, added = [], dict(changes)
    for line in _lines(raw):
        found = _LINE.fullmatch(line.strip())
        if found and (name := found[1].upper()) in changes:
            if _value(found[2]) == changes[name]:
                added.pop(name, None)
            else:
                line = f"# {line}"
        lines.append(line)
    lines += [f"{name}={value}" for name, value in added.items() if value]
    return "".join(f"{line}\n" for line in lines)


def file_settings() -> dict[str, str]:
    path = env_file()
    try:
        return _parse(path.read_bytes()) if path else {}
    except OSError as error:
        # These errors are in both languages, because the choice of language is in this same file.
        raise SetupError(
            f"Cannot read {path} ({error.strerror}). Check its permissions. / 파일의 권한을 확인하세요."
        ) from None


def setting(name: str) -> str:
    """The value, or "". A variable that is set but empty hides .env: that is how tests keep keys out."""
    value = os.environ.get(name)
    if value is None:
        value = file_settings().get(name, "")
    return value.translate(_INVISIBLE).strip().strip(_QUOTES).strip()


def hidden_settings() -> list[str]:
    """The lines of .env that the environment overrides. One that sets every name has replaced .env on purpose."""
    written = {} if all(name in os.environ for name in NAMES) else file_settings()
    return [name for name in NAMES if written.get(name) and setting(name) != written[name]]
