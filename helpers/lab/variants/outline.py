"""Where things are in a schema: its classes, its fields, and the path to each."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ...base.checks import classes_in, is_model
from ...base.errors import InputError
from ...base.messages import say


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

    def is_list(annotation: Any) -> bool:
        return get_origin(annotation) is list or any(map(is_list, get_args(annotation)))

    lists = [slot for slot in slots(schema) if is_list(slot.info.annotation)]
    if not lists:
        raise InputError(say("lab.no_list", schema=schema.__name__))
    return next((slot for slot in lists if any(map(is_model, classes_in(slot.info.annotation)))), lists[0])
