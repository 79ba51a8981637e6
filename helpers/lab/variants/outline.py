"""Where things are in a schema: its classes, its fields, and the path to each."""

from collections.abc import Iterator
from dataclasses import dataclass
from types import NoneType
from typing import Annotated, Any, Literal, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ...base.checks import classes_in, is_enum, is_model, value_of
from ...base.errors import InputError
from ...base.messages import say
from ...planning.schema import TaskType


@dataclass(frozen=True)
class Slot:
    """One field of a schema, at any depth."""

    path: str  # "tasks.instruction"
    owner: type[BaseModel]
    info: FieldInfo

    @property
    def name(self) -> str:
        return self.path.rpartition(".")[2]

    @property
    def parent(self) -> str:
        return self.path.rpartition(".")[0]

    @property
    def description(self) -> str:
        return self.info.description or ""

    @property
    def kinds(self) -> list[Any]:
        """What one value can be, with lists, unions and None taken off: [str] for list[str] | None."""
        return _kinds(self.info.annotation)

    @property
    def choices(self) -> list[str]:
        """The values of its enum or Literal, as text."""
        every = (kind if is_enum(kind) else get_args(kind) for kind in self.kinds)
        return [str(value_of(choice)) for choices in every for choice in choices if choice is not None]

    @property
    def has_docstring(self) -> bool:
        """Whether the SDK sends its class's docstring in place of its description."""
        return is_enum(self.info.annotation) or is_model(self.info.annotation)

    @property
    def is_list(self) -> bool:
        return _is_list(self.info.annotation)

    @property
    def is_leaf(self) -> bool:
        return not any(map(is_model, self.kinds))


def _kinds(annotation: Any) -> list[Any]:
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin in (None, Literal, dict):
        return [] if annotation in (NoneType, ...) else [dict if origin is dict else annotation]
    return [kind for part in (inner[:1] if origin is Annotated else inner) for kind in _kinds(part)]


def _is_list(annotation: Any) -> bool:
    return get_origin(annotation) in (list, set, frozenset, tuple) or any(map(_is_list, get_args(annotation)))


def slots(schema: type[BaseModel]) -> list[Slot]:
    """Every field, each followed by those inside it."""

    def walk(model: type[BaseModel], prefix: str, trail: tuple[type, ...]) -> Iterator[Slot]:
        for name, info in model.model_fields.items():
            yield Slot(prefix + name, model, info)
            for inner in classes_in(info.annotation):
                if is_model(inner) and inner not in trail:
                    yield from walk(inner, f"{prefix}{name}.", (*trail, inner))

    if not is_model(schema):
        raise InputError(say("lab.not_a_schema", kind=repr(schema)[:60]))
    return list(walk(schema, "", (schema,)))


def computed(schema: type[BaseModel]) -> list[str]:
    """["tasks"] if code works them out from what the model wrote, as TUNED_PLANNER's does."""
    return ["tasks"] if isinstance(getattr(schema, "tasks", None), property) else []


def find_slot(schema: type[BaseModel], field: str) -> Slot:
    """The field with this path, or "Class.field", or a bare name that only one field has."""
    every = slots(schema)
    wanted = str(field).replace("[]", "")
    found = [slot for slot in every if slot.path == wanted] or [
        slot for slot in every if wanted in (slot.name, f"{slot.owner.__name__}.{slot.name}")
    ]
    paths = list(dict.fromkeys(slot.path for slot in found or every))
    if not found or len(paths) > 1:
        key = "lab.ambiguous_field" if found else "lab.unknown_field"
        raise InputError(say(key, field=field, schema=schema.__name__, names=", ".join(paths)))
    return found[0]


def list_slot(schema: type[BaseModel]) -> Slot:
    """The plan's list of tasks, whatever it is called."""
    lists = [slot for slot in slots(schema) if slot.is_list]
    if not lists:
        raise InputError(say("lab.no_list", schema=schema.__name__))
    return next((slot for slot in lists if not slot.is_leaf), lists[0])


def has_shop_types(schema: type[BaseModel]) -> bool:
    choices = {choice for slot in slots(schema) for choice in slot.choices}
    return bool(computed(schema) or choices & {kind.value for kind in TaskType})


def is_plan(schema: type[BaseModel]) -> bool:
    """Whether it is shaped like `Plan`: a list of tasks that have a type. An invoice's line items are not."""
    every = slots(schema)
    lists = [slot.path for slot in every if slot.is_list and not slot.is_leaf and not slot.parent]
    typed = [slot for slot in every if slot.parent in lists and (slot.choices or slot.name == "task_type")]
    named = "tasks" in lists or any(slot.name == "task_type" for slot in typed)
    return bool(
        computed(schema) or named or (typed and (len(schema.model_fields) == 1 or has_shop_types(schema)))
    )
