"""Copies of a schema that differ in one chosen way. The original is never touched.

A copy keeps every class's name, docstring and validators: the first two are sent to the model.
"""

import copy
import difflib
import functools
import operator
import types
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Annotated, Any, Literal, TypeVar, Union, cast, get_args, get_origin

from pydantic import BaseModel, Field, SkipValidation, create_model

from ...base.cards import Card, Code, Displayable
from ...base.checks import Count, Whole, checked, classes_in, is_enum, is_model
from ...base.errors import InputError
from ...base.messages import say
from ...engines import current
from ...engines.shared.engine import Json
from ...engines.shared.schemas import map_schema
from ...planning.planner import PROMPT, SYSTEM, USUAL_PROMPT, USUAL_SYSTEM, Request, Shape, fill
from ..files.inquiries import as_inquiries
from .examples import Examples
from .given import class_for, read_schema
from .outline import Slot, outline_of
from .source import python_source

Bounds = tuple[Annotated[Whole, Field(ge=0, le=1000)] | None, Annotated[Count, Field(le=1000)] | None]


@dataclass(frozen=True)
class Variant(Displayable, Request[Shape]):
    """A schema with, if you like, its own `system`, `prompt` and `llm`. It works wherever a schema does.

    With `examples`, which are labelled inquiries, each request shows the eight nearest its message.
    """

    examples: Any = field(default=None, kw_only=True)

    def __post_init__(self) -> None:
        if isinstance(self.schema, Mapping):
            object.__setattr__(self, "schema", read_schema(self.schema))
        outline_of(self.schema)
        fill(self.prompt, "")
        _text("system", self.system)
        if self.llm is not None:
            current(self.llm)
        if self.examples is not None and not isinstance(self.examples, Examples):
            if not (rows := [row for row in as_inquiries(self.examples) if row.labelled]):
                raise InputError(say("lab.unlabelled_examples"))
            object.__setattr__(self, "examples", Examples(rows))

    def filled(self, prompt: str, question: str) -> str:
        """The examples go just before the inquiry's line, so all that comes earlier can stay in a server's cache."""
        whole = fill(prompt, question)
        if not self.examples:
            return whole
        at = prompt.rfind("\n", 0, prompt.index("{question}")) + 1
        return f"{whole[:at]}{self.examples.shown_for(question)}{whole[at:]}"

    @property
    def reworded(self) -> bool:
        """A Planner for another domain, or one whose tasks code works out, is a design of its own and no edit."""
        outline = outline_of(self.schema)
        edited = outline.has_shop_types and not outline.computed and self.wording != (SYSTEM, PROMPT)
        return bool(edited or self.examples or getattr(self.schema, "__reworded__", False))

    @property
    def wording(self) -> tuple[str | None, str]:
        """The system instruction and the prompt that the lab sends. Only a plan gets the shop's Planner's."""
        return (
            self.texts(SYSTEM, PROMPT) if outline_of(self.schema).is_plan else self.texts(None, "{question}")
        )

    def as_python(self) -> str:
        """Source that needs only pydantic and defines the schema's classes, SYSTEM and PROMPT.

        A JSON Schema stays one, as SCHEMA.
        """
        source = python_source(self.schema, *self.wording)
        return (
            f"{source}# + the nearest examples: add them to the prompt yourself\n"
            if self.examples
            else source
        )

    def card(self) -> Card:
        return Card("", [Code(self.as_python())])


def as_variant(value: Any, system: str | None = USUAL_SYSTEM, prompt: str = USUAL_PROMPT) -> Variant:
    """A schema or a Variant, with `system` and `prompt` wherever it has none of its own, and else the usual."""
    variant = value if isinstance(value, Variant) else Variant(value)
    system, prompt = variant.texts(*Variant(variant.schema, system=system, prompt=prompt).wording)
    return replace(variant, system=system, prompt=prompt)


Editable = TypeVar("Editable", bound=type[BaseModel] | Variant)  # a copy is of the same kind as its original


def reword(schema: Editable, field: str, description: str | None) -> Editable:
    """A copy of `schema` whose request differs in this field's description alone. None removes it.

    `field` is a name, a path such as "tasks.instruction", or a field and one of its labels, such as
    "category.fees": that label then gets a line of its own in the field's description. The SDK drops the description of a field whose
    type is an enum or a model, and sends that class's docstring there, so for those the docstring is changed.
    """
    model = as_variant(schema).schema
    slot, label = _place(model, field)
    description = _text("description", description)
    text = {slot.path: description if label is None else _with_meaning(slot, label, description)}
    edits = _Edits(docstrings=text) if slot.has_docstring else _Edits(descriptions=text)
    return _like(schema, edits.apply(model))


def _place(model: type[BaseModel], name: str) -> tuple[Slot, str | None]:
    """The field that the name is about, and the label, if it ends in one."""
    outline, name = outline_of(model), str(name)
    try:
        return outline.find(name), None
    except InputError:
        for at in (at for at, letter in enumerate(name) if letter == "."):
            with suppress(InputError):
                slot, label = outline.find(name[:at]), name[at + 1 :]
                if slot.choices:
                    break
        else:
            raise
    if label not in slot.choices:
        near = difflib.get_close_matches(label, slot.choices, 5, 0)
        raise InputError(say("lab.unknown_label", field=slot.path, label=label, names=", ".join(near)))
    return slot, label


def _with_meaning(slot: Slot, label: str, meaning: str | None) -> str | None:
    general, meanings = slot.meanings
    meanings[label] = " ".join((meaning or "").split())
    lines = [general, *(f"{name}: {meanings[name]}" for name in slot.choices if meanings.get(name))]
    return "\n".join(filter(None, lines)) or None


