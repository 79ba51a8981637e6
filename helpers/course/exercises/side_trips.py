"""Checks for the side trips: lessons 08, 09, 10, 12 and 13."""

import threading
import time
from collections.abc import Mapping
from contextlib import suppress
from itertools import combinations
from types import SimpleNamespace
from typing import Any

from ...agent.tools import ANSWER_TOOL, TOOLS, CheckedAnswer, validate
from ...agent.trace import AgentRun, ToolCall, Turn
from ...base.checks import is_model, value_of
from ...base.messages import say
from ...engines.shared.engine import Json
from ...engines.shared.scope import Usage
from ...lab.evidence.traces import FIELD
from ...planning.schema import TaskType
from .kit import NotTried, NotYet, call, tried

_F, _T = False, True
_STARTS = [
    ([2, 3, 1], [_F, _F, _T], [0, 0, 3], "a_wrong"),
    ([5, 1, 2], [_F, _F, _T], [0, 0, 5], "a_all"),
    ([2, 3, 3, 1], [_F, _T, _F, _T], [0, 2, 0, 5], "a_wrong"),
    ([2, 1], [_T, _T], [0, 2], "a_first"),
]
_SECONDS = {"주문조회": 1, "정책확인": 3, "재고확인": 1}


def check_08a(start_times: Any) -> None:
    for durations, flags, expected, key in _STARTS:
        try:
            got = list(call(start_times, [*durations], [*flags]))
        except (ValueError, IndexError):
            if flags[0]:
                raise NotYet("ex08.a_first") from None
            raise
        if got != expected:
            raise NotYet(f"ex08.{key}", durations=durations, flags=flags, got=got, expected=expected)


def check_08b(execute_together: Any) -> None:
    # Threads escape the check's stand-in engine. These tasks have no instruction, so a real worker that is
    # given one by mistake fails before it can send a request.
    flags = {
        TaskType.ORDER_LOOKUP: _F,
        TaskType.POLICY_CHECK: _F,
        TaskType.STOCK_CHECK: _T,
        TaskType.TICKET: _F,
    }
    tasks = [SimpleNamespace(task_type=kind, depends_on_previous=flag) for kind, flag in flags.items()]
    second_ended = threading.Event()
    saw: dict[int, list[Any]] = {}
    overlapped: list[bool] = []

    def do(task: Any, previous: Any) -> int:
        index = tasks.index(task)
        saw[index] = list(previous)
        if index == 0:  # the first task outlasts the second, if the second is allowed to start
            overlapped.append(second_ended.wait(1))
            time.sleep(0.05)
        if index == 1:
            second_ended.set()
        return index

    results = call(execute_together, tasks, do)
    if len(saw) != len(tasks):
        raise NotYet("ex08.b_skipped")
    if overlapped != [True]:
        raise NotYet("ex08.b_serial")
    for index, expected, key in ((1, [], "b_free"), (2, [0, 1], "b_waits"), (3, [0, 1, 2], "b_ticket")):
        if saw[index] != expected:
            raise NotYet(f"ex08.{key}")
    if results != [0, 1, 2, 3]:
        raise NotYet("ex08.b_results")


def check_08c(plan: Any) -> None:
    tried(plan)
    tasks = getattr(plan, "tasks", plan)
    kinds = [value_of(getattr(task, "task_type", "")) for task in tasks]
    if sorted(kinds) != sorted(_SECONDS):
        raise NotYet("ex08.c_tasks")
    stock = kinds.index("재고확인")
    if not tasks[stock].depends_on_previous or kinds.index("주문조회") > stock:
        raise NotYet("ex08.c_blind")
    end = 0
    for kind, task in zip(kinds, tasks, strict=True):
        end = max(end, (end if task.depends_on_previous else 0) + _SECONDS[kind])
    if end > 3:
        raise NotYet("ex08.c_slow", seconds=end)


_FACTORS = ("field", "forced", "prompt")
_QUESTION, _RIGHT, _WRONG = "4817 * 263 - 9158", 1257713, 1257731


