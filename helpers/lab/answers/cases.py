"""The shipped cases: an inquiry, a right plan, and what the reply must do. docs/answers.md gives the format."""

import tomllib
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import DATA
from ...planning.schema import Plan, PlanTask

USUAL_PARTS = ("development", "held_out")
PARTS = (*USUAL_PARTS, "desk_development", "desk_held_out")
# For a plan that gives only its types. They are the same for every case, so they give no answer away.
_INSTRUCTIONS = {
    "주문조회": "주문 확인",
    "정책확인": "규정 확인",
    "재고확인": "상품 확인",
    "티켓생성": "요청 접수",
}


@dataclass(frozen=True)
class Case:
    part: str
    customer: str
    inquiry: str
    plan: Sequence[str | list[Any]] = ()  # each task is its type, or all three of its fields
    rows: Sequence[str] = ()  # the orders, products and passages that the reply must rest on; "a|b" is either
    may: Sequence[str] = ()  # others that it may mention
    gives: Sequence[str] = ()  # figures that it must give
    never: Sequence[str] = ()  # figures that it must not give
    declines: bool = False  # the shop cannot answer, and the reply must say so
    tickets: Sequence[str] = ()  # requests that must be filed, such as "취소 H1037"
    may_file: Sequence[str] = ()

    @property
    def right_plan(self) -> Plan:
        tasks = [[task, _INSTRUCTIONS[task], False] if isinstance(task, str) else task for task in self.plan]
        return Plan.model_validate(
            {"tasks": [dict(zip(PlanTask.model_fields, t, strict=True)) for t in tasks]}
        )


def load_cases(part: str | None = None) -> list[Case]:
    if part is not None and part not in PARTS:
        raise InputError(say("answers.unknown_part", name=repr(part)[:40], names=", ".join(PARTS)))
    return [
        Case(name, **case)
        for name in ([part] if part else USUAL_PARTS)
        for case in tomllib.loads((DATA / "answers" / f"{name}.toml").read_text(encoding="utf-8"))["case"]
    ]
