"""A user's JSON Schema. It is sent as it was given, and `jsonschema` alone says whether a reply fits it.

The class made here only gives the fields their names and types, for reading a reply and an expected value.
"""

import copy
import json
import re
from collections.abc import Iterator, Mapping
from typing import Any, Literal, Union

from pydantic import (
    BaseModel,
    Field,
    RootModel,
    ValidationError,
    create_model,
    field_validator,
    model_validator,
)

from ...base.errors import InputError
from ...base.messages import say
from ...engines.shared.engine import Json
from ...engines.shared.schemas import map_schema, standard_spelling, subschemas, validator_of
from .restored import FORMATS, PLAIN

Part = tuple[Json, bool]  # a schema that bears on a value, and whether every value has to fit it


def read_schema(given: Mapping[str, Any]) -> type[BaseModel]:
    """A JSON Schema, bare or in OpenAI's wrappers. Gemini's dialect of it is put into the standard spelling."""
    try:
        inner = given.get("json_schema", given)
        schema = copy.deepcopy(dict(inner.get("schema") or inner.get("parameters") or inner))
        json.dumps(schema, allow_nan=False)
        if any("nullable" in node or str(node.get("type")).isupper() for node in subschemas(schema)):
            schema = map_schema(schema, standard_spelling)
        validator_of(schema).check_schema(schema)
        return class_for(schema)
    except Exception as error:  # jsonschema, referencing and pydantic each have their own
        detail = getattr(error, "message", None) or f"$ref: {error.ref}" if hasattr(error, "ref") else error
        raise InputError(say("lab.bad_json_schema", detail=str(detail).partition("\n")[0][:160])) from None


def class_for(schema: Json) -> type[BaseModel]:
    validator, maker = validator_of(schema), _Maker(schema)

    def fits(cls: Any, data: Any, read: Any) -> Any:
        if error := next(validator.iter_errors(data), None):
            raise ValueError(f"{error.json_path}: {error.message[:200]}")
        try:
            return read(data)
        except ValidationError:  # a root that may be something other than an object
            return cls.model_construct()

    parts, title = [*maker.parts(schema)], re.sub(r"\W", "", str(schema.get("title", ""))) or "Answer"
    root: Any = RootModel
    if any(part.get("properties") for part, _ in parts):
        base = maker.model(parts, title, (id(schema),))
    elif any(isinstance(part.get("items"), dict) for part, _ in parts):
        base = root[maker.annotation([schema], "Item", ())]
    else:
        raise ValueError("no properties")
    checks: Any = {"fits": model_validator(mode="wrap")(fits), "as_it_came": _AS_IT_CAME}
    made: Any = create_model(title, __base__=base, __validators__=checks)
    made.__json_schema__, made.__objects__ = schema, getattr(base, "__objects__", [])
    return made  # type: ignore[no-any-return]


def _as_it_came(value: Any, read: Any) -> Any:
    """A value that the JSON Schema allows and the field's type does not, such as a date that is no date."""
    try:
        return read(value)
    except ValidationError:
        return value


_AS_IT_CAME = field_validator("*", mode="wrap")(_as_it_came)


class _Maker:
    def __init__(self, schema: Json) -> None:
        from referencing import Registry, Resource
        from referencing.jsonschema import DRAFT202012

        self._resolver = Registry().resolver_with_root(Resource.from_contents(schema, DRAFT202012))
        for node in subschemas(schema):  # so that one which leads nowhere is found before any request
            if "$ref" in node:
                self._resolver.lookup(node["$ref"])

    def parts(self, node: Any, certain: bool = True, trail: tuple[int, ...] = ()) -> Iterator[Part]:
        if not isinstance(node, dict) or id(node) in trail:
            return
        yield node, certain
        referred = [self._resolver.lookup(node["$ref"]).contents] if "$ref" in node else []
        for inner in (*referred, *node.get("allOf", ())):
            yield from self.parts(inner, certain, (*trail, id(node)))
        for inner in (*node.get("anyOf", ()), *node.get("oneOf", ()), node.get("then"), node.get("else")):
            yield from self.parts(inner, False, (*trail, id(node)))

    def annotation(self, nodes: list[Any], title: str, trail: tuple[int, ...]) -> Any:
        parts = [part for node in nodes for part in self.parts(node, len(nodes) == 1)]
        if any(id(part) in trail for part, _ in parts):  # it contains itself
            return Any
        trail = (*trail, *(id(part) for part, _ in parts if "properties" in part or "items" in part))
        closed = [(part, certain) for part, certain in parts if certain and part.keys() & {"enum", "const"}]
        kinds = [kind for part, _ in closed or parts for kind in _plain_kinds(part)]
        if any(part.get("properties") for part, _ in parts):
            kinds = [self.model(parts, title, trail), *(kind for kind in kinds if kind is not dict)]
        if items := [part["items"] for part, _ in parts if isinstance(part.get("items"), dict)]:
            inner = self.annotation(items, title, trail)
            kinds = [list[inner], *(kind for kind in kinds if kind is not list)]  # type: ignore[valid-type]
        return Union[*kinds] if kinds else Any  # noqa: UP007

    def model(self, parts: list[Part], title: str, trail: tuple[int, ...]) -> Any:
        """One class with the properties of all the parts."""
        objects = [part for part, _ in parts if part.get("properties")]
        required = {name for part, certain in parts if certain for name in part.get("required", ())}
        fields: dict[str, Any] = {}
        for name in dict.fromkeys(name for part in objects for name in part["properties"]):
            nodes = [part["properties"][name] for part in objects if name in part["properties"]]
            told = (part.get("description") for node in nodes for part, _ in self.parts(node))
            options: Any = {"default": None} if name in required else {"default_factory": type(None)}
            info = Field(alias=name, description=next(filter(None, told), None), **options)
            usable = name and not name.startswith(("_", "model_")) and not hasattr(BaseModel, name)
            fields[name if usable else f"field {name}"] = self.annotation(nodes, name.title(), trail), info
        checks: Any = {"as_it_came": _AS_IT_CAME}
        made: Any = create_model(re.sub(r"\W", "", title) or "Item", __validators__=checks, **fields)
        made.__objects__ = objects
        return made


def _plain_kinds(part: Json) -> list[Any]:
    values = part.get("enum") or ([part["const"]] if "const" in part else [])
    if values:
        return [Any] if any(isinstance(value, dict | list) for value in values) else [Literal[*values]]
    names = [part["type"]] if isinstance(part.get("type"), str) else part.get("type", [])
    kinds = PLAIN | {"string": FORMATS.get(part.get("format", ""), str), "object": dict, "array": list}
    return [kinds.get(name, Any) for name in names]
