"""Checks for lesson 02."""

from typing import Any

from ...base.checks import is_model
from ...planning.schema import Plan, TaskType
from .kit import NotTried, NotYet, tried
from .shapes import accepts, task_data


def check_a(cls: Any) -> None:
    if not is_model(cls):
        raise NotYet("ex02.a_class")
    fields = cls.model_fields
    if not fields:
        raise NotTried
    good = {"task_type": "주문조회", "instruction": "주문을 찾는다", "urgent": True}
    if missing := [name for name in good if name not in fields]:
        raise NotYet("ex02.a_missing", name=missing[0])
    if extra := [name for name in fields if name not in good]:
        raise NotYet("ex02.a_extra", name=extra[0])
    for name in ("instruction", "urgent"):
        if isinstance(fields[name].default, tuple):
            raise NotYet("ex02.a_comma", name=name)
        if not fields[name].description:
            raise NotYet(
                "ex02.a_default" if isinstance(fields[name].default, str) else "ex02.a_describe", name=name
            )
    if fields["instruction"].annotation is not str:
        raise NotYet("ex02.a_str")
    if fields["urgent"].annotation is not bool:
        raise NotYet("ex02.a_bool")
    if accepts(cls, good | {"task_type": "환불실행"}):
        raise NotYet("ex02.a_fence")
    if not all(accepts(cls, good | {"task_type": kind.value}) for kind in TaskType):
        raise NotYet("ex02.a_refuses", data=good)


def check_b(accepted: Any) -> None:
    plans = {
        "refund": [task_data("환불실행")],
        "member_name": [task_data("ORDER_LOOKUP")],
        "empty": [],
        "nine": [task_data("주문조회")] * 9,
    }
    if not isinstance(accepted, dict) or accepted.keys() != plans.keys():
        raise NotYet("ex02.b_form")
    tried(*accepted.values())
    if not all(isinstance(answer, bool) for answer in accepted.values()):
        raise NotYet("ex02.b_form")
    for name, tasks in plans.items():
        if accepted[name] != accepts(Plan, {"tasks": tasks}):
            raise NotYet(f"ex02.b_{name}")
