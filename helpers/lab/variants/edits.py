"""Copies of a schema that differ in one chosen way. The original is never touched.

A copy keeps every class's name, docstring and validators: the first two are sent to the model.
"""

import functools
import operator
import types
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

from pydantic import BaseModel, Field, create_model

from ...base.cards import Card, Code, Displayable
from ...base.checks import check_integer, classes_in, is_enum, is_model
from ...base.errors import InputError
from ...base.messages import say
from ...engines import current
from ...planning.planner import PROMPT, SYSTEM, Request, Shape, fill
from .convert import python_source, read_schema
from .outline import find_slot, is_plan, list_slot, slots


@dataclass(frozen=True)
class Variant(Displayable, Request[Shape]):
    """A schema with, if you like, its own `system`, `prompt` and `llm`. It works wherever a schema does."""

    def __post_init__(self) -> None:
        if isinstance(self.schema, Mapping):
            object.__setattr__(self, "schema", read_schema(self.schema))
        slots(self.schema)
        fill(self.prompt, "")
        if self.system is not None:
            _text("system", self.system)
        if self.llm is not None:
            current(self.llm)

    def as_python(self) -> str:
        """Source that needs only pydantic and defines the schema's classes, SYSTEM and PROMPT."""
        return python_source(self.schema, self.system, self.prompt)

    def card(self) -> Card:
        return Card("", [Code(self.as_python())])


def as_variant(value: Any, system: str | None = SYSTEM, prompt: str = PROMPT) -> Variant:
    """A schema or a Variant, with `system` and `prompt` wherever it has none of its own.

    The defaults are the shop's Planner's, so a schema that is no plan gets none.
    """
    variant = value if isinstance(value, Variant) else Variant(value)
    if not is_plan(variant.schema):
        system, prompt = None if system is SYSTEM else system, "{question}" if prompt is PROMPT else prompt
    _, _, system, prompt = variant.with_defaults(None, system, prompt)
    return replace(variant, system=system, prompt=prompt)


Editable = TypeVar("Editable", bound=type[BaseModel] | Variant)  # a copy is of the same kind as its original


def reword(schema: Editable, field: str, description: str | None) -> Editable:
    """A copy of `schema` whose request differs in this field's description alone. None removes it.

    `field` is a name, or a path such as "tasks.instruction". The SDK drops the description of a field whose
    type is an enum or a model, and sends that class's docstring there, so for those the docstring is changed.
    """
    model = as_variant(schema).schema
    slot = find_slot(model, field)
    text = {slot.path: _text("description", description)}
    edits = _Edits(docstrings=text) if slot.has_docstring else _Edits(descriptions=text)
    return _like(schema, edits.apply(model))


def _like(original: Editable, model: type[BaseModel]) -> Editable:
    return cast(Editable, replace(original, schema=model) if isinstance(original, Variant) else model)


def revise(
    schema: Editable,
    *,
    descriptions: Mapping[str, str | None] | None = None,
    enum_doc: str | None = None,
    order: Sequence[str] | None = None,
    reason: str | None = None,
    bounds: tuple[int | None, int | None] | None = None,
    no_descriptions: bool = False,
) -> Editable:
    """A copy of `schema` with any of these edits, made as you would make them in the classes.

    descriptions     field -> Field(description=...), even where the SDK drops it; `request_diff` warns of that
    enum_doc         the docstring of the schema's enum; "" removes it
    order            fields of one class, to come first and in this order
    reason           adds a `reason` field with this description, first in each task
    bounds           the fewest and the most tasks, as constraints; None for no bound
    no_descriptions  removes every description and docstring, before the edits above
    """
    model = as_variant(schema).schema
    edits = _Edits(bare=no_descriptions)
    if reason is not None:
        tasks = list_slot(model)
        inner = [cls for cls in classes_in(tasks.info.annotation) if is_model(cls)]
        if "reason" in (inner[0] if inner else tasks.owner).model_fields:
            raise InputError(say("lab.has_reason"))
        edits.reasons[tasks.path if inner else tasks.parent] = _text("reason", reason)
        model, edits = edits.apply(model), _Edits()  # so that the edits below can name it
    if not isinstance(descriptions or {}, Mapping):
        raise InputError(say("lab.bad_descriptions"))
    for name, text in (descriptions or {}).items():
        edits.descriptions[find_slot(model, name).path] = _text("description", text)
    if enum_doc is not None:
        edits.docstrings = dict.fromkeys(_enum_paths(model), _text("enum_doc", enum_doc))
    if order:
        named = [find_slot(model, name) for name in ([order] if isinstance(order, str) else order)]
        if len({slot.parent for slot in named}) > 1 or len({slot.path for slot in named}) < len(named):
            raise InputError(say("lab.bad_order", names=", ".join(slot.path for slot in named)))
        edits.orders[named[0].parent] = [slot.name for slot in named]
    if bounds is not None:
        edits.bounds[list_slot(model).path] = _bounds(bounds)
    return _like(schema, edits.apply(model))


