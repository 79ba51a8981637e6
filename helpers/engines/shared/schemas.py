"""Walking a JSON Schema, and turning either of the SDK's two dialects into plain JSON Schema."""

from collections.abc import Callable
from typing import Any

from pydantic.alias_generators import to_camel

from ...base.errors import SchemaError
from ...base.messages import say
from .engine import Call, Json

_COUNTS = ("minItems", "maxItems", "minLength", "maxLength", "minProperties", "maxProperties")
# The keywords that hold other schemas: by name, or else one or a list. Any other holds data.
_BY_NAME = {"properties", "patternProperties", "dependentSchemas", "dependencies", "$defs", "definitions"}
_NESTED = {"items", "prefixItems", "additionalItems", "unevaluatedItems", "contains", "propertyNames"}
_NESTED |= {"additionalProperties", "unevaluatedProperties", "anyOf", "any_of", "oneOf", "allOf"}
_NESTED |= {"not", "if", "then", "else"}


def get_field(item: Json, name: str) -> Any:
    """A field that the SDK spells in snake_case in some places and camelCase in others."""
    return item.get(name, item.get(to_camel(name)))


def given_schema(call: Call) -> Json | None:
    """A JSON Schema that the caller wrote, which goes to the server as it is."""
    schema: Json | None = get_field(call.config, "response_json_schema")
    return schema


def response_schema(call: Call) -> Json | None:
    schema = given_schema(call) or get_field(call.config, "response_schema")
    return json_schema(schema) if schema else None


def map_schema(node: Any, change: Callable[[Json], Json]) -> Any:
    """A copy in which every schema, the innermost first, is what `change` makes of it."""
    if isinstance(node, list):
        return [map_schema(inner, change) for inner in node]
    if not isinstance(node, dict):
        return node
    copy = dict(node)
    for key, value in node.items():
        if key in _BY_NAME and isinstance(value, dict):
            copy[key] = {name: map_schema(inner, change) for name, inner in value.items()}
        elif key in _NESTED:
            copy[key] = map_schema(value, change)
    return change(copy)


def subschemas(schema: Json | None) -> list[Json]:
    found: list[Json] = []

    def note(node: Json) -> Json:
        found.append(node)
        return node

    map_schema(schema, note)
    return found


def json_schema(schema: Json) -> Json:
    """In JSON Schema's own spelling, with each reference replaced by what it names."""
    known = schema.get("$defs") or schema.get("definitions") or {}

    def inlined(node: Json, trail: tuple[str, ...] = ()) -> Json:
        if not (reference := node.pop("$ref", None)):
            return node
        if (target := known.get(reference.split("/")[-1])) is None or reference in trail:
            raise SchemaError(say("engine.schema_reference", reference=reference))
        whole: Json = map_schema(target, lambda inner: inlined(inner, (*trail, reference)))
        return whole | node

    root = {key: value for key, value in schema.items() if key not in ("$defs", "definitions")}
    plain: Json = map_schema(map_schema(root, inlined), standard_spelling)
    return plain


def standard_spelling(node: Json) -> Json:
    """Gemini's dialect has upper-case types, snake_case keys, `nullable` and `propertyOrdering`."""
    out = {to_camel(name) if "_" in name else name: value for name, value in node.items()}
    if isinstance(out.get("type"), str):
        out["type"] = out["type"].lower()
    out |= {key: int(out[key]) for key in _COUNTS if key in out}
    if (order := out.pop("propertyOrdering", None)) and "properties" in out:
        properties = out["properties"]
        out["properties"] = {name: properties[name] for name in order if name in properties} | properties
    return {"anyOf": [out, {"type": "null"}]} if out.pop("nullable", False) else out


def validator_of(schema: Json) -> Any:
    """`jsonschema`'s, for the draft that the schema names. With an empty registry, it fetches no reference."""
    from jsonschema.validators import validator_for
    from referencing import Registry

    return validator_for(schema)(schema, registry=Registry())


def breaks_shape(value: Any, schema: Json) -> bool:
    """Whether the value breaks a rule that every server with structured output enforces."""
    rules = ("type", "enum", "const", "required", "additionalProperties", "anyOf")
    return any(error.validator in rules for error in validator_of(schema).iter_errors(value))
