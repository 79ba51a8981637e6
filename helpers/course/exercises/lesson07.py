"""Lesson 07: a bound that holds, one repair, and faults that no schema can see."""

from typing import Any

from pydantic import BaseModel

from ...base.checks import is_model
from ...engines.base import Call, text_of
from ...planning.schema import Plan, PlanTask, TaskType
from .kit import NotTried, NotYet, answering, call, tried
from .shapes import accepts

_QUESTION = "검정 270 재고 있나요"
_BROKEN = '{"tasks": [{"task_type": "환불실행"}]}'


def _task(kind: TaskType, instruction: str, depends: bool = False) -> PlanTask:
    return PlanTask(task_type=kind, instruction=instruction, depends_on_previous=depends)


_ORDER = _task(TaskType.ORDER_LOOKUP, "운동화 주문을 찾는다")
_STOCK = _task(TaskType.STOCK_CHECK, "검정 270 재고를 확인한다", True)


def check_a(schema: Any) -> None:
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


def check_b(plan_with_repair: Any) -> None:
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


def check_c(problems: Any) -> None:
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
