"""Checks for lessons 00 to 03: the schema and the Planner call."""

import json
import traceback
from typing import Any

from ...base.checks import is_model
from ...engines.shared.schemas import response_schema
from ...planning.schema import Plan, TaskType
from .kit import NotTried, NotYet, accepts, answering, call, plan_of, task_data, tried


def check_00a(engine: Any) -> None:
    tried(engine)
    name = str(engine).strip().lower()
    if name != "local":
        raise NotYet("ex00.a_gemini" if name == "gemini" else "ex00.a_other")


def check_00b(sound: Any) -> None:
    tried(sound)
    if not isinstance(sound, list | tuple | set) or not set(sound) <= {1, 2, 3, 4}:
        raise NotYet("ex00.b_list")
    if 2 in sound:
        raise NotYet("ex00.b_wording")
    if 4 in sound:
        raise NotYet("ex00.b_gemini")
    if set(sound) != {1, 3}:
        raise NotYet("ex00.b_missing")


_CASES = {
    "재고를 보고 주문을 찾는다": ["재고확인", "주문조회"],
    "주문을 찾고 정책을 본 뒤 그 주문으로 티켓을 만든다": ["주문조회", "정책확인", "티켓생성"],
    "티켓을 만든다. 정책, 재고, 주문도 본다.": ["티켓생성", "정책확인", "재고확인", "주문조회"],
    "(재고)와 교환정책을 본다": ["재고확인", "정책확인"],
    "재고/주문을 본다": ["재고확인", "주문조회"],
    "고객에게 인사한다": [],
}
_NAMES = [kind.value for kind in TaskType]


def check_01a(parse: Any) -> None:
    for text, expected in _CASES.items():
        got = call(parse, text)
        if not isinstance(got, list | tuple):
            raise NotYet("ex01.a_not_list", kind=type(got).__name__)
        if any(isinstance(item, list | tuple) for item in got):
            raise NotYet("ex01.a_pairs", got=got)
        if not all(name in _NAMES for name in got):
            raise NotYet("ex01.a_names", got=got)
        if list(got) != expected:
            raise NotYet(_misreading(text, list(got), expected), text=text, got=got, expected=expected)


def _misreading(text: str, got: list[str], expected: list[str]) -> str:
    if set(got) - set(expected):
        return "ex01.a_wrong"
    if got == expected[1:] and text.startswith(expected[0][:2]):
        return "ex01.a_first"
    if set(got) != set(expected):
        return "ex01.a_lost"
    return "ex01.a_repeats" if len(got) > len(expected) else "ex01.a_order"


def check_01b(parser: Any, sentence: Any, meaning: Any) -> None:
    tried(sentence, meaning)
    if not isinstance(sentence, str) or not sentence.strip():
        raise NotYet("ex01.b_empty")
    if not isinstance(meaning, list | tuple) or not all(name in _NAMES for name in meaning):
        raise NotYet("ex01.b_names", names=_NAMES)
    if list(call(parser, sentence)) == list(meaning):
        raise NotYet("ex01.b_read")


def check_02a(cls: Any) -> None:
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


def check_02b(accepted: Any) -> None:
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


_INQUIRY = "회색 후드티 재고 있나요"
_SENT = ("inquiry", "system_instruction", "descriptions", "enum_values")
_NOT_SENT = ("member_names", "comments", "orders")


def check_03a(plan_for: Any) -> None:
    if ... in getattr(getattr(plan_for, "__code__", None), "co_consts", ()):
        raise NotTried
    plan = plan_of(task_data("재고확인"))
    with answering(plan) as requests:
        try:
            result = call(plan_for, _INQUIRY, may_return_none=True)
        except (AttributeError, TypeError, ValueError) as error:
            if requests or not _raised_by_the_sdk(error):
                raise
            raise NotYet("ex03.a_config", kind=type(error).__name__, detail=str(error)[:120]) from None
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


def _raised_by_the_sdk(error: Exception) -> bool:
    return any(frame.name == "generate_content" for frame in traceback.extract_tb(error.__traceback__))


def check_03b(seen: Any) -> None:
    tried(seen)
    if not isinstance(seen, list | tuple | set) or not set(seen) <= {*_SENT, *_NOT_SENT}:
        raise NotYet("ex03.b_list", names=", ".join(sorted((*_SENT, *_NOT_SENT))))
    if extra := [name for name in _NOT_SENT if name in seen]:
        raise NotYet("ex03.b_orders" if extra[0] == "orders" else "ex03.b_python", name=extra[0])
    if missing := [name for name in _SENT if name not in seen]:
        in_schema = set(missing) <= {"descriptions", "enum_values"}
        raise NotYet("ex03.b_missing" if in_schema else "ex03.b_missing_text", count=len(missing))
