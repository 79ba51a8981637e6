"""Where things are in a schema: its fields, the path to each, and its tasks. Worked out once for a class."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property, lru_cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import BaseModel
from pydantic.fields import FieldInfo

from ...base.checks import classes_in, is_enum, is_model, value_of
from ...base.errors import InputError
from ...base.messages import say
from ...engines.shared.engine import Json
from ...planning.schema import PlanTask, TaskType

LISTS = (list, set, frozenset, tuple)
Steps = tuple[str, ...]  # attribute names, from the root. A name may have a dot in it


@dataclass(frozen=True)
class Slot:
    """One field of a schema, at any depth. Where the classes of a union share a name, that is one field."""

    steps: Steps
    owner: type[BaseModel]
    info: FieldInfo
    annotation: Any  # with its constraints
    within: Steps = ()  # the nearest list that it is inside
    may_be_empty: bool = False

    @property
    def path(self) -> str:
        return ".".join(self.steps)

    @property
    def name(self) -> str:
        return self.steps[-1]

    @property
    def parent(self) -> str:
        return ".".join(self.steps[:-1])

    @property
    def description(self) -> str:
        return self.info.description or ""

    @cached_property
    def kinds(self) -> list[Any]:
        """What one value can be, with lists, unions and None taken off: [str] for list[str] | None."""
        return kinds_in(self.annotation)

    @cached_property
    def choices(self) -> list[str]:
        """The values of its enum or Literal, as text."""
        return [*dict.fromkeys(str(value_of(choice)) for kind in self.kinds for choice in choices_of(kind))]

    @property
    def has_docstring(self) -> bool:
        """Whether the SDK sends its class's docstring in place of its description."""
        is_class = is_enum(self.info.annotation) or is_model(self.info.annotation)
        return is_class and not hasattr(self.owner, "__objects__")

    @property
    def meanings(self) -> tuple[str, dict[str, str]]:
        """What is sent about it: the general part, and each label that has a line "label: meaning"."""
        text = self.info.annotation.__doc__ if self.has_docstring else self.description
        general, meanings = [], {}
        for line in (text or "").splitlines():
            label = max((c for c in self.choices if line.strip().startswith(f"{c}:")), key=len, default=None)
            if label is None or label in meanings:
                general.append(line)
            else:
                meanings[label] = line.strip()[len(label) + 1 :].strip()
        return "\n".join(general), meanings

    @cached_property
    def is_list(self) -> bool:
        return any((get_origin(member) or member) in LISTS for member in members_of(self.annotation))

    @property
    def is_leaf(self) -> bool:
        return not any(map(is_model, self.kinds))


def members_of(annotation: Any) -> list[Any]:
    """The members of a union, without their constraints. Any other type is its own only member."""
    origin, inner = get_origin(annotation), get_args(annotation)
    if origin is Annotated:
        return members_of(inner[0])
    return (
        [one for part in inner for one in members_of(part)] if origin in (Union, UnionType) else [annotation]
    )


def kinds_in(annotation: Any) -> list[Any]:
    kinds = []
    for member in members_of(annotation):
        if get_origin(member) in LISTS:
            kinds += [kind for inner in get_args(member) for kind in kinds_in(inner)]
        elif member not in (NoneType, ...):
            kinds.append(member)
    return kinds


def choices_of(kind: Any) -> list[Any]:
    if is_enum(kind):
        return [*kind]
    return [choice for choice in get_args(kind) if choice is not None] if get_origin(kind) is Literal else []


def admits_none(annotation: Any) -> bool:
    members = members_of(annotation)
    return any(m in (NoneType, Any) or (get_origin(m) is Literal and None in get_args(m)) for m in members)


def value_at(value: Any, steps: Steps) -> Any:
    """Through a list, it is the list of each item's value."""
    if not steps or value is None:
        return value
    if isinstance(value, LISTS):
        found = [value_at(item, steps) for item in value]
        return [one for part in found for one in (part if isinstance(part, LISTS) else [part])]
    return value_at(
        value.get(steps[0]) if isinstance(value, dict) else getattr(value, steps[0], None), steps[1:]
    )


def code_in(cls: type[BaseModel]) -> list[str]:
    """The names of a class's own code that bears on a reply: its validators, and a `tasks` property."""
    checks = cls.__pydantic_decorators__
    names = [*checks.field_validators, *checks.model_validators]
    return [*names, "tasks"] if isinstance(getattr(cls, "tasks", None), property) else names


