"""One schema and the inquiries' right answers. Making a Grader reads them all, so a bad one costs no request."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Any

from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from ...base.errors import InputError
from ...base.messages import say
from ..files.inquiries import Inquiry
from ..variants.outline import Slot, Steps, outline_of, value_at
from .labels import Labels, label_field
from .matching import Fields, bare, is_empty, same
from .reading import Reader, Unreadable


@dataclass(frozen=True)
class Grade:
    """One reply beside its inquiry's right answer."""

    got: list[str] = field(default_factory=list)
    needed: list[str] | None = None  # None where the inquiry has no labels
    missed: list[str] = field(default_factory=list)
    extra: list[str] = field(default_factory=list)
    fields: dict[str, tuple[Any, Any, bool]] = field(default_factory=dict)  # expected, got, and whether right
    correct: bool | None = None  # None for an unlabelled inquiry

    @property
    def wrong(self) -> dict[str, dict[str, Any]]:
        return {name: {"expected": a, "got": b} for name, (a, b, right) in self.fields.items() if not right}


class Grader:
    def __init__(
        self, schema: type[BaseModel], inquiries: Sequence[Inquiry], name: str | None = None
    ) -> None:
        outline, labelled = outline_of(schema), [one for one in inquiries if one.required is not None]
        self.label = label_field(outline, labelled, name)
        self._labels: dict[str, Labels] = {}
        if self.label:
            for inquiry in labelled:
                with _naming(inquiry, "", self.label.slot):
                    self._labels[inquiry.text] = self.label.read(inquiry)

        names = (name for one in inquiries for name in (*(one.expected or ()), *_blank(one)))
        self.fields = {name: outline.find(name) for name in dict.fromkeys(names)}
        typed = all(not one.origin or one.origin.typed for one in inquiries)
        readers = {k: Reader([(one.expected or {}).get(k) for one in inquiries], typed) for k in self.fields}
        self._cells = {one.text: self._cells_of(one) for one in inquiries}
        self._values = {one.text: self._read(one, readers) for one in inquiries}
        self._items = {one.text: self._paired(one) for one in inquiries}
        self.unscored = sum(not self.fields[name].may_be_empty for one in inquiries for name in _blank(one))

    def _cells_of(self, inquiry: Inquiry) -> dict[str, Any]:
        """An empty cell beside other answers means "none", if the field can say that."""
        empty = (name for name in _blank(inquiry) if self.fields[name].may_be_empty)
        return (inquiry.expected or {}) | dict.fromkeys(empty)

    def _read(self, inquiry: Inquiry, readers: dict[str, Reader]) -> dict[str, Any]:
        values = {}
        for name, cell in self._cells[inquiry.text].items():
            slot = self.fields[name]
            kind = list[slot.annotation | None] if slot.within and not slot.is_list else slot.annotation  # type: ignore[name-defined]
            with _naming(inquiry, name, slot):
                values[name] = (
                    None if is_empty(cell) and slot.may_be_empty else readers[name].read(kind, cell)
                )
        return values

    def _paired(self, inquiry: Inquiry) -> dict[Steps, tuple[list[str], list[Fields]]]:
        """Columns about one list of objects go together: the first name with the first quantity."""
        values, groups = self._values[inquiry.text], dict[Steps, list[str]]()
        for name, value in values.items():
            if (slot := self.fields[name]).within and not slot.is_list and value:
                groups.setdefault(slot.within, []).append(name)
        paired = {}
        for within, names in groups.items():
            if len(names) > 1:
                with _naming(inquiry, names[-1], self.fields[names[-1]]):
                    if len({len(values[name]) for name in names}) > 1:
                        raise Unreadable(self._cells[inquiry.text][names[-1]], "uneven")
                steps = [self.fields[name].steps[len(within) :] for name in names]
                rows = zip(*(values[name] for name in names), strict=True)
                paired[within] = names, [Fields(zip(steps, row, strict=True)) for row in rows]
        return paired

    def as_read(self, inquiry: Inquiry) -> Inquiry:
        """With each label spelt as the schema spells it, and each empty cell that means "none" as None."""
        changes: dict[str, Any] = {"expected": self._cells.get(inquiry.text) or inquiry.expected}
        if self.label and (labels := self._labels.get(inquiry.text)):
            changes["required"] = frozenset(map(self.label.name, labels.required))
            changes["optional"] = inquiry.optional and frozenset(map(self.label.name, labels.optional))
            changes["order"] = inquiry.order and tuple(map(self.label.name, labels.order))
        return replace(inquiry, **changes)

    def as_example(self, inquiry: Inquiry) -> Inquiry:
        """With each value as a reply should have it, too: 35000 for 3만 5천원."""
        values = to_jsonable_python(as_reply(self._values[inquiry.text]), fallback=str)
        return replace(self.as_read(inquiry), expected=values or None)

    def right_reply(self, inquiry: Inquiry) -> dict[str, Any]:
        """A reply, as a dict, that gives this inquiry's answer and nothing more."""
        reply: dict[str, Any] = {}
        if self.label and (labels := self._labels.get(inquiry.text)):
            reply = self._with_labels(labels.required)
        for name, value in self._values[inquiry.text].items():
            _put(reply, self.fields[name].steps, as_reply(value))
        for within, (_, items) in self._items[inquiry.text].items():
            _put(reply, within, as_reply(items))
        return reply

    def labelled_as(self, names: Sequence[str]) -> dict[str, Any]:
        return self._with_labels(
            self.label.read(Inquiry("", frozenset(names))).required if self.label else []
        )

    def _with_labels(self, labels: list[Any]) -> dict[str, Any]:
        reply: dict[str, Any] = {}
        if self.label:
            _put(reply, self.label.slot.steps, as_reply(labels))
        return reply

    def grade(self, reply: Any, inquiry: Inquiry) -> Grade:
        """`reply` is None if it was invalid, and then nothing in it is right."""
        grade = Grade(fields=self._fields(reply, inquiry.text))
        if self.label:
            given = self.label.given(reply)
            grade = replace(grade, got=[*map(self.label.name, given)])
            if labels := self._labels.get(inquiry.text):
                missed, extra = self.label.mistakes(labels, given)
                grade = replace(
                    grade, needed=sorted({*map(self.label.name, labels.required)}), missed=missed, extra=extra
                )
        if grade.needed is None and not grade.fields:
            return grade
        return replace(grade, correct=reply is not None and not (grade.missed or grade.extra or grade.wrong))

    def _fields(self, reply: Any, text: str) -> dict[str, tuple[Any, Any, bool]]:
        got, right = {}, {}
        for name, expected in self._values.get(text, {}).items():
            slot = self.fields[name]
            got[name] = value = value_at(reply, slot.steps)
            if slot.within:  # an item that lacks the field adds nothing to the list of its values
                expected, value = (
                    [one for one in side or () if not is_empty(one)] for side in (expected, value)
                )
            right[name] = reply is not None and same(expected, value)
        for within, (names, items) in self._items.get(text, {}).items():
            if all(right[name] for name in names) and not same(items, value_at(reply, within)):
                right |= dict.fromkeys(names, False)
        shown = to_jsonable_python(got, fallback=str, by_alias=False)
        return {name: (self._cells[text][name], shown[name], right[name]) for name in right}


