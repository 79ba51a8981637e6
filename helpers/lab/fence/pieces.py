"""A reply's pieces, and the question that a server asks of each token: can this still become JSON that fits the schema?

When unsure, the answer is yes (keys in any order, any escape, any run of digits), so a no can be trusted.
"""

import re
from dataclasses import dataclass
from typing import Literal

from ...base.messages import say
from ...engines.shared.engine import Json

Choice = tuple[str, float]  # a token, and the probability that the model gave it


@dataclass(frozen=True)
class Piece:
    """One token, or the byte tokens that only make characters together."""

    text: str
    count: int  # of tokens
    written: Choice  # the first of them
    wishes: tuple[Choice, ...]  # the model's likeliest tokens there, best first
    # "blocked": the likeliest token breaks the schema. "passed_over": it was not taken, and the schema
    # may not be the reason. Servers also penalise repeats, so a difference alone proves nothing.
    fate: Literal["wanted", "blocked", "passed_over"]


def spelled(token: str) -> str:
    """A token as it can be read: white space made visible, and lost bytes called what they are."""
    visible = token.replace(" ", "·").replace("\n", "↵").replace("\t", "→")
    return re.sub(f"{FRAGMENT}+", lambda _: say("tokens.fragment"), visible)


def percent(chance: float) -> str:
    return f"{chance:.0%}" if chance >= 0.01 else f"{chance:.1%}" if chance >= 0.001 else "<0.1%"


FRAGMENT = "\ufffd"  # what a server reports for a token that holds part of a character
_OPENINGS = {"object": "{", "array": "[", "string": '"', "boolean": "tf"}
_STRING = re.compile(r'"((?:[^"\\]|\\.)*)("|\\?\Z)', re.DOTALL)
_WORD = re.compile(r"[a-z]+|[-+.\deE]+", re.ASCII)


class _Verdict(Exception):
    def __init__(self, possible: bool) -> None:
        self.possible = possible


def can_start(text: str, schema: Json) -> bool:
    """`schema` is plain JSON Schema. Types, keys and enums are read; bounds are not."""
    try:
        return not _value(text, schema).strip()
    except _Verdict as verdict:
        return verdict.possible


def _next(text: str, allowed: str) -> str:
    """The text from its next character on, which has to be one of `allowed`."""
    text = text.lstrip(" \t\r\n")
    if not text or text[0] not in allowed:
        raise _Verdict(not text)
    return text


def _value(text: str, schema: Json) -> str:
    """What is left after one value."""
    text = _next(text, _OPENINGS.get(schema.get("type", ""), '{["tfn-0123456789'))
    if text[0] == '"':
        return _string(text, schema.get("enum"))[1]
    if text[0] in "{[":
        return _members(text, schema)
    word = _WORD.findall(text)[0]
    if word[0] in "tfn" and word not in ("true", "false", "null"):
        raise _Verdict(word == text and any(whole.startswith(word) for whole in ("true", "false", "null")))
    return text[len(word) :]


def _members(text: str, schema: Json) -> str:
    close, fields = "}" if text[0] == "{" else "]", schema.get("properties")
    missing, text = set(schema.get("required", ())), text[1:]
    while not text.lstrip().startswith(close):
        inner = schema.get("items", {})
        if close == "}":
            key, text = _string(_next(text, '"'), fields and list(fields))
            text, inner = _next(text, ":")[1:], (fields or {}).get(key, {})
            missing.discard(key)
        text = _next(_value(text, inner), "," + close).removeprefix(",")
    if missing:
        raise _Verdict(False)
    return text.lstrip()[1:]


def _string(text: str, options: list[str] | None) -> tuple[str, str]:
    found = _STRING.match(text)
    assert found  # the caller saw the opening quote, and the end of the text closes any string
    content, closed = found[1], found[2] == '"'
    if options and "\\" not in content:
        pattern = re.escape(content).replace(
            FRAGMENT, r"[^\x00-\x7f]*?(?:(?<=[^\x00-\x7f])|(?=[^\x00-\x7f]))"
        )
        if not any((re.fullmatch if closed else re.match)(pattern, option) for option in options):
            raise _Verdict(False)
    if not closed:
        raise _Verdict(True)
    return content, text[found.end() :]
