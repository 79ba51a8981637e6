"""The commands that the message files tell a reader to type."""

import re
import tomllib

from helpers.base.paths import COURSE

_COMMAND = re.compile(r"(?:\{haru\}|%pip|(?<![\w.])(?:python3?|py|haru|pip|jupyter|ollama))(?: [-!-_a-~]+)+")


def advised():
    found = set()
    for path in (COURSE / "helpers" / "base" / "messages").glob("*.toml"):
        for key, texts in tomllib.loads(path.read_text(encoding="utf-8")).items():
            if (path.stem, key) != ("cli", "more"):  # which is about run.py itself
                found |= {one for text in texts.values() for one in _COMMAND.findall(text)}
    return sorted(found)
