"""Reading an expected value by a field's declared type. It has one reading, or it is refused."""

import json
import re
from collections.abc import Iterable
from contextlib import suppress
from datetime import date, datetime, time
from decimal import Decimal
from typing import Annotated, Any, Literal, Union, get_args, get_origin

from pydantic import RootModel, TypeAdapter, ValidationError

from ...base.checks import is_model, value_of
from ..files.columns import cell_text
from ..variants.outline import LISTS, admits_none, choices_of, kinds_in, members_of
from . import spellings
from .matching import Choice, Fields, InOrder, number_of, same

_QUOTED = r"""'((?:[^'\\]|\\.)*)'|"((?:[^"\\]|\\.)*)\""""


class Unreadable(Exception):
    def __init__(self, cell: Any, why: str = "cannot_hold") -> None:
        self.cell, self.why = cell, why  # the key of a message in the grading area


class Reader:
    """For one column. `typed` says that a text in a cell is text and no number, as in JSON."""

    def __init__(self, column: Iterable[Any], typed: bool) -> None:
        self.habits, self.typed = spellings.Habits.of(column), typed
        self._adapters: dict[int, tuple[Any, TypeAdapter[Any]]] = {}
        self._choices: dict[int, tuple[Any, list[dict[str, list[Any]]]]] = {}

    def read(self, annotation: Any, cell: Any) -> Any:
        if cell is None or (isinstance(cell, str) and not cell.strip()):
            return self._empty(annotation, cell)
        readings = self._readings(annotation, cell)
        if len(readings) > 1 and (self.typed or not isinstance(cell, str)):
            readings = [one for one in readings if same(one, cell)] or readings
        if not readings:
            raise Unreadable(cell)
        if not all(
            one == readings[0] or same(readings[0], one) or same(one, readings[0]) for one in readings
        ):
            raise Unreadable(
                cell, "two_dates" if all(isinstance(one, date) for one in readings) else "two_ways"
            )
        return readings[0]

    def can_read(self, annotation: Any, cell: Any) -> bool:
        return bool(self._readings(annotation, cell))

    def _empty(self, annotation: Any, cell: Any) -> Any:
        members = members_of(annotation)
        if admits_none(annotation) or any((get_origin(one) or one) in (*LISTS, str) for one in members):
            return None
        if members == [bool]:  # a box that was not ticked
            return False
        if readings := self._readings(annotation, ""):
            return readings[0]
        raise Unreadable(cell, "never_empty")

    def _readings(self, annotation: Any, cell: Any) -> list[Any]:
        origin, inner = get_origin(annotation), get_args(annotation)
        if origin is Annotated:
            found = self._readings(inner[0], cell)
            whole = [one for one in found if one is None or isinstance(one, Choice | list | dict)]
            return whole + self._validated(annotation, [one for one in found if one not in whole])
        if (members := members_of(annotation)) != [annotation]:
            return [one for member in (inner or members) for one in self._readings(member, cell)]
        if annotation is Any:
            return self._readings(_any_value(cell), cell)
        if annotation is type(None):
            return [None] if spellings.plain(cell) in ("null", "none") else []
        if choices_of(annotation):
            return self._choice(annotation, cell)
        if (origin or annotation) in LISTS:
            return self._list(annotation, cell)
        if is_model(annotation) or (origin or annotation) is dict:
            return self._object(annotation, cell)
        return (
            []
            if isinstance(cell, list | dict)
            else self._validated(annotation, self._spelt(annotation, cell))
        )

    def _spelt(self, kind: Any, cell: Any) -> list[Any]:
        """What to hand to pydantic. Left alone, it would read 20260305 as seconds and refuse 35,000원."""
        text = cell_text(cell)
        if kind is bool:
            return spellings.yes_or_no(text)
        if kind in (int, float, Decimal):
            exact = number_of(cell)
            return spellings.numbers(text, self.habits, kind is int) if exact is None else [exact]
        day, clock = spellings.split_clock(text) if kind in (date, datetime, time) else ("", "")
        if kind is date:
            return spellings.dates(day, self.habits)
        if kind is datetime:
            return [f"{found}T{clock or '00:00'}" for found in spellings.dates(day, self.habits)]
        if kind is time:
            return [clock] if clock and not day else []
        return [text]

    def _validated(self, annotation: Any, candidates: list[Any]) -> list[Any]:
        if id(annotation) not in self._adapters:
            self._adapters[id(annotation)] = annotation, TypeAdapter(annotation)
        found = []
        for candidate in candidates:
            with suppress(ValidationError):
                found.append(self._adapters[id(annotation)][1].validate_python(candidate))
        return found

    def _choice(self, kind: Any, cell: Any) -> list[Any]:
        """Itself; or else the choices that it spells another way; or else an enum member's name."""
        if id(kind) not in self._choices:
            tables: list[dict[str, list[Any]]] = [{}, {}, {}]
            for choice in choices_of(kind):
                value = value_of(choice)
                keys = (
                    str(value),
                    spellings.as_label(value),
                    spellings.as_label(getattr(choice, "name", value)),
                )
                for table, key in zip(tables, keys, strict=True):
                    table.setdefault(key, []).append(Choice(value))
            self._choices[id(kind)] = kind, tables
        exact, spelt, named = self._choices[id(kind)][1]
        text = cell if isinstance(cell, str) and cell in exact else cell_text(cell)
        label = spellings.as_label(text)
        # pandas writes a column of whole numbers that has gaps as 2.0.
        return (
            exact.get(text)
            or spelt.get(label)
            or spelt.get(re.sub(r"(?<=\d)\.0+$", "", label))
            or named.get(label, [])
        )

    def _list(self, annotation: Any, cell: Any) -> list[Any]:
        inner = get_args(annotation) or (Any,)
        item: Any = Union[*(kind for kind in inner if kind is not ...)]  # noqa: UP007
        try:
            pieces = self.pieces(item, cell)
            if get_origin(annotation) is tuple and ... not in inner:
                pairs = [*zip(inner, pieces, strict=False)]
                return [InOrder(self.read(*pair) for pair in pairs)] if len(inner) == len(pieces) else []
            return [[self.read(item, piece) for piece in pieces if piece != "" or admits_none(item)]]
        except Unreadable as problem:
            if problem.why == "cannot_hold":
                return []
            raise

    def pieces(self, item: Any, cell: Any) -> list[Any]:
        """The items of a list's cell, not yet read."""
        if (listed := as_list(cell)) is not None:
            return listed
        if not isinstance(cell, str) or cell.lstrip().startswith("{"):
            return [cell]
        kinds = kinds_in(item)
        if kinds and all(map(choices_of, kinds)):
            return self._choices_in(item, cell)
        if re.search(r"[|;\n]", cell):
            return [piece.strip() for piece in re.split(r"[|;\n]", cell)]
        if str in kinds or Any in kinds:
            return [piece.strip() for piece in re.split(r",(?!\d{3}(?!\d))", cell)]
        split = [piece.strip() for piece in cell.split(", " if ", " in cell else ",")]
        if len(split) == 1 or not self.can_read(item, cell):
            return split
        if all(self.can_read(item, piece) for piece in split):  # 260,270 is two sizes, or one price
            raise Unreadable(cell, "two_lists")
        return [cell]

    def _choices_in(self, item: Any, cell: str) -> list[str]:
        """A choice may have a separator in it, so the longest run that is a choice is taken first."""
        marks, found = re.split(r"([|;,#\n])", cell), []
        while marks:
            runs = ("".join(marks[:end]) for end in range(min(len(marks), 15), 0, -2))
            run = next((run for run in runs if self.can_read(item, run.strip())), marks[0])
            found.append(run.strip())
            marks = marks[len(re.split(r"([|;,#\n])", run)) + 1 :]
        return found

    def _object(self, annotation: Any, cell: Any) -> list[Any]:
        if is_model(annotation) and issubclass(annotation, RootModel):
            return self._readings(annotation.model_fields["root"].rebuild_annotation(), cell)
        reader = self
        if isinstance(cell, str):
            with suppress(ValueError):
                cell, reader = json.loads(cell), Reader((), typed=True)
        if not isinstance(cell, dict):
            return []
        try:
            if not is_model(annotation):
                kind = (get_args(annotation) or (Any, Any))[1]
                return [{key: reader.read(kind, value) for key, value in cell.items()}]
            infos = annotation.model_fields
            names = {info.alias: name for name, info in infos.items()} | {name: name for name in infos}
            if not cell.keys() <= names.keys():
                return []
            kinds = {key: infos[names[key]].rebuild_annotation() for key in cell}
            optional = {key for key in cell if cell[key] is None and not infos[names[key]].is_required()}
            return [
                Fields({(names[k],): None if k in optional else reader.read(kinds[k], cell[k]) for k in cell})
            ]
        except Unreadable as problem:
            if problem.why in ("cannot_hold", "never_empty"):  # another class of a union may
                return []
            raise


def _any_value(cell: Any) -> Any:
    """For a field with no declared type: JSON's own. A text could be any of the plain ones."""
    return str | float | Literal[True, False] if isinstance(cell, str) else type(cell)


def as_list(cell: Any) -> list[Any] | None:
    """A list, or its text as JSON, Python or numpy writes it. None for anything else."""
    if not isinstance(cell, str):
        return cell if isinstance(cell, list) else [] if cell is None else None
    if not (found := re.fullmatch(r"(?s)\s*\[(.*)\]\s*", cell)):
        return None if cell.strip() else []
    with suppress(ValueError):
        return [*json.loads(cell)]
    if not re.sub(_QUOTED, "", found[1]).strip(", \n"):
        return [re.sub(r"\\(.)", r"\1", single or double) for single, double in re.findall(_QUOTED, found[1])]
    between = "," if "," in found[1] or not re.fullmatch(r"[-\d.\s]+", found[1]) else r"\s+"
    return [piece.strip() for piece in re.split(between, found[1].strip())]
