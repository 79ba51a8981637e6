"""The shipped cases, and judging a reply by one. The patterns were written without sight of the desk."""

import re
import tomllib
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import DATA
from ...planning.schema import Plan, PlanTask
from ...planning.wording.figures import figures_in, sentences

PARTS = ("development", "held_out")
_FIGURE = re.compile(r"\d{4}-\d\d-\d\d|\d+(원|개|일|개월)")


@cache
def _read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / "answers" / f"{name}.toml").read_text(encoding="utf-8"))


@dataclass(frozen=True)
class Case:
    part: str
    customer: str
    inquiry: str
    plan: list[list[Any]]
    gives: list[str]  # each a claim's name, a figure or a pattern
    false: list[str]
    unasked: list[str]  # true, and a sign that everything was pasted
    ticket: bool

    @property
    def right_plan(self) -> Plan:
        return Plan.model_validate(
            {"tasks": [dict(zip(PlanTask.model_fields, t, strict=True)) for t in self.plan]}
        )

    def judge(self, reply: str, ticket: bool) -> dict[str, list[str]]:
        """What is wrong, by kind. The case passes if every list is empty."""
        return {
            "missing": [entry for entry in self.gives if not _says(reply, entry)],
            "false": [entry for entry in self.false if _says(reply, entry)],
            "unasked": [entry for entry in self.unasked if _says(reply, entry)],
            "ticket": [] if ticket == self.ticket else ["unasked" if ticket else "missing"],
        }


def load_cases(part: str | None = None) -> list[Case]:
    if part is not None and part not in PARTS:
        raise InputError(say("answers.unknown_part", name=repr(part)[:40], names=", ".join(PARTS)))
    return [Case(name, **case) for name in PARTS if part in (None, name) for case in _read(name)["case"]]


def _says(reply: str, entry: str) -> bool:
    if _FIGURE.fullmatch(entry):
        return figures_in(entry)[-1].key in {figure.key for figure in figures_in(reply)}
    pattern = _read("claims").get(entry, entry)
    return any(re.search(pattern, line, re.IGNORECASE) for line in sentences(reply))