def _text(name: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise InputError(say("lab.not_text", name=name, kind=type(value).__name__))
    return value or None


def _enum_paths(schema: type[BaseModel]) -> list[str]:
    enums = {s.path: cls for s in slots(schema) for cls in classes_in(s.info.annotation) if is_enum(cls)}
    if len(set(enums.values())) != 1:
        key = "lab.many_enums" if enums else "lab.no_enum"
        raise InputError(say(key, schema=schema.__name__, names=", ".join(enums)))
    return list(enums)


def _bounds(bounds: Any) -> tuple[int | None, int | None]:
    if not isinstance(bounds, tuple | list) or len(bounds) != 2:
        raise InputError(say("lab.bad_bounds"))
    low = None if bounds[0] is None else check_integer("bounds[0]", bounds[0], 0, 1000)
    return low, None if bounds[1] is None else check_integer("bounds[1]", bounds[1], low or 1, 1000)


@dataclass
class _Edits:
    """Each keyed by a field's path. For the last three, the class is the one in that field; "" is the root."""

    bare: bool = False
    descriptions: dict[str, str | None] = field(default_factory=dict)
    bounds: dict[str, tuple[int | None, int | None]] = field(default_factory=dict)
    docstrings: dict[str, str | None] = field(default_factory=dict)
    orders: dict[str, list[str]] = field(default_factory=dict)
    reasons: dict[str, str | None] = field(default_factory=dict)
    _enums: dict[tuple[Any, str | None], Any] = field(default_factory=dict)

    def apply(self, model: type[BaseModel], path: str = "", trail: tuple[type, ...] = ()) -> type[BaseModel]:
        fields: dict[str, Any] = {}
        if path in self.reasons:
            fields["reason"] = Annotated[str, Field(description=self.reasons[path])]
        for name, info in model.model_fields.items():
            here, parts = f"{path}.{name}".lstrip("."), info.asdict()
            options, checks = parts["attributes"], list(parts["metadata"])
            options["description"] = self.descriptions.get(here, None if self.bare else info.description)
            if here in self.bounds:
                checks = [c for c in checks if not (hasattr(c, "min_length") or hasattr(c, "max_length"))]
                options["min_length"], options["max_length"] = self.bounds[here]
            annotation = self._annotation(info.annotation, here, (*trail, model))
            fields[name] = Annotated[(annotation, *checks, Field(**options))]
        copy: type[BaseModel] = create_model(
            model.__name__,
            __base__=model,
            __module__=model.__module__,
            __doc__=self._doc(model, path),
            **fields,
        )
        # A subclass lists its parent's fields first, whatever order it declares them in.
        order = list(dict.fromkeys([*self.orders.get(path, []), *fields]))
        if order != list(copy.model_fields):
            copy.__pydantic_fields__ = {name: copy.model_fields[name] for name in order}
            copy.model_rebuild(force=True)
        return copy

    def _doc(self, cls: type, path: str) -> str | None:
        return self.docstrings.get(path, None if self.bare else cls.__doc__)

    def _annotation(self, annotation: Any, path: str, trail: tuple[type, ...]) -> Any:
        if is_model(annotation):
            return annotation if annotation in trail else self.apply(annotation, path, trail)
        if is_enum(annotation):
            return self._enum(annotation, self._doc(annotation, path))
        origin = get_origin(annotation)
        if origin is Literal or not classes_in(annotation):
            return annotation
        inner = tuple(self._annotation(argument, path, trail) for argument in get_args(annotation))
        return functools.reduce(operator.or_, inner) if origin in (Union, types.UnionType) else origin[inner]

    def _enum(self, original: Any, doc: str | None) -> Any:
        if doc == original.__doc__:
            return original
        if (original, doc) not in self._enums:  # an enum with members cannot be subclassed

            def fill_in(names: dict[str, Any]) -> None:
                names["__module__"] = original.__module__
                for name, member in original.__members__.items():
                    names[name] = member.value

            copy = types.new_class(original.__name__, original.__bases__, exec_body=fill_in)
            copy.__doc__ = doc
            self._enums[original, doc] = copy
        return self._enums[original, doc]
