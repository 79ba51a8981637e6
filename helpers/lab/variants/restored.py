"""Classes made again from their saved JSON Schema, so that they send the same request.

A JSON Schema holds no code, so validators do not come back from one.
"""

import enum
import operator
import re
from collections.abc import Mapping
from datetime import date, datetime, time
from decimal import Decimal
from functools import reduce
from typing import Annotated, Any, Literal

from pydantic import BaseModel, Field, RootModel, TypeAdapter, create_model

from ...engines.shared.engine import Json

FORMATS = {"date": date, "date-time": datetime, "time": time}
PLAIN = {"string": str, "integer": int, "number": float, "boolean": bool, "null": type(None)}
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
_DECIMAL = TypeAdapter(Decimal).json_schema()["anyOf"]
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


def schema_from(saved: Json, names: Mapping[str, str]) -> type[BaseModel]:
    """`names` holds the Python name behind each alias."""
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
        fields: dict[str, Any] = {}
        for name, inner in node["properties"].items():
            more: dict[str, Any] = {"alias": name} if name in names else {}
            if name not in node.get("required", ()) and "default" not in inner:
                more["default_factory"] = type(None)
            fields[names.get(name, name)] = annotation(inner, name.title()), options(inner, **more)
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
        if node.get("format") in FORMATS:
            return FORMATS[node["format"]]
        if node.get("anyOf") == _DECIMAL:
            return Decimal
        if branches := node.get("anyOf") or node.get("oneOf") or node.get("allOf"):
            return reduce(operator.or_, (inner(branch, title) for branch in branches))
        if node.get("type") == "null":
            return type(None)
        if "properties" in node:
            return named(node, title)
        return list[inner(node["items"], title)] if "items" in node else PLAIN.get(node.get("type", ""), Any)  # type: ignore[misc]

    def inner(node: Json, title: str) -> Any:
        kind = annotation(node, title)
        return Annotated[kind, options(node)] if node.keys() - _SHAPE and "properties" not in node else kind

    def options(node: Json, **more: Any) -> Any:
        known: Any = {_OPTIONS[key]: value for key, value in node.items() if key in _OPTIONS}
        rest = {key: value for key, value in node.items() if key not in (*_OPTIONS, *_SHAPE)}
        if rest.get("format") in FORMATS:  # the type says it
            del rest["format"]
        return Field(json_schema_extra=rest or None, **known, **more)

    schema: type[BaseModel] = annotation(saved) if "$ref" in saved else named(saved)
    return schema
