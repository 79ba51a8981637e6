"""The catalogue of everything a learner reads. `say("engine.bad_key")` is [bad_key] in engine.toml."""

import tomllib
from functools import cache
from pathlib import Path

from ..settings import setting


def language() -> str:
    """HARU_LANG if set; otherwise Korean inside the Korean edition's folder, so both share their code."""
    named = setting("HARU_LANG").lower()
    if named:
        return "ko" if named.startswith("ko") else "en"
    here = Path.cwd().parts
    return "ko" if here[-1:] == ("ko",) or here[-2:] == ("ko", "solutions") else "en"


@cache
def catalogue(area: str) -> dict[str, dict[str, str]]:
    return tomllib.loads((Path(__file__).parent / f"{area}.toml").read_text(encoding="utf-8"))


def say(key: str, /, *, in_language: str = "", **values: object) -> str:
    area, name = key.split(".", 1)
    return catalogue(area)[name][in_language or language()].format(**values)
