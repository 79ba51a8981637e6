"""The SDK sends schemas in two dialects. This turns either into plain JSON Schema with no references."""

from typing import Any

from pydantic.alias_generators import to_camel

from ...base.errors import SchemaError
from ...base.messages import say
from .engine import Call, Json

_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")


def get_field(item: Json, name: str) -> Any:
    """A field that the SDK spells in snake_case in some places and camelCase in others."""
    return item.get(name, item.get(to_camel(name)))


def response_schema(call: Call) -> Json | None:
    schema = get_field(call.config, "response_json_schema") or get_field(call.config, "response_schema")
    return json_schema(schema) if schema else None


def json_schema(schema: Json) -> Json:
    def convert(node: Any, trail: tuple[str, ...]) -> Any:
        if not isinstance(node, dict):
            return node
        if reference := node.get("$ref"):
            target = (schema.get("$defs") or schema.get("definitions") or {}).get(reference.split("/")[-1])
            if target is None or reference in trail:
                raise SchemaError(say("engine.schema_reference", reference=reference))
            return convert(target | {k: v for k, v in node.items() if k != "$ref"}, (*trail, reference))
        out: Json = {}
        for name, value in node.items():
            key = to_camel(name) if "_" in name else name
            if key == "properties":
                value = {prop: convert(inner, trail) for prop, inner in value.items()}
            elif key in ("anyOf", "oneOf", "allOf", "prefixItems"):
                value = [convert(inner, trail) for inner in value]
            elif key in ("items", "additionalProperties"):
                value = convert(value, trail)
            elif key == "type" and isinstance(value, str):
                value = value.lower()
            elif key in _COUNTS:
                value = int(value)
            out[key] = value
        out.pop("$defs", None)
        out.pop("definitions", None)
        if (order := out.pop("propertyOrdering", None)) and "properties" in out:
            properties = out["properties"]
            out["properties"] = {name: properties[name] for name in order if name in properties} | properties
        return {"anyOf": [out, {"type": "null"}]} if out.pop("nullable", False) else out

    converted: Json = convert(schema, ())
    return converted
