"""Checks for lesson 00."""

from typing import Any

from .kit import NotYet, tried


def check_a(engine: Any) -> None:
    tried(engine)
    name = str(engine).strip().lower()
    if name != "local":
        raise NotYet("ex00.a_gemini" if name == "gemini" else "ex00.a_other")


def check_b(sound: Any) -> None:
    tried(sound)
    if not isinstance(sound, list | tuple | set) or not set(sound) <= {1, 2, 3, 4}:
        raise NotYet("ex00.b_list")
    if 2 in sound:
        raise NotYet("ex00.b_wording")
    if 4 in sound:
        raise NotYet("ex00.b_gemini")
    if set(sound) != {1, 3}:
        raise NotYet("ex00.b_missing")