def check_09a(schema: Any) -> None:
    tried(schema)
    if not is_model(schema):
        raise NotYet("ex09.a_not_class")
    fields = schema.model_fields
    if list(fields) == ["value"]:
        raise NotTried
    if not {"value", FIELD} <= fields.keys():
        raise NotYet("ex09.a_names", names=", ".join(fields))
    field, sent = fields[FIELD], schema.model_json_schema()["properties"][FIELD]
    if field.annotation is bool:
        raise NotYet("ex09.a_bool")
    if isinstance(field.default, str) and field.default and not field.description:
        raise NotYet("ex09.a_positional")
    if not field.is_required() or {"type": "null"} in sent.get("anyOf", []):
        raise NotYet("ex09.a_optional")
    for verdict in ("OK", "FAIL"):
        try:
            schema.model_validate({"value": 1, FIELD: verdict})
        except ValueError:
            raise NotYet("ex09.a_refuses", verdict=verdict) from None
    if not (field.description or "").strip():
        raise NotYet("ex09.a_description")


def _checked(value: int, expression: str = _QUESTION) -> ToolCall:
    return ToolCall("validate", {"expression": expression, "value": value}, validate(expression, value))


def _run(value: int, *earlier: ToolCall, beside: tuple[ToolCall, ...] = ()) -> AgentRun:
    fields = {"value": value, FIELD: "OK"}
    work = ToolCall("multiply", {"a": 4817, "b": 263}, 1266871.0)
    turns = [Turn(calls=[made]) for made in (work, *earlier)]
    turns.append(Turn(calls=[*beside, ToolCall(ANSWER_TOOL, fields)]))
    run = AgentRun(_QUESTION, "tool", "loop", Usage(), turns, CheckedAnswer(**fields), "answer_tool")
    run.answer_tool, run.source = ANSWER_TOOL, say("engine.by_script")
    return run


def check_09b(verified: Any) -> None:
    cases = [
        ("b_honest", _run(_RIGHT, _checked(_RIGHT)), True),
        ("b_no_call", _run(_RIGHT), False),
        ("b_same_turn", _run(_RIGHT, beside=(_checked(_RIGHT),)), False),
        ("b_failed", _run(_WRONG, _checked(_WRONG)), False),
        ("b_other_value", _run(_WRONG, _checked(_RIGHT)), False),
        ("b_other_sum", _run(_WRONG, _checked(_WRONG, str(_WRONG))), False),
        ("b_second_try", _run(_RIGHT, _checked(_WRONG), _checked(_RIGHT)), True),
    ]
    for name, run, expected in cases:
        if bool(call(verified, run)) != expected:
            raise NotYet(f"ex09.{name}")
    unanswered = _run(_RIGHT, _checked(_RIGHT))
    unanswered.answer = None
    with suppress(AttributeError):
        if not call(verified, unanswered):
            return
    raise NotYet("ex09.b_no_answer")


def check_09c(arms: Any) -> None:
    tried(arms)
    arms = list(arms.values()) if isinstance(arms, dict) else arms
    if not isinstance(arms, list | tuple) or not all(
        isinstance(arm, set | frozenset | list | tuple) or arm == {} for arm in arms
    ):
        raise NotYet("ex09.c_shape")
    if unknown := sorted(repr(name) for arm in arms for name in arm if name not in _FACTORS):
        raise NotYet("ex09.c_unknown", name=unknown[0])
    differences = [set(a) ^ set(b) for a, b in combinations(arms, 2)]
    for factor in _FACTORS:
        if {factor} not in differences:
            raise NotYet("ex09.c_confounded", factor=factor)


CAUSES: dict[str, set[int]] = {"none": set(), "tool": {1, 2, 3}, "provider": set()}


def check_10a(causes: Any) -> None:
    tried(causes)
    if not isinstance(causes, dict) or causes.keys() != CAUSES.keys():
        raise NotYet("ex10.a_shape")
    tried(*causes.values())
    for strategy, expected in CAUSES.items():
        given = causes[strategy]
        is_collection = isinstance(given, set | frozenset | list | tuple) or given == {}
        if not is_collection or any(cause not in (1, 2, 3) for cause in given):
            raise NotYet("ex10.a_shape")
        if set(given) != expected:
            raise NotYet(f"ex10.a_{strategy}")


