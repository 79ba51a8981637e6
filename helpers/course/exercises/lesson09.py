"""Lesson 09: the evidence field, reading a trace, and arms that separate causes."""

from contextlib import suppress
from itertools import combinations
from typing import Any

from ...agent.setup import ANSWER_TOOL, CheckedAnswer
from ...agent.tools import validate
from ...agent.trace import AgentRun
from ...agent.turns import ToolCall, Turn
from ...base.checks import is_model
from ...base.messages import say
from ...engines.usage import Usage
from ...lab.evidence.result import FIELD
from .kit import NotTried, NotYet, call, tried

_FACTORS = ("field", "forced", "prompt")
_QUESTION, _RIGHT, _WRONG = "4817 * 263 - 9158", 1257713, 1257731


def check_a(schema: Any) -> None:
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


def check_b(verified: Any) -> None:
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


def check_c(arms: Any) -> None:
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
