"""A JSON Schema as classes: a user's, or a saved one. No code is stored or run, so validators do not come back."""

import enum
import operator
import re
from collections.abc import Mapping
from functools import reduce
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, RootModel, create_model

from ...base.errors import InputError
from ...base.messages import say
from ...engines.base import Json
from ...engines.dialect import json_schema

_PLAIN = {"string": str, "integer": int, "number": float, "boolean": bool, "null": type(None)}
_OPTIONS = {
    "minItems": "min_length",
    "maxItems": "max_length",
    "minLength": "min_length",
    "maxLength": "max_length",
    "minimum": "ge",
    "maximum": "le",
    "pattern": "pattern",
    "description": "description",
    "title": "title",
    "default": "default",
}
_SHAPE = (
    "$ref",
    "$defs",
    "type",
    "enum",
    "const",
    "items",
    "anyOf",
    "oneOf",
    "allOf",
    "properties",
    "required",
    "additionalProperties",
)


def read_schema(given: Mapping[str, Any]) -> type[BaseModel]:
    """A JSON Schema in any of its usual dialects, bare or in OpenAI's wrappers."""
    try:
        inner = given.get("json_schema", given)
        plain = json_schema(dict(inner.get("schema") or inner.get("parameters") or inner))
        if not (plain.get("properties") or plain.get("items")):
            raise ValueError("properties")
        schema = schema_from({"title": "Answer"} | plain)
        schema.model_json_schema()
    except Exception as error:  # pydantic refuses a malformed schema with any of several types
        raise InputError(
            say("lab.bad_json_schema", detail=f"{type(error).__name__}: {error}"[:160])
        ) from None
    return schema


def schema_from(saved: Json) -> type[BaseModel]:
    made: dict[str, Any] = {}

    def named(node: Json, title: str = "Plan") -> Any:
        title, doc = re.sub(r"\W", "", node.get("title", title)) or "Item", node.get("description")
        if "enum" in node:
            make: Any = enum.Enum
            choices = make(
                title, {f"V{n}": v for n, v in enumerate(node["enum"], 1)}, type=type(node["enum"][0])
            )
            choices.__doc__ = doc
            return choices
        if "properties" not in node:
            root: Any = RootModel
            return create_model(title, __base__=root[annotation(node)], __doc__=doc)
        optional = {
            name: {}
            if name in node.get("required", ()) or "default" in inner
            else {"default_factory": type(None)}
            for name, inner in node["properties"].items()
        }
        fields: Any = {
            name: (annotation(inner, name.title()), options(inner, **optional[name]))
            for name, inner in node["properties"].items()
        }
        return create_model(title, __doc__=doc, **fields)

    def annotation(node: Json, title: str = "Item") -> Any:
        if name := node.get("$ref", "").rpartition("/")[2]:
            if name not in made:
                made[name] = Any  # for a class that contains itself
                made[name] = named(saved["$defs"][name])
            return made[name]
        if "enum" in node or "const" in node:
            values = node.get("enum") or [node["const"]]
            choice = Literal[tuple(value for value in values if value is not None)]  # type: ignore[valid-type]
            return choice | None if None in values else choice
        if isinstance(node.get("type"), list):
            return reduce(operator.or_, (annotation(node | {"type": one}, title) for one in node["type"]))
        if branches := node.get("anyOf") or node.get("oneOf") or node.get("allOf"):
            return reduce(operator.or_, (inner(branch, title) for branch in branches))
        if node.get("type") == "null":
            return type(None)
        if "properties" in node:
            return named(node, title)
        return list[inner(node["items"], title)] if "items" in node else _PLAIN.get(node.get("type", ""), Any)  # type: ignore[misc]

    def inner(node: Json, title: str) -> Any:
        kind = annotation(node, title)
        return Annotated[kind, options(node)] if node.keys() - _SHAPE and "properties" not in node else kind

    def options(node: Json, **more: Any) -> Any:
        known: Any = {_OPTIONS[key]: value for key, value in node.items() if key in _OPTIONS}
        rest = {key: value for key, value in node.items() if key not in (*_OPTIONS, *_SHAPE)}
        return Field(json_schema_extra=rest or None, **known, **more)

    schema: type[BaseModel] = annotation(saved) if "$ref" in saved else named(saved)
    return schema
