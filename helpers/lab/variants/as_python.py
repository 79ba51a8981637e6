"""A schema written back as the classes that a person would type."""

import enum
import json
import types
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from .outline import classes_in, is_enum


def python_source(schema: type[BaseModel], system: str | None, prompt: str) -> str:
    writer = _Writer()
    writer.define(schema)
    imports = [*sorted(writer.imports, key=lambda line: (line.startswith("from"), line)), ""]
    head = "\n".join([*imports, "from pydantic import BaseModel, Field"]).lstrip()
    texts = f"SYSTEM = {writer.value(system)}\nPROMPT = {writer.value(prompt)}"
    return "\n\n\n".join([head, *writer.blocks, texts]) + "\n"


class _Writer:
    def __init__(self) -> None:
        self.imports: set[str] = set()
        self.blocks: list[str] = []
        self._open: list[type] = []
        self._latest: dict[str, str] = {}

    def define(self, cls: Any) -> None:
        if cls in self._open:
            return
        self._open.append(cls)
        if is_enum(cls):
            self.imports.add("import enum")
            bases = "str, enum.Enum" if issubclass(cls, str) else "enum.Enum"
            lines = [f"{name} = {self.value(member.value)}" for name, member in cls.__members__.items()]
        else:
            for info in cls.model_fields.values():
                for inner in classes_in(info.annotation):
                    self.define(inner)
            bases, lines = "BaseModel", [self.field(name, info) for name, info in cls.model_fields.items()]
            plain = {k: v for k, v in cls.model_config.items() if isinstance(v, str | int | float | dict)}
            lines += [f"model_config = {plain!r}"] if plain else []
            checks = cls.__pydantic_decorators__
            if names := [*checks.field_validators, *checks.model_validators]:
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
            options["default"] = info.get_default(call_default_factory=True, validated_data={})
        named = ("alias", "title", "description", "json_schema_extra")
        options |= {name: getattr(info, name) for name in named if getattr(info, name)}
        return ", ".join(f"{k}={self.value(v)}" for k, v in (options | _constraints(info.metadata)).items())

    def annotation(self, annotation: Any) -> str:
        origin, inner = get_origin(annotation), get_args(annotation)
        if origin in (Union, types.UnionType):
            return " | ".join(map(self.annotation, inner))
        if origin is Literal:
            self.imports.add("from typing import Literal")
            return f"Literal[{', '.join(map(self.value, inner))}]"
        if origin is Annotated:
            self.imports.add("from typing import Annotated")
            info = FieldInfo.from_annotation(annotation)
            return f"Annotated[{self.annotation(inner[0])}, Field({self.options(info)})]"
        if origin is not None:
            return f"{self.annotation(origin)}[{', '.join(map(self.annotation, inner))}]"
        if annotation is types.NoneType:
            return "None"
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
