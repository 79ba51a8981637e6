"""Checks for lesson 06."""

import math
from numbers import Real
from typing import Any

from ...base.checks import is_model
from ...lab.variants.wire import request_diff
from ...planning.schema import Plan, PlanTask, TaskType
from .kit import NotYet, call, tried

_TARGET = "tasks[].instruction.description"


def check_a(make_b: Any) -> None:
    schema = make_b if is_model(make_b) else call(make_b)
    if not is_model(schema) or "tasks" not in schema.model_fields:
        raise NotYet("ex06.a_not_plan")
    diff = request_diff(Plan, schema)
    changes = {change.path: change.after for change in diff.changes}
    others = [path for path in changes if path != _TARGET]
    if diff.warnings:
        raise NotYet("ex06.a_never_sent")
    if diff.same:
        raise NotYet("ex06.a_same")
    if _TARGET in changes and not changes[_TARGET]:
        raise NotYet("ex06.a_no_description")
    if others and all(path.endswith("title") for path in others):
        raise NotYet("ex06.a_renamed")
    if others:
        raise NotYet("ex06.a_more", paths=", ".join(others))


def _plan(*instructions: str) -> Plan:
    kind = TaskType.ORDER_LOOKUP
    return Plan(
        tasks=[PlanTask(task_type=kind, instruction=i, depends_on_previous=False) for i in instructions]
    )


def check_b(mean_words: Any) -> None:
    for texts, counts in (
        (("운동화 주문 찾기", "검정 270 재고가 남았는지 확인한다 오늘"), (3, 6)),
        (("반품  기한", "환불", " 배송비는 누가 내는지 확인 "), (2, 1, 4)),
    ):
        got, wanted = call(mean_words, _plan(*texts)), sum(counts) / len(counts)
        if not isinstance(got, Real):
            raise NotYet("ex06.b_not_number", kind=type(got).__name__)
        if not math.isclose(got, wanted, abs_tol=0.05):
            mistakes = {
                sum(counts): "b_sum",
                sum(map(len, texts)) / len(texts): "b_characters",
                sum(len(text.split(" ")) for text in texts) / len(texts): "b_spaces",
            }
            key = mistakes.get(float(got), "b_wrong")
            raise NotYet(
                f"ex06.{key}", counts=", ".join(map(str, counts)), got=f"{got:.3g}", wanted=f"{wanted:.3g}"
            )
    try:
        empty = call(mean_words, _plan(), may_return_none=True)
    except (ZeroDivisionError, ValueError):  # statistics.mean raises a ValueError
        raise NotYet("ex06.b_empty_raises") from None
    if empty is not None:
        raise NotYet("ex06.b_empty_number")


def check_c(conclusion: Any) -> None:
    tried(conclusion)
    if isinstance(conclusion, bool) or str(conclusion).strip() not in ("1", "2", "3"):
        raise NotYet("ex06.c_choose")
    if mistake := {"1": "c_better", "2": "c_same"}.get(str(conclusion).strip()):
        raise NotYet(f"ex06.{mistake}")
