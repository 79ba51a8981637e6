"""The practice engine: rules, not a language model. It splits an inquiry into tasks, fills queries and quotes facts.

It picks the skill by the schema's shape and obeys the schema's constraints. It reads no description and no
instruction, so nothing that it does says anything about wording.
"""

import json
import re
from typing import Any

from ...base.errors import SetupError
from ...base.messages import say
from ..shared.engine import Call, EngineInfo, Json, Reply, reply_body
from ..shared.schemas import response_schema
from .classifier import Task, split
from .queries import fill, is_query, most_named

_FACT = re.compile(r"^\[([^\]\s]+)\] (.+)$", re.MULTILINE)
_LABEL = re.compile(r"(?:^|[.!?]\s)\s*[^\s:.]{1,12}(?: [^\s:.]{1,12})?:\s+(?=\S)", re.MULTILINE)
_BYTES_PER_TOKEN = 4


class PracticeEngine:
    def __init__(self) -> None:
        self.info = EngineInfo("practice", "practice", say("engine.by_practice"))

    def send(self, call: Call) -> Reply:
        if call.body.get("tools"):
            raise SetupError(say("engine.practice_tools"))
        schema = response_schema(call)
        if schema and is_query(schema):
            text = json.dumps(fill(schema, call.prompt), ensure_ascii=False)
        elif schema:
            text = json.dumps(_answer(schema, call.prompt), ensure_ascii=False)
        elif call.config.get("responseMimeType") == "application/json":
            text = json.dumps({"placeholder": say("engine.practice_text")}, ensure_ascii=False)
        else:
            text = say("engine.practice_text")

        written, finish = text.encode(), "STOP"
        if (cap := call.config.get("maxOutputTokens")) and len(written) > cap * _BYTES_PER_TOKEN:
            written, finish = written[: cap * _BYTES_PER_TOKEN], "MAX_TOKENS"
        read = len(json.dumps(call.body, ensure_ascii=False).encode(errors="replace")) // _BYTES_PER_TOKEN
        wrote = len(written) // _BYTES_PER_TOKEN
        usage = {"promptTokenCount": read, "candidatesTokenCount": wrote, "totalTokenCount": read + wrote}
        body = reply_body([{"text": written.decode(errors="ignore")}], "practice", finish)
        return Reply(body | {"usageMetadata": usage}, self.info.source, by_model=False, estimated=True)


def _plain(schema: Json) -> Json:
    """The first branch of a union that is not null."""
    branches = schema.get("anyOf") or schema.get("oneOf") or [schema]
    return next((branch for branch in branches if branch.get("type") != "null"), schema)


def _fields(schema: Json) -> dict[str, Json]:
    return {
        name: _plain(inner) | {"field": name, "nullable": {"type": "null"} in inner.get("anyOf", [])}
        for name, inner in schema.get("properties", {}).items()
    }


def _answer(schema: Json, prompt: str) -> Any:
    schema = _plain(schema)
    fields = _fields(schema)
    texts = [name for name, f in fields.items() if f.get("type") == "string" and "enum" not in f]
    lists = [name for name, f in fields.items() if f.get("items", {}).get("type") == "string"]
    if texts and lists and (facts := _FACT.findall(prompt)):
        quoted = {texts[0]: "\n".join(text for _, text in facts), lists[0]: [name for name, _ in facts]}
        return {name: _fit(inner, quoted.get(name)) for name, inner in fields.items()}
    if fields:
        return {name: _answer(inner, prompt) for name, inner in fields.items()}
    task = _fields(_plain(schema.get("items", {})))
    if "task_type" in task and not any("enum" in f for f in task.values()):
        raise SetupError(say("engine.practice_enum", field="task_type"))
    label = _LABEL.search(prompt)  # a prompt that introduces the inquiry does so as "something: ..."
    inquiry = prompt[label.end() :] if label else prompt
    if any("enum" in f for f in task.values()):
        return _plan(schema, inquiry)
    if values := schema.get("items", {}).get("enum"):  # a bare list of types
        return _fit(
            schema, [task.kind for task in split(inquiry, values)] or values[-1:] * schema.get("minItems", 0)
        )
    return _fit(schema, most_named(schema.get("enum", []), prompt))


def _plan(schema: Json, inquiry: str) -> list[Json]:
    fields = _fields(_plain(schema["items"]))
    choices = {name: split(inquiry, f["enum"]) for name, f in fields.items() if "enum" in f}
    kind = max(choices, key=lambda name: len(choices[name]))
    tasks = choices[kind][: schema.get("maxItems")]
    tasks += [Task(fields[kind]["enum"][-1], _placeholder(), False)] * (
        schema.get("minItems", 0) - len(tasks)
    )

    def having(json_type: str, usual: str) -> list[str]:
        names = [name for name, f in fields.items() if f.get("type") == json_type and "enum" not in f]
        return [usual] if usual in names else names

    rows = []
    for task in tasks:
        known: Json = {kind: task.kind}
        known |= dict.fromkeys(having("string", "instruction"), task.instruction)
        known |= dict.fromkeys(having("boolean", "depends_on_previous"), task.depends)
        rows.append({name: _fit(inner, known.get(name)) for name, inner in fields.items()})
    return rows


def _placeholder() -> str:
    return say("engine.practice_field")


def _fit(schema: Json, value: Any = None) -> Any:
    """`value`, or a placeholder, within the schema's constraints."""
    schema = _plain(schema)
    kind = schema.get("type")
    if options := schema.get("enum") or ([schema["const"]] if "const" in schema else []):
        return value if value in options else options[0]
    if kind == "object":
        return {name: _fit(inner) for name, inner in _fields(schema).items()}
    if kind == "array":
        items = [*(value or [])][: schema.get("maxItems")]
        items += [None] * (schema.get("minItems", 0) - len(items))
        return [_fit(schema.get("items", {}), item) for item in items]
    if kind == "boolean":
        return bool(value)
    if kind in ("integer", "number"):
        number = min(max(0, schema.get("minimum", 0)), schema.get("maximum", float("inf")))
        return int(number) if kind == "integer" else number
    if "pattern" in schema or "format" in schema:
        if schema.get("nullable"):
            return None
        raise SetupError(say("engine.practice_format", field=schema.get("field", "[]")))
    return str(value or _placeholder())[: schema.get("maxLength")].ljust(schema.get("minLength", 0), ".")
