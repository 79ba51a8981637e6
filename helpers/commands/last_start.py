"""Where the course was last started, and in which edition, so that other commands touch the same files."""

import json
from contextlib import suppress
from pathlib import Path

from ..base.paths import course_folder, home, is_course, write_whole

_FILE = "last-start.json"


def remember(folder: Path, lang: str) -> None:
    data = json.dumps({"version": 1, "folder": str(folder), "lang": lang}).encode()
    with suppress(OSError):  # the course starts all the same
        for place in {home(), home(folder)}:
            write_whole(place / _FILE, data)


def recall() -> tuple[Path, str]:
    """The folder, and the edition or ""."""
    with suppress(OSError, ValueError, LookupError, TypeError):
        last = json.loads((home() / _FILE).read_bytes())
        if is_course(Path(last["folder"])):
            return Path(last["folder"]), last["lang"]
    return course_folder(), ""
