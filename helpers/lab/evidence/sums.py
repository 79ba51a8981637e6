"""The sums that the agent is given."""

import csv
import math
from collections.abc import Iterable
from dataclasses import dataclass

from ...agent.tools import TOOLS, evaluate
from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import DATA


@dataclass(frozen=True)
class Sum:
    id: str
    expression: str
    answer: float

    @property
    def text(self) -> str:
        return self.expression


class Sums(list[Sum]):
    tools = TOOLS  # add, subtract, multiply, divide and validate, as lesson 09 writes them


def load_sums() -> Sums:
    """The twenty shipped sums: three operations each, with a whole number at every step."""
    with (DATA / "sums.csv").open(encoding="utf-8", newline="") as file:
        return Sums(Sum(row["id"], row["expression"], int(row["answer"])) for row in csv.DictReader(file))


def as_sums(given: Iterable[Sum | str]) -> list[Sum]:
    """Loaded sums, or a learner's own as text. Their answers are worked out here."""
    items = list(given) if isinstance(given, Iterable) and not isinstance(given, str) else []
    if not items:
        raise InputError(say("evidence.no_sums"))
    return [item if isinstance(item, Sum) else _own(number, item) for number, item in enumerate(items, 1)]


def _own(number: int, text: object) -> Sum:
    try:
        if isinstance(text, str) and math.isfinite(answer := evaluate(text)):
            return Sum(f"#{number}", text.strip(), answer)
    except (ValueError, ArithmeticError):
        pass
    raise InputError(say("evidence.bad_sum", number=number, text=repr(text)[:80]))