def as_reply(expected: Any) -> Any:
    if isinstance(expected, Fields):
        reply: dict[str, Any] = {}
        for steps, value in expected.items():
            _put(reply, steps, as_reply(value))
        return reply
    if isinstance(expected, dict):
        return {key: as_reply(value) for key, value in expected.items()}
    return [*map(as_reply, expected)] if isinstance(expected, list) else bare(expected)


def _put(reply: Any, steps: Steps, value: Any) -> None:
    for step in steps[:-1]:
        if not isinstance(reply := reply.setdefault(step, {}), dict):  # a whole object was given already
            return
    reply[steps[-1]] = value


def _blank(inquiry: Inquiry) -> tuple[str, ...]:
    return inquiry.origin.blank if inquiry.origin else ()


def refusal(inquiry: Inquiry, name: str, slot: Slot, problem: Unreadable) -> InputError:
    """`name` is the field's in `expected`, or "" for the labels."""
    origin, place = inquiry.origin, f"“{inquiry.text[:40]}”"
    if origin and origin.file:
        place = say(
            "grading.in_file", file=origin.file, row=origin.row, column=origin.columns.get(name, name)
        )
    elif origin:
        place = say("grading.in_list", row=origin.row)
    why = say(f"grading.{problem.why}", field=slot.path, value=repr(problem.cell)[:60])
    return InputError(say("grading.refused", place=place, why=why))


@contextmanager
def _naming(inquiry: Inquiry, name: str, slot: Slot) -> Iterator[None]:
    try:
        yield
    except Unreadable as problem:
        raise refusal(inquiry, name, slot, problem) from None
