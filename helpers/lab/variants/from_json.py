"""A saved JSON Schema as classes again. No code is stored or run, so validators do not come back."""

import enum
import operator
from functools import reduce
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, RootModel, create_model

from ...engines.base import Json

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
_SHAPE = ("$ref", "$defs", "type", "enum", "const", "items", "anyOf")


def schema_from(saved: Json) -> type[BaseModel]:
    made: dict[str, Any] = {}

    def named(node: Json) -> Any:
        title, doc = node.get("title", "Plan"), node.get("description")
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
            name: (annotation(inner), options(inner, **optional[name]))
            for name, inner in node["properties"].items()
        }
        return create_model(title, __doc__=doc, **fields)

    def annotation(node: Json) -> Any:
        if name := node.get("$ref", "").rpartition("/")[2]:
            if name not in made:
                made[name] = Any  # for a class that contains itself
                made[name] = named(saved["$defs"][name])
            return made[name]
        if "enum" in node or "const" in node:
            return Literal[tuple(node.get("enum") or [node["const"]])]
        if "anyOf" in node:
            return reduce(operator.or_, map(inner, node["anyOf"]))
        return list[inner(node["items"])] if "items" in node else _PLAIN.get(node.get("type", ""), Any)  # type: ignore[misc]

    def inner(node: Json) -> Any:
        return Annotated[annotation(node), options(node)] if node.keys() - _SHAPE else annotation(node)

    def options(node: Json, **more: Any) -> Any:
        known: Any = {_OPTIONS[key]: value for key, value in node.items() if key in _OPTIONS}
        rest = {key: value for key, value in node.items() if key not in (*_OPTIONS, *_SHAPE)}
        return Field(json_schema_extra=rest or None, **known, **more)

    schema: type[BaseModel] = annotation(saved) if "$ref" in saved else named(saved)
    return schema
