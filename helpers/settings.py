"""Settings: the environment first, then the nearest .env at or above the working folder."""

import codecs
import io
import os
from functools import lru_cache
from pathlib import Path

from dotenv import dotenv_values

from .errors import SetupError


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


@lru_cache(maxsize=4)
def _parse(raw: bytes) -> dict[str, str | None]:
    lines = [line.strip() for line in _decode(raw).splitlines()]
    # cmd's `echo "A=b" > .env` keeps the quotes around the whole line.
    lines = [line.strip("\"'") if line[:1] in "\"'" else line for line in lines]
    return dotenv_values(stream=io.StringIO("\n".join(lines)), interpolate=False)


def setting(name: str) -> str:
    """The value, or "". A variable that is set but empty hides .env: that is how tests keep keys out."""
    value = os.environ.get(name)
    if value is None and (path := env_file()):
        try:
            value = _parse(path.read_bytes()).get(name)
        except OSError as error:
            # Not from the catalogue: choosing a language would read this same file.
            raise SetupError(
                f"Cannot read {path} ({error.strerror}). Check its permissions. / 파일의 권한을 확인하세요."
            ) from None
    return (value or "").strip().strip("\"'“”‘’").strip()
