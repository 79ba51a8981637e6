"""The catalogue of everything a learner reads. `say("engine.bad_key")` is [bad_key] in engine.toml."""

import tomllib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path

from ..errors import SetupError
from ..runtime import COMMAND, IN_BROWSER
from ..settings import setting

_edition = ""


def language() -> str:
    """HARU_LANG if set; else a command's edition; else Korean inside the Korean edition's folder."""
    with suppress(SetupError):  # an unreadable .env must not stop other errors from being worded
        if named := setting("HARU_LANG").lower():
            return "ko" if named.startswith("ko") else "en"
    here = Path.cwd().parts
    return _edition or ("ko" if here[-1:] == ("ko",) or here[-2:] == ("ko", "solutions") else "en")


@contextmanager
def in_edition(name: str) -> Iterator[None]:
    """For a command, which has no notebook's folder to go by. Not HARU_LANG, which its kernels would inherit."""
    global _edition
    _edition = name
    try:
        yield
    finally:
        _edition = ""


@cache
def catalogue(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / f"{area}.toml").read_text(encoding="utf-8"))


def say(key: str, /, *, in_language: str = "", **values: object) -> str:
    area, name = key.split(".", 1)
    if IN_BROWSER and f"{name}_in_browser" in catalogue(area):  # where there is no .env and no terminal
        name += "_in_browser"
    return catalogue(area)[name][in_language or language()].format(haru=COMMAND, **values)
