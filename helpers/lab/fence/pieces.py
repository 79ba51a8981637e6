"""A piece of a reply, with what the model wanted to write there."""

import re
from dataclasses import dataclass
from typing import Literal

from ...base.messages import say
from .grammar import FRAGMENT

Choice = tuple[str, float]  # a token, and the probability that the model gave it


@dataclass(frozen=True)
class Piece:
    """One token, or the byte tokens that only make characters together."""

    text: str
    count: int  # of tokens
    written: Choice  # the first of them
    wishes: tuple[Choice, ...]  # the model's likeliest tokens there, best first
    # "blocked": the first wish breaks the schema. "passed_over": a first wish was not taken, and the schema
    # cannot be shown to be why. Servers also penalise repeats, so a difference alone proves nothing.
    fate: Literal["wanted", "blocked", "passed_over"]


def spelled(token: str) -> str:
    """A token as it can be read: white space made visible, and lost bytes called what they are."""
    visible = token.replace(" ", "·").replace("\n", "↵").replace("\t", "→")
    return re.sub(f"{FRAGMENT}+", lambda _: say("tokens.fragment"), visible)


def percent(chance: float) -> str:
    return f"{chance:.0%}" if chance >= 0.01 else f"{chance:.1%}" if chance >= 0.001 else "<0.1%"
