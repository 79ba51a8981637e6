"""Where OpenAI-compatible servers disagree. A server's refusal names its rule, and the engine then keeps to it."""

import re
from collections.abc import Callable
from typing import Any

from ..base import Json

Quirk = Callable[[Json], Json]
WRAPPER = "wrapped"


def _no_effort(chat: Json) -> Json:
    return {name: value for name, value in chat.items() if name != "reasoning_effort"}


def no_temperature(chat: Json) -> Json:
    return {name: value for name, value in chat.items() if name != "temperature"}


def _completion_tokens(chat: Json) -> Json:
    return {"max_completion_tokens" if name == "max_tokens" else name: value for name, value in chat.items()}


def _strict_schema(chat: Json) -> Json:
    """OpenAI's rules: an object at the root, every field required, and no other field allowed."""
    if "response_format" not in chat:
        return chat
    schema, messages, name = chat["response_format"]["json_schema"]["schema"], chat["messages"], "reply"
    if schema == {"type": "object"}:
        return chat | {"response_format": {"type": "json_object"}}
    if schema.get("type") != "object":
        schema, name = {"type": "object", "properties": {WRAPPER: schema}}, WRAPPER
        note = f'\nPut your whole reply inside {{"{WRAPPER}": ...}}.'
        messages = [messages[0] | {"content": messages[0]["content"] + note}, *messages[1:]]
    shape = {"name": name, "strict": True, "schema": _closed(schema)}
    return chat | {"messages": messages, "response_format": {"type": "json_schema", "json_schema": shape}}


def _closed(schema: Any) -> Any:
    out = {key: value for key, value in schema.items() if key != "default"}
    if "properties" in out:
        fields = {name: _closed(inner) for name, inner in out["properties"].items()}
        out |= {"properties": fields, "required": [*fields], "additionalProperties": False}
    if "items" in out:
        out["items"] = _closed(out["items"])
    if "anyOf" in out:
        out["anyOf"] = [*map(_closed, out["anyOf"])]
    return {"type": "string"} | out if "enum" in out else out


# In the order in which they are applied.
_QUIRKS: dict[str, Quirk] = {
    "reasoning|think": _no_effort,
    "temperature.*(not support|unsupport|deprecated|only the default)|(no|unsupported|support).{0,20}temperature": no_temperature,
    "max_completion_tokens": _completion_tokens,
    "invalid schema|anyOf|additionalProperties|'required'|strict": _strict_schema,
}


def quirks_in(refusal: str) -> frozenset[Quirk]:
    return frozenset(quirk for words, quirk in _QUIRKS.items() if re.search(words, refusal, re.IGNORECASE))


def allowing_for(quirks: frozenset[Quirk], chat: Json) -> Json:
    for quirk in _QUIRKS.values():
        chat = quirk(chat) if quirk in quirks else chat
    return chat


def is_wrapped(chat: Json) -> bool:
    return bool(chat.get("response_format", {}).get("json_schema", {}).get("name") == WRAPPER)
