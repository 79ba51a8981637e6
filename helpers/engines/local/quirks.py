"""Servers differ in small rules, called quirks here.

A server names its rule when it refuses a request, and the engine follows that rule from then on.
"""

import re
from collections.abc import Callable

from ..shared.engine import Call, Json
from ..shared.schemas import given_schema, map_schema

Quirk = Callable[[Json], Json]
WRAPPER = "wrapped"


def no_effort(chat: Json) -> Json:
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
    shape = {"name": name, "strict": True, "schema": map_schema(schema, _closed)}
    return chat | {"messages": messages, "response_format": {"type": "json_schema", "json_schema": shape}}


def _closed(node: Json) -> Json:
    out = {key: value for key, value in node.items() if key != "default"}
    if "properties" in out:
        out |= {"required": [*out["properties"]], "additionalProperties": False}
    return {"type": "string"} | out if "enum" in out else out


def _not_strict(chat: Json) -> Json:
    """A JSON Schema that the user wrote is never rewritten. Outside strict mode, OpenAI takes it as it is."""
    shape = chat["response_format"]["json_schema"] | {"strict": False}
    return chat | {"response_format": {"type": "json_schema", "json_schema": shape}}


# In the order in which they are applied.
_QUIRKS: dict[str, Quirk] = {
    "reasoning|think": no_effort,
    "temperature.*(not support|unsupport|deprecated|only the default)|(no|unsupported|support).{0,20}temperature": no_temperature,
    "max_completion_tokens": _completion_tokens,
    "invalid schema|anyOf|additionalProperties|'required'|strict": _strict_schema,
}


def quirks_from_error(refusal: str) -> frozenset[Quirk]:
    return frozenset(quirk for words, quirk in _QUIRKS.items() if re.search(words, refusal, re.IGNORECASE))


def apply_quirks(quirks: frozenset[Quirk], chat: Json, call: Call) -> Json:
    as_given = given_schema(call) and not call.body.get("tools")
    for quirk in _QUIRKS.values():
        if quirk in quirks:
            chat = _not_strict(chat) if quirk is _strict_schema and as_given else quirk(chat)
    return chat


def is_wrapped(chat: Json) -> bool:
    return bool(chat.get("response_format", {}).get("json_schema", {}).get("name") == WRAPPER)
