"""Labels: which field they are about, and what each one means in that field's type."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any, Union

from ...base.errors import InputError
from ...base.messages import say
from ..files.inquiries import Inquiry
from ..variants.outline import LISTS, Outline, Slot, value_at
from .matching import Choice, bare, is_empty, number_of, same
from .reading import Reader, Unreadable, as_list
from .spellings import comparable


@dataclass(frozen=True)
class Labels:
    """One inquiry's, as values of the field's type."""

    required: list[Any]
    optional: list[Any]
    order: list[Any]


def cell_of(inquiry: Inquiry) -> Any:
    """The labels as they were written. One may have a comma in it, which only the field's type can tell."""
    written = inquiry.origin and inquiry.origin.label
    return sorted(inquiry.required or ()) if written is None else written


class LabelField:
    def __init__(self, slot: Slot, inquiries: Sequence[Inquiry]) -> None:
        self.slot, self.several = slot, slot.is_list or bool(slot.within)
        self._kind: Any = Union[*slot.kinds or [Any]] if slot.is_list else slot.annotation  # noqa: UP007
        typed = all(not inquiry.origin or inquiry.origin.typed for inquiry in inquiries)
        self._reader = Reader(map(cell_of, inquiries), typed)
        self._names: dict[str, str] = {}
        self.unread: dict[str, Inquiry] = {}  # labels that it can never hold, each with its first inquiry

    def pieces(self, inquiry: Inquiry) -> list[Any]:
        cell = cell_of(inquiry)
        if self.several:
            return [piece for piece in self._reader.pieces(self._kind, cell) if not is_empty(piece)]
        if isinstance(cell, str) and self.slot.choices and self.holds(cell):  # a choice may be in brackets
            return [cell]
        listed = as_list(cell)
        return [cell] if listed is None else listed

    def holds(self, piece: Any) -> bool:
        return self._reader.can_read(self._kind, piece)

    def read(self, inquiry: Inquiry) -> Labels:
        """Raises Unreadable where no reply could be right, or a label reads two ways."""
        pieces = self.pieces(inquiry)
        if not self.several and len(pieces) > 1:
            raise Unreadable(cell_of(inquiry), "one_label")
        if not (pieces or self.several or self.slot.may_be_empty or inquiry.optional):
            pieces = [None]

        def values(given: Iterable[Any], needed: bool = False) -> list[Any]:
            found = []
            for piece in given:
                if piece is None or self.holds(piece):
                    found.append(self._reader.read(self._kind, piece))
                else:  # the caller decides: a Planner may lack a type on purpose
                    found.append(Choice(str(piece)))
                    if needed:
                        self.unread.setdefault(str(piece), inquiry)
            return [value for value in found if value is not None]

        return Labels(
            values(pieces, True), values(sorted(inquiry.optional or ())), values(inquiry.order or ())
        )

    def given(self, reply: Any) -> list[Any]:
        found = value_at(reply, self.slot.steps)
        return [bare(one) for one in (found if isinstance(found, LISTS) else [found]) if not is_empty(one)]

    def name(self, label: Any) -> str:
        """What a table calls it. Free text that is spelt in several ways is called by the first."""
        value = bare(label)
        if isinstance(value, str) and not isinstance(label, Choice) and value not in self.slot.choices:
            return self._names.setdefault(comparable(value), value)
        number = number_of(value)
        return str(value) if number is None or isinstance(value, int) else f"{number.normalize():f}"

    def mistakes(self, labels: Labels, given: list[Any]) -> tuple[list[str], list[str]]:
        """The labels that were missed, and those that were extra."""
        missed = {self.name(one) for one in labels.required if not any(same(one, got) for got in given)}
        allowed = [*labels.required, *labels.optional]
        return sorted(missed), sorted(
            {self.name(got) for got in given if not any(same(one, got) for one in allowed)}
        )


def label_field(outline: Outline, inquiries: Sequence[Inquiry], name: str | None) -> LabelField | None:
    """The field that the labels are about. Where that is not plain, the user has to name it."""
    task_type = [outline.task_type] if outline.task_type else []
    leaves = [*task_type, *(slot for slot in outline.leaves if slot not in task_type)]
    if name:
        slot = task_type[0] if task_type and name in (task_type[0].path, "task_type") else outline.find(name)
        return LabelField(slot, inquiries) if slot.is_leaf else _ask(leaves)
    fields = [LabelField(slot, inquiries) for slot in leaves]
    closed = [field for field in fields if field.slot.choices or field.slot.kinds == [bool]]
    if not inquiries:  # nothing is scored, and a table shows what came
        return next((field for field in fields if field.slot.choices or field.slot in task_type), None)
    shares = {field: _share_held(field, inquiries) for field in fields}
    if task_type and (shares[fields[0]] == 1 or not any(shares[field] == 1 for field in closed)):
        return fields[0]
    # Free text holds any label, so it comes into question only where the schema has no closed field.
    fitting = [
        field
        for field in fields
        if shares[field] and (field in closed or str not in field.slot.kinds or not closed)
    ]
    whole = [field for field in fitting if shares[field] == 1]
    if any(field.slot.choices for field in whole):
        fitting = [field for field in whole if field in closed]
    enums = [field for field in fields if field.slot.choices]
    if len(found := fitting or (enums if len(enums) == 1 else fields)) != 1:
        _ask([field.slot for field in found])
    return found[0]


def _share_held(field: LabelField, inquiries: Sequence[Inquiry]) -> float:
    """Of the different labels, the share that this field's type can read."""
    try:
        cells = {repr(cell_of(inquiry)): inquiry for inquiry in inquiries}
        pieces = [piece for inquiry in cells.values() for piece in field.pieces(inquiry)]
    except Unreadable:  # it reads them, in two ways
        return 1.0
    return sum(map(field.holds, pieces)) / len(pieces) if pieces else float(field.slot.may_be_empty)


def _ask(slots: Sequence[Slot]) -> Any:
    raise InputError(say("lab.which_field", names=", ".join(slot.path for slot in slots)))
