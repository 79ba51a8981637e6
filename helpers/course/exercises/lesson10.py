"""Lesson 10: what each strategy sends. Neither check needs LangChain; the tests hold both to its requests."""

from typing import Any

from ...agent.tools import TOOLS
from ...engines.base import Json
from .kit import NotYet, call, tried

CAUSES: dict[str, set[int]] = {"none": set(), "tool": {1, 2, 3}, "provider": set()}


def check_a(causes: Any) -> None:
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


def check_b(strategy_of: Any) -> None:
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
