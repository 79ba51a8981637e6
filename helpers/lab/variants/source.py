"""A schema as the source that a person would type."""

import enum
import json
import pprint
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel, RootModel
from pydantic.fields import FieldInfo

from ...base.checks import classes_in, is_enum
from ...base.errors import InputError
from ...base.messages import say
from ...engines.shared.engine import Json
from ...engines.shared.schemas import map_schema
from .outline import code_in, outline_of


def python_source(schema: type[BaseModel], system: str | None, prompt: str) -> str:
    writer = _Writer()
    texts = f"SYSTEM = {writer.value(system)}\nPROMPT = {writer.value(prompt)}"
    if given := outline_of(schema).given:
        return f"SCHEMA = {pprint.pformat(given, width=100, sort_dicts=False)}\n\n{texts}\n"
    writer.define(schema)
    imports = [*sorted(writer.imports, key=lambda line: (line.startswith("from"), line)), ""]
    head = "\n".join([*imports, f"from pydantic import {', '.join(sorted(writer.names))}"]).lstrip()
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

    def inline(node: Json, trail: tuple[str, ...] = ()) -> Json:
        name = node.pop("$ref", "").rpartition("/")[2]
        if not name or name in trail:
            return node
        target: Json = map_schema(schema["$defs"][name], lambda inner: inline(inner, (*trail, name)))
        return target | node

    return json.dumps(map_schema({key: value for key, value in schema.items() if key != "$defs"}, inline))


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
            if names := code_in(cls):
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
            f"{k}=lambda: {self.value(v)}" if k == "default_factory" else f"{k}={self.value(v)}"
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
            if any(name in getattr(cls, "model_fields", ()) for cls in self._open):  # as in `date: date`
                self.imports.add(f"from {module} import {name} as {name}_type")
                return f"{name}_type"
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
