"""English in place of the Korean in the lessons' code and outputs, for a reader who has no Korean."""

import re
import tomllib
from functools import cache
from html import escape
from pathlib import Path

from . import published

HANGUL = re.compile(r"[가-힣ㄱ-ㅣ][가-힣ㄱ-ㅣ ]*")
MARK = '<i class="english">'


@cache
def _phrases() -> dict[str, str]:
    phrases: dict[str, str] = tomllib.loads(published(Path("lessons/talk/english.toml")))
    # The English edition's cards gloss a task type themselves, as in 주문조회 (order).
    return phrases | {f"{korean} ({english})": english for korean, english in phrases.items()}


def translated(html: str, language: str, keep_korean: bool = False) -> str:
    """Each known phrase is replaced, or with `keep_korean` followed, by its English. Part of a word is not a phrase."""
    if language != "en":
        return html
    phrases = _phrases()
    known = "|".join(map(re.escape, sorted(phrases, key=len, reverse=True)))

    def replace(found: re.Match[str]) -> str:
        english = escape(phrases[found[0]])
        return f"{found[0]} {MARK}({english})</i>" if keep_korean else f"{MARK}{english}</i>"

    return re.sub(rf"(?<![가-힣])(?:{known})(?![가-힣])", replace, html)