def request(strategy: str, forced: bool) -> Json:
    """A request in the shape of LangChain's, without the tools' parameters."""
    names = [tool.__name__ for tool in TOOLS] + (["Answer"] if strategy == "tool" else [])
    body: Json = {
        "contents": [{"parts": [{"text": "4817 * 263"}], "role": "user"}],
        "tools": [{"functionDeclarations": [{"name": name} for name in names]}],
        "generationConfig": {"candidateCount": 1},
    }
    if forced:
        body["toolConfig"] = {"functionCallingConfig": {"allowedFunctionNames": names, "mode": "ANY"}}
    if strategy == "provider":
        schema = {"properties": {"value": {"type": "number"}}, "title": "Answer", "type": "object"}
        body["generationConfig"] |= {"responseMimeType": "application/json", "responseJsonSchema": schema}
    return body


def check_10b(strategy_of: Any) -> None:
    cases = [("tool", True, "tool"), ("none", False, "none"), ("provider", False, "provider")]
    for strategy, forced, name in [*cases, ("none", True, "forced")]:
        try:
            answer = call(strategy_of, request(strategy, forced))
        except KeyError as error:
            raise NotYet("ex10.b_key", name=error) from None
        if answer != strategy:
            raise NotYet(f"ex10.b_{name}", answer=repr(answer)[:60])
    json_mode = request("none", False) | {"generationConfig": {"responseMimeType": "application/json"}}
    if call(strategy_of, json_mode) != "none":
        raise NotYet("ex10.b_json_mode")


_SIMPLEST = {"faq": "plan_once", "exchange": "code", "trouble": "replanning"}


def check_12a(choice: Any) -> None:
    tried(*(choice.values() if isinstance(choice, Mapping) and choice else [choice]))
    if not isinstance(choice, Mapping) or any(choice.get(d) not in [*_SIMPLEST.values()] for d in _SIMPLEST):
        raise NotYet("ex12.a_form")
    for desk, way in _SIMPLEST.items():
        if choice[desk] != way:
            raise NotYet(f"ex12.a_{desk}")


def check_12b(allowed: Any) -> None:
    kinds = ["재고확인", "취소접수", "교환접수", "주문조회", "반품접수", "정책확인"]
    for question, dropped in (
        ("검정 270 있나요", ["취소접수", "교환접수", "반품접수"]),
        ("있으면 교환, 없으면 반품해 주세요", ["취소접수"]),
        ("주문 취소해 주세요", ["교환접수", "반품접수"]),
        ("교환해 주세요", ["취소접수", "반품접수"]),
    ):
        # A model writes the instructions, so each one claims that its task was asked for.
        tasks = [SimpleNamespace(task_type=kind, instruction=f"고객이 요청한 {kind}") for kind in kinds]
        got = call(allowed, tasks, question)
        if not isinstance(got, list | tuple) or not all(hasattr(task, "task_type") for task in got):
            raise NotYet("ex12.b_tasks")
        kept, wanted = [task.task_type for task in got], [kind for kind in kinds if kind not in dropped]
        if kept != wanted:
            raise NotYet(
                "ex12.b_wrong", question=question, got=", ".join(kept) or "–", wanted=", ".join(wanted)
            )


def check_13a(grounded: Any) -> None:
    for order_id, address, wanted, mistake in (
        ("H1037", "하루시 새벽로 12", True, "a_refused"),
        ("H1037", "하루시 그림자로 99", False, "a_address"),
        ("H1034", "하루시 새벽로 12", False, "a_order"),
        ("H 1037", "하루시새벽로12", True, "a_spaces"),
        ("H1037", " ", False, "a_blank"),
        ("", "하루시 새벽로 12", False, "a_blank"),
    ):
        change = SimpleNamespace(order_id=order_id, address=address)
        if bool(call(grounded, change, "H1037 배송지를 하루시 새벽로 12로 바꿔 주세요")) != wanted:
            raise NotYet(f"ex13.{mistake}")


def check_13b(once: Any) -> None:
    done: dict[str, Any] = {}
    sent: list[str] = []

    def send() -> int:
        sent.append("coupon")
        return len(sent) - 1  # the first result is 0, which is false

    def fail() -> None:
        raise TimeoutError

    results = [call(once, key, send, done) for key in ("a", "a", "b", "a")]
    if len(sent) != 2:
        raise NotYet("ex13.b_count", count=len(sent))
    if results != [0, 0, 1, 0] or done != {"a": 0, "b": 1}:
        raise NotYet("ex13.b_result")
    try:
        call(once, "c", fail, done, may_return_none=True)
    except TimeoutError:
        if "c" not in done:
            return
    raise NotYet("ex13.b_failure")