def _walk(
    models: list[Any], above: Steps, within: Steps, optional: bool, trail: tuple[type, ...]
) -> Iterator[Slot]:
    for name in dict.fromkeys(name for model in models for name in model.model_fields):
        owners = [model for model in models if name in model.model_fields]
        infos = [owner.model_fields[name] for owner in owners]
        annotation: Any = Union[*(info.rebuild_annotation() for info in infos)]  # noqa: UP007
        slot = Slot((*above, name), owners[0], infos[0], annotation, within)
        absent = len(owners) < len(models) or infos[0].default_factory is NoneType
        empty = optional or absent or slot.is_list or admits_none(annotation)
        yield replace(slot, may_be_empty=empty)
        inner = [
            cls for info in infos for cls in classes_in(info.annotation) if is_model(cls) and cls not in trail
        ]
        yield from _walk(
            [*dict.fromkeys(inner)],
            slot.steps,
            slot.steps if slot.is_list else within,
            empty,
            (*trail, *inner),
        )


class Outline:
    def __init__(self, schema: type[BaseModel]) -> None:
        self.name = schema.__name__
        self.given: Json | None = getattr(schema, "__json_schema__", None)  # what the class was made from
        self.slots = [*_walk([schema], (), (), False, (schema,))]  # each followed by those inside it
        self.leaves = [slot for slot in self.slots if slot.is_leaf]
        self.computed = "tasks" in code_in(schema)  # code works the tasks out from what the model wrote
        lists = [slot for slot in self.slots if slot.is_list and not slot.is_leaf and not slot.parent]
        self.tasks: Steps = ("tasks",)
        if self.computed:
            self.in_task = [*_walk([PlanTask], self.tasks, self.tasks, True, ())]
        else:
            self.tasks = min(
                (slot.steps for slot in lists), key=lambda steps: steps != ("tasks",), default=()
            )
            self.in_task = [slot for slot in self.slots if self.tasks and slot.steps[:-1] == self.tasks]
        typed = [slot for slot in self.in_task if slot.name == "task_type"]
        self.task_type = next(iter(typed), None)
        known = {choice for slot in (*self.slots, *typed) for choice in slot.choices}
        self.has_shop_types = bool(known & {kind.value for kind in TaskType})
        # Shaped like Plan: a list of tasks that have a type. An invoice's line items are not.
        alone = len(schema.model_fields) == 1 or self.has_shop_types
        self.is_plan = bool(
            self.tasks == ("tasks",) or typed or (alone and any(s.choices for s in self.in_task))
        )

    def find(self, field: str) -> Slot:
        """The field with this path, or "Class.field", or a name or alias that only one field has."""
        wanted = str(field).replace("[]", "")
        found = (
            [slot for slot in self.slots if slot.path == wanted]
            or [s for s in self.slots if wanted in (s.name, s.info.alias, f"{s.owner.__name__}.{s.name}")]
            or [slot for slot in self.slots if _letters(wanted) == _letters(slot.path)]
        )
        if len(found) != 1:
            key, names = "lab.ambiguous_field" if found else "lab.unknown_field", found or self.slots
            raise InputError(say(key, field=field, schema=self.name, names=", ".join(s.path for s in names)))
        return found[0]

    def of_task(self, usual: str, kind: type) -> Slot | None:
        """A task's field: the one with the chapter's name, or else the first of this type."""
        named = [slot for slot in self.in_task if slot.name == usual]
        return next(iter(named or [slot for slot in self.in_task if slot.info.annotation is kind]), None)

    def the_list(self) -> Slot:
        """The list of tasks, or else any list."""
        if not (lists := [slot for slot in self.slots if slot.is_list]):
            raise InputError(say("lab.no_list", schema=self.name))
        return next((slot for slot in lists if not slot.is_leaf), lists[0])


def _letters(path: str) -> str:
    return re.sub("_", "", path).casefold()


_cached = lru_cache(maxsize=64)(Outline)


def outline_of(schema: Any) -> Outline:
    if not is_model(schema):
        raise InputError(say("lab.not_a_schema", kind=repr(schema)[:60]))
    return _cached(schema)
