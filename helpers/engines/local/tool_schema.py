"""Tool calls on a local server, expressed as a response schema: a union with one branch for each tool.

Servers differ in whether they honour `tool_choice`, and refuse or drop `tools` for a model whose template
has none. Every one of them enforces a schema. So a forced call is a union without the "answer" branch,
and forced and free runs of an experiment differ in that branch alone.
"""

import json

from ...base.errors import InputError
from ...base.messages import say
from ..shared.engine import Call, Json
from ..shared.schemas import get_field, json_schema


def _calling(call: Call) -> Json:
    return get_field(call.body.get("toolConfig") or {}, "function_calling_config") or {}


def forced(call: Call) -> bool:
    return _calling(call).get("mode") == "ANY"


def offered(call: Call) -> list[Json]:
    """The declarations that the model may call on this turn."""
    if _calling(call).get("mode") == "NONE":
        return []
    tools = [d for tool in call.body.get("tools") or [] for d in tool.get("functionDeclarations") or []]
    allowed = get_field(_calling(call), "allowed_function_names") or []
    if unknown := set(allowed) - {tool["name"] for tool in tools}:
        raise InputError(say("engine.unknown_tool", name=min(unknown)))
    return [tool for tool in tools if not allowed or tool["name"] in allowed]


def _object(**properties: Json) -> Json:
    return {
        "type": "object",
        "properties": properties,
        "required": [*properties],
        "additionalProperties": False,
    }


def union(call: Call, answer: Json | None) -> tuple[Json, str]:
    """The schema to enforce, and the words that explain it to the model."""
    branches, lines = [], ["You have these tools:"]
    for tool in offered(call):
        arguments = json_schema(
            get_field(tool, "parameters_json_schema") or tool.get("parameters") or _object()
        )
        branches.append(_object(tool={"enum": [tool["name"]]}, arguments=arguments))
        shown = {"name": tool["name"], "description": tool.get("description", ""), "arguments": arguments}
        lines.append(json.dumps(shown, ensure_ascii=False))
    lines.append('To call one, reply {"tool": NAME, "arguments": {...}} and wait for its result.')
    if not forced(call):
        branches.append(_object(answer=answer or {"type": "string"}))
        shape = f"JSON that follows {json.dumps(answer, ensure_ascii=False)}" if answer else "your text"
        lines.append(f'To finish without a tool, reply {{"answer": ANSWER}}, where ANSWER is {shape}.')
    return {"anyOf": branches}, "\n".join(lines)


def as_text(part: Json) -> str | None:
    """An earlier call or its result, written the way the model writes them."""
    if made := part.get("functionCall"):
        return json.dumps({"tool": made["name"], "arguments": made.get("args") or {}}, ensure_ascii=False)
    if result := part.get("functionResponse"):
        return f"Result of {result['name']}: {json.dumps(result.get('response'), ensure_ascii=False)}"
    return None


def breaks_the_rules(call: Call, parts: list[Json]) -> bool:
    """Whether a server that ignores schemas let through an unknown tool, or no call where one was forced."""
    names = [tool["name"] for tool in offered(call)]
    called = [part["functionCall"]["name"] for part in parts if "functionCall" in part]
    return called[0] not in names if called else bool(names) and forced(call)


def as_part(text: str) -> Json:
    try:
        reply = json.loads(text, strict=False)
    except ValueError:
        reply = None
    if isinstance(reply, dict) and isinstance(reply.get("arguments"), dict) and "tool" in reply:
        return {"functionCall": {"name": str(reply["tool"]), "args": reply["arguments"]}}
    if isinstance(reply, dict) and "answer" in reply:
        answer = reply["answer"]
        return {"text": answer if isinstance(answer, str) else json.dumps(answer, ensure_ascii=False)}
    return {"text": text}
