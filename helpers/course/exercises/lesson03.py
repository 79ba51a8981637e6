"""Checks for lesson 03."""

import json
from typing import Any

from ...engines.dialect import response_schema
from .kit import NotTried, NotYet, answering, call, tried
from .shapes import plan_of, task_data

_INQUIRY = "회색 후드티 재고 있나요"
_SENT = ("inquiry", "system_instruction", "descriptions", "enum_values")
_NOT_SENT = ("member_names", "comments", "orders")


def check_a(plan_for: Any) -> None:
    if ... in getattr(getattr(plan_for, "__code__", None), "co_consts", ()):
        raise NotTried
    plan = plan_of(task_data("재고확인"))
    with answering(plan) as requests:
        result = call(plan_for, _INQUIRY, may_return_none=True)
    if len(requests) != 1:
        raise NotYet("ex03.a_calls", count=len(requests))
    request = requests[0]
    if _INQUIRY not in json.dumps(request.body, ensure_ascii=False):
        raise NotYet("ex03.a_inquiry")
    if request.config.get("responseMimeType") != "application/json":
        raise NotYet("ex03.a_mime")
    fields = (response_schema(request) or {}).get("properties", {})
    if "tasks" not in fields:
        raise NotYet("ex03.a_one_task" if "task_type" in fields else "ex03.a_schema")
    if isinstance(result, str):
        raise NotYet("ex03.a_text")
    if isinstance(result, dict):
        raise NotYet("ex03.a_dict")
    if not hasattr(result, "tasks") or result.model_dump(mode="json") != plan.model_dump(mode="json"):
        raise NotYet("ex03.a_result", kind=type(result).__name__)


def check_b(seen: Any) -> None:
    tried(seen)
    if not isinstance(seen, list | tuple | set) or not set(seen) <= {*_SENT, *_NOT_SENT}:
        raise NotYet("ex03.b_list", names=", ".join(sorted((*_SENT, *_NOT_SENT))))
    if extra := [name for name in _NOT_SENT if name in seen]:
        raise NotYet("ex03.b_orders" if extra[0] == "orders" else "ex03.b_python", name=extra[0])
    if missing := [name for name in _SENT if name not in seen]:
        raise NotYet("ex03.b_missing", count=len(missing))
