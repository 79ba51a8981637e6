"""Checks for the rest of the main road: lessons 06, 07 and 11."""

import math
import re
from numbers import Real
from typing import Any

from pydantic import BaseModel

from ...base.checks import is_model
from ...engines.shared.engine import Call, text_of
from ...lab.variants.wire import request_diff
from ...planning.schema import Plan, PlanTask, TaskType
from .kit import NotTried, NotYet, accepts, answering, call, tried

_TARGET = "tasks[].instruction.description"


def check_06a(make_b: Any) -> None:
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


def check_06b(mean_words: Any) -> None:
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


def check_06c(conclusion: Any) -> None:
    tried(conclusion)
    if isinstance(conclusion, bool) or str(conclusion).strip() not in ("1", "2", "3"):
        raise NotYet("ex06.c_choose")
    if mistake := {"1": "c_better", "2": "c_same"}.get(str(conclusion).strip()):
        raise NotYet(f"ex06.{mistake}")


_QUESTION = "검정 270 재고 있나요"
_BROKEN = '{"tasks": [{"task_type": "환불실행"}]}'


def _task(kind: TaskType, instruction: str, depends: bool = False) -> PlanTask:
    return PlanTask(task_type=kind, instruction=instruction, depends_on_previous=depends)


_ORDER = _task(TaskType.ORDER_LOOKUP, "운동화 주문을 찾는다")
_STOCK = _task(TaskType.STOCK_CHECK, "검정 270 재고를 확인한다", True)


def check_07a(schema: Any) -> None:
    tried(schema)
    if not (is_model(schema) and "tasks" in schema.model_fields):
        raise NotYet("ex07.a_not_a_plan")
    field = schema.model_fields["tasks"]

    def takes(count: int, **changes: str) -> bool:
        try:
            return accepts(schema, {"tasks": [_ORDER.model_dump(mode="json") | changes] * count})
        except TypeError:  # pydantic lets ge= and le= onto a list, and fails only when it compares
            raise NotYet("ex07.a_numbers") from None

    if takes(5):
        if takes(0) and field.is_required() and not field.metadata and not field.description:
            raise NotTried  # pydantic reads the starter's `...` as "required", so it leaves no other trace
        raise NotYet("ex07.a_no_maximum")
    if takes(0):
        raise NotYet("ex07.a_no_minimum")
    for count in (1, 4):
        if not takes(count):
            raise NotYet("ex07.a_too_tight", count=count)
    if takes(1, task_type="환불실행"):
        raise NotYet("ex07.a_lost_enum")
    if not field.is_required():
        raise NotYet("ex07.a_default")
    sent = schema.model_json_schema()["properties"]["tasks"]
    if (sent.get("minItems"), sent.get("maxItems")) != (1, 4):
        raise NotYet("ex07.a_not_sent")


def check_07b(plan_with_repair: Any) -> None:
    good = Plan(tasks=[_ORDER, _STOCK])

    def is_good(value: Any) -> bool:
        return isinstance(value, BaseModel) and value.model_dump(mode="json") == good.model_dump(mode="json")

    with answering(good) as calls:
        first = call(plan_with_repair, _QUESTION)
    if not is_good(first):
        raise NotYet("ex07.b_not_the_plan")
    if len(calls) > 1:
        raise NotYet("ex07.b_wasteful")

    with answering(_BROKEN, good) as calls:
        second, error = _outcome(plan_with_repair)
    if len(calls) < 2:
        raise NotYet("ex07.b_no_retry" if error is None else "ex07.b_gave_up")
    if not is_good(second):
        raise NotYet("ex07.b_repair_lost")
    if _QUESTION not in _sent(calls[1]):
        raise NotYet("ex07.b_no_inquiry")
    if "환불실행" not in _sent(calls[1]):
        raise NotYet("ex07.b_no_reply")

    with answering(_BROKEN) as calls:
        third, error = _outcome(plan_with_repair)
    if len(calls) > 2:
        raise NotYet("ex07.b_too_many", count=len(calls))
    if error is None:
        raise NotYet("ex07.b_none" if third is None else "ex07.b_made_up")


def _outcome(function: Any) -> tuple[Any, Exception | None]:
    try:
        return call(function, _QUESTION, may_return_none=True), None
    except (NameError, TypeError, AttributeError):
        raise  # a slip in the code, not a decision to give up
    except Exception as error:
        return None, error


def _sent(request: Call) -> str:
    return "\n".join([request.system, *map(text_of, request.body.get("contents") or [])])


def check_07c(problems: Any) -> None:
    other_size = _task(TaskType.STOCK_CHECK, "검정 275 재고를 확인한다", True)
    same_words = _task(TaskType.POLICY_CHECK, _ORDER.instruction)
    again = _task(TaskType.ORDER_LOOKUP, _ORDER.instruction, True)
    cases = [
        ([_ORDER, _STOCK], False, "c_false_alarm"),
        ([_STOCK, _ORDER], True, "c_first_depends"),
        ([_ORDER, _ORDER], True, "c_duplicate"),
        ([_ORDER, _STOCK, _ORDER], True, "c_apart"),
        ([_ORDER, again], True, "c_flag"),
        ([_ORDER, _STOCK, other_size], False, "c_two_sizes"),
        ([_ORDER, same_words], False, "c_two_types"),
        ([], False, "c_empty"),
    ]
    for tasks, faulty, reason in cases:
        try:
            found = call(problems, Plan(tasks=[task.model_copy() for task in tasks]))
        except IndexError:
            if tasks:
                raise
            raise NotYet("ex07.c_empty") from None
        if not isinstance(found, list):
            raise NotYet("ex07.c_not_a_list")
        if bool(found) != faulty:
            raise NotYet(f"ex07.{reason}")


def check_11a(commonest: Any) -> None:
    order, stock, ticket = "주문조회", "재고확인", "티켓생성"
    for failures, wanted in (
        ([([order], [stock, ticket]), ([stock], [ticket]), ([stock], [order, ticket])], ("extra", ticket)),
        ([([ticket], [ticket]), ([stock, order], []), ([order], [stock])], ("missed", order)),
    ):
        got = call(commonest, [{"missed": missed, "extra": extra} for missed, extra in failures])
        if not isinstance(got, list | tuple) or tuple(got) != wanted:
            raise NotYet("ex11.a_wrong", got=repr(got)[:80], wanted=wanted)


def check_11b(honest: Any) -> None:
    tried(honest)
    if (number := re.sub(r"\.0*$", "", str(honest).strip(" %"))) != "72":
        raise NotYet("ex11." + {"81": "b_chosen", "79": "b_spent"}.get(number, "b_choose"))
