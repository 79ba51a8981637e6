"""Converting a schema: from JSON Schema to classes, and from classes to the source that a person would type.

A JSON Schema holds no code, so validators do not come back from one.
"""

import enum
import json
import operator
import re
import types
from collections.abc import Mapping
from functools import reduce
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, Field, RootModel, create_model
from pydantic.fields import FieldInfo

from ...base.checks import classes_in, is_enum
from ...base.errors import InputError
from ...base.messages import say
from ...engines.shared.engine import Json
from ...engines.shared.schemas import json_schema
from .outline import computed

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


def python_source(schema: type[BaseModel], system: str | None, prompt: str) -> str:
    writer = _Writer()
    writer.define(schema)
    imports = [*sorted(writer.imports, key=lambda line: (line.startswith("from"), line)), ""]
    head = "\n".join([*imports, f"from pydantic import {', '.join(sorted(writer.names))}"]).lstrip()
    texts = f"SYSTEM = {writer.value(system)}\nPROMPT = {writer.value(prompt)}"
    source = "\n\n\n".join([head, *writer.blocks, texts]) + "\n"
    if not _defines(source, schema):
        raise InputError(say("lab.no_source", schema=schema.__name__))
    return source


def _defines(source: str, schema: type[BaseModel]) -> bool:
    """Whether what was just written from the class makes that class again."""
    names: dict[str, Any] = {"__name__": schema.__module__}
    try:
        exec(source, names)
        names[schema.__name__].model_rebuild(_types_namespace=names)
        return bool(
            _inlined(names[schema.__name__].model_json_schema()) == _inlined(schema.model_json_schema())
        )
    except Exception:
        return False


def _inlined(schema: dict[str, Any]) -> str:
    """As text that does not depend on what pydantic calls two classes of one name."""

    def walk(node: Any, trail: tuple[str, ...]) -> Any:
        if isinstance(node, list):
            return [walk(item, trail) for item in node]
        if not isinstance(node, dict):
            return node
        name = str(node.get("$ref", "")).rpartition("/")[2]
        target = walk(schema["$defs"][name], (*trail, name)) if name and name not in trail else {}
        return target | {
            key: walk(value, trail) for key, value in node.items() if key not in ("$ref", "$defs")
        }

    return json.dumps(walk(schema, ()))


def _check_names(cls: Any) -> None:
    """A name is written into the source as it is, so it must be a name and nothing more."""
    names = [cls.__name__, *(cls.__members__ if is_enum(cls) else cls.model_fields)]
    if not all(name.isidentifier() for name in names):
        raise InputError(say("lab.no_source", schema=cls.__name__))


class _Writer:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.names = {"BaseModel", "Field"}
        self.blocks: list[str] = []
        self._open: list[type] = []
        self._latest: dict[str, str] = {}

    def define(self, cls: Any) -> None:
        if cls in self._open:
            return
        _check_names(cls)
        self._open.append(cls)
        if is_enum(cls):
            self.imports.add("import enum")
            bases = "str, enum.Enum" if issubclass(cls, str) else "enum.Enum"
            lines = [f"{name} = {self.value(member.value)}" for name, member in cls.__members__.items()]
        else:
            for info in cls.model_fields.values():
                for inner in classes_in(info.annotation):
                    self.define(inner)
            bases = "RootModel" if issubclass(cls, RootModel) else "BaseModel"
            self.names.add(bases)
            lines = [self.field(name, info) for name, info in cls.model_fields.items()]
            plain = {k: v for k, v in cls.model_config.items() if isinstance(v, str | int | float | dict)}
            lines += [f"model_config = {plain!r}"] if plain else []
            checks = cls.__pydantic_decorators__
            if names := [*checks.field_validators, *checks.model_validators, *computed(cls)]:
                lines.append(f"# + {', '.join(names)}: copy from the original class")
        doc = [f'"""{self.value(cls.__doc__)[1:-1]}"""', ""] if cls.__doc__ else []
        body = "\n".join(f"    {line}".rstrip() for line in [*doc, *lines] or ["pass"])
        block = f"class {cls.__name__}({bases}):\n{body}"
        if self._latest.get(cls.__name__) != block:
            self._latest[cls.__name__] = block
            self.blocks.append(block)
        self._open.pop()

    def field(self, name: str, info: FieldInfo) -> str:
        options = self.options(info)
        return f"{name}: {self.annotation(info.annotation)}" + (f" = Field({options})" if options else "")

    def options(self, info: FieldInfo) -> str:
        options: dict[str, Any] = {}
        if not info.is_required():
            default = info.get_default(call_default_factory=True, validated_data={})
            options["default_factory" if info.default_factory else "default"] = default
        named = ("alias", "title", "description", "json_schema_extra")
        options |= {name: getattr(info, name) for name in named if getattr(info, name)}
        return ", ".join(
            f"{k}={'lambda: ' * (k == 'default_factory')}{self.value(v)}"
            for k, v in (options | _constraints(info.metadata)).items()
        )

    def annotation(self, annotation: Any) -> str:
        origin, inner = get_origin(annotation), get_args(annotation)
        if origin in (Union, types.UnionType):
            members = [*map(self.annotation, inner)]
            quoted = any(member.startswith('"') for member in members)
            return json.dumps(" | ".join(m.strip('"') for m in members)) if quoted else " | ".join(members)
        if origin is Literal:
            self.imports.add("from typing import Literal")
            return f"Literal[{', '.join(map(self.value, inner))}]"
        if origin is Annotated:
            self.imports.add("from typing import Annotated")
            info = FieldInfo.from_annotation(annotation)
            return f"Annotated[{self.annotation(inner[0])}, Field({self.options(info)})]"
        if origin is not None:
            return f"{self.annotation(origin)}[{', '.join(map(self.annotation, inner))}]"
        if annotation is types.NoneType or annotation is ...:
            return "..." if annotation is ... else "None"
        if annotation in self._open:
            return f'"{annotation.__name__}"'
        name: str = getattr(annotation, "__name__", repr(annotation))
        if not classes_in(annotation) and (module := getattr(annotation, "__module__", "")) != "builtins":
            self.imports.add(f"from {module} import {name}")
        return name

    def value(self, value: Any) -> str:
        if isinstance(value, enum.Enum):
            return f"{type(value).__name__}.{value.name}"
        if isinstance(value, list):
            return f"[{', '.join(map(self.value, value))}]"
        return json.dumps(value, ensure_ascii=False) if isinstance(value, str) else repr(value)


def _constraints(metadata: list[Any]) -> dict[str, Any]:
    known = ("min_length", "max_length", "ge", "le", "gt", "lt", "multiple_of", "pattern")
    return {k: getattr(item, k) for item in metadata for k in known if getattr(item, k, None) is not None}