def _like(original: Editable, model: type[BaseModel]) -> Editable:
    return cast(Editable, replace(original, schema=model) if isinstance(original, Variant) else model)


@checked
def revise(
    schema: SkipValidation[Editable],
    *,
    descriptions: Mapping[str, str | None] | None = None,
    enum_doc: str | None = None,
    order: list[str] | str | None = None,
    reason: str | None = None,
    bounds: Bounds | None = None,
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
        tasks = outline_of(model).the_list()
        inner = [cls for cls in classes_in(tasks.info.annotation) if is_model(cls)]
        if "reason" in (inner[0] if inner else tasks.owner).model_fields:
            raise InputError(say("lab.has_reason"))
        edits.reasons[tasks.path if inner else tasks.parent] = reason or None
        model, edits = edits.apply(model), _Edits()  # so that the edits below can name it
    for name, text in (descriptions or {}).items():
        edits.descriptions[outline_of(model).find(name).path] = text or None
    if enum_doc is not None:
        edits.docstrings = dict.fromkeys(_enum_paths(model), enum_doc or None)
    if order:
        named = [outline_of(model).find(name) for name in ([order] if isinstance(order, str) else order)]
        if len({slot.parent for slot in named}) > 1 or len({slot.path for slot in named}) < len(named):
            raise InputError(say("lab.bad_order", names=", ".join(slot.path for slot in named)))
        edits.orders[named[0].parent] = [slot.name for slot in named]
    if bounds is not None:
        if (bounds[0] or 0) > (bounds[1] or 1000):
            raise InputError(say("lab.bad_bounds"))
        edits.bounds[outline_of(model).the_list().path] = bounds
    return _like(schema, edits.apply(model))


def _text(name: str, value: object) -> str | None:
    if value is not None and not isinstance(value, str):
        raise InputError(say("lab.not_text", name=name, kind=type(value).__name__))
    return value or None


def _enum_paths(schema: type[BaseModel]) -> list[str]:
    enums = {
        s.path: cls for s in outline_of(schema).slots for cls in classes_in(s.info.annotation) if is_enum(cls)
    }
    if len(set(enums.values())) != 1:
        key = "lab.many_enums" if enums else "lab.no_enum"
        raise InputError(say(key, schema=schema.__name__, names=", ".join(enums)))
    return list(enums)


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

    def apply(self, model: type[BaseModel]) -> type[BaseModel]:
        given = outline_of(model).given
        made: Any = self._on_json(copy.deepcopy(given)) if given else self._on_class(model, "", ())
        # Bounds are a constraint, which the practice engine obeys. Any other edit takes a reader.
        made.__reworded__ = getattr(model, "__reworded__", False) or _words_in(made) != _words_in(model)
        return cast(type[BaseModel], made)

    def _on_json(self, schema: Json) -> type[BaseModel]:
        if self.bare:
            schema = map_schema(schema, lambda node: {k: v for k, v in node.items() if k != "description"})
        for slot in outline_of(class_for(schema)).slots:
            for holder in vars(slot.owner)["__objects__"]:
                fields = holder["properties"]
                if isinstance(node := fields.get(slot.info.alias), dict):
                    if self.descriptions.get(slot.path, slot.info.description) != slot.info.description:
                        _set(node, description=self.descriptions[slot.path])
                    if slot.path in self.bounds:
                        _set(node, minItems=self.bounds[slot.path][0], maxItems=self.bounds[slot.path][1])
                if slot.parent in self.reasons and "reason" not in fields:
                    fields = {"reason": {"type": "string"}} | fields
                    _set(fields["reason"], description=self.reasons[slot.parent])
                    holder["required"] = ["reason", *holder.get("required", ())]
                holder["properties"] = {
                    k: fields[k] for k in self.orders.get(slot.parent, ()) if k in fields
                } | fields
        return class_for(schema)

    def _on_class(self, model: type[BaseModel], path: str, trail: tuple[type, ...]) -> type[BaseModel]:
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
        made: type[BaseModel] = create_model(
            model.__name__,
            __base__=model,
            __module__=model.__module__,
            __doc__=self._doc(model, path),
            **fields,
        )
        # A subclass lists its parent's fields first, whatever order it declares them in.
        order = list(dict.fromkeys([*self.orders.get(path, []), *fields]))
        if order != list(made.model_fields):
            made.__pydantic_fields__ = {name: made.model_fields[name] for name in order}
            made.model_rebuild(force=True)
        return made

    def _doc(self, cls: type, path: str) -> str | None:
        return self.docstrings.get(path, None if self.bare else cls.__doc__)

    def _annotation(self, annotation: Any, path: str, trail: tuple[type, ...]) -> Any:
        if is_model(annotation):
            return annotation if annotation in trail else self._on_class(annotation, path, trail)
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

            made = types.new_class(original.__name__, original.__bases__, exec_body=fill_in)
            made.__doc__ = doc
            self._enums[original, doc] = made
        return self._enums[original, doc]


def _words_in(model: type[BaseModel]) -> list[Any]:
    slots = outline_of(model).slots
    return [
        (s.path, s.description, [c.__doc__ for c in (s.owner, *classes_in(s.info.annotation))]) for s in slots
    ]


def _set(node: Json, **keywords: Any) -> None:
    """None removes one."""
    for name, value in keywords.items():
        if value is None:
            node.pop(name, None)
        else:
            node[name] = value
