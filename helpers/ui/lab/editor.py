"""The lab's first step: pasting a schema, and the form that turns variant A into variant B."""

import json
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

import ipywidgets as widgets
from pydantic import BaseModel

from ...base.cards import Text
from ...base.checks import classes_in, is_model
from ...base.errors import CourseError, InputError, describe_error
from ...base.messages import language, say
from ...lab.descriptions.ready import ready_experiments
from ...lab.variants.edits import Variant, as_variant, revise, reword
from ...lab.variants.outline import Slot, outline_of
from ...planning.planner import PROMPT, SYSTEM
from ...planning.schema import Plan
from ..panel import error_card
from .parts import button, row, text_box, tick

REASON = "이 작업이 필요한 이유를 한 문장으로"
_MOST_TASKS = 12


class FieldOrder:
    """One class's fields, and buttons that move the selected one."""

    def __init__(self, paths: Sequence[str], changed: Callable[[], None]) -> None:
        self._changed = changed
        self.fields = widgets.Select(layout={"width": "240px"})
        self.up, self.down = button(say("labui.up")), button(say("labui.down"))
        self.up.on_click(lambda _: self._move(-1))
        self.down.on_click(lambda _: self._move(1))
        self.arrange(paths)

    def arrange(self, paths: Sequence[str], selected: str | None = None) -> None:
        self.paths = list(paths)
        self.fields.options = [(path.rpartition(".")[2], path) for path in paths]
        self.fields.value, self.fields.rows = selected or paths[0], len(paths) + 1

    def _move(self, step: int) -> None:
        paths, at = self.paths[:], self.fields.index
        if at is not None and 0 <= at + step < len(paths):
            paths.insert(at + step, paths.pop(at))
            self.arrange(paths, self.fields.value)
            self._changed()


class LabelMeanings:
    """A field's labels, and a box for what the chosen one means."""

    def __init__(self, slot: Slot, changed: Callable[[], None]) -> None:
        self._start, self._changed = slot.meanings[1], changed
        self.edits: dict[str, str] = {}
        self.label = widgets.Dropdown(options=slot.choices, tooltip=slot.path, layout={"width": "200px"})
        self.meaning = text_box("", say("labui.no_meaning"), placeholder=say("labui.no_meaning"))
        self.show()
        self.label.observe(self.show, "value")
        self.meaning.observe(self._typed, "value")

    def show(self, _: object = None) -> None:
        self.meaning.value = (self._start | self.edits).get(self.label.value, "")

    def _typed(self, change: Any) -> None:
        if change.new != (self._start | self.edits).get(self.label.value, ""):
            self.edits[self.label.value] = change.new
            self._changed()


class Editor:
    def __init__(self, base: Variant, changed: Callable[[], None]) -> None:
        self.base, self._slots = base, outline_of(base.schema).slots
        empty = say("labui.no_description")
        self.descriptions = {s.path: text_box(s.description, s.path, placeholder=empty) for s in self._slots}
        self.labels = {slot.path: LabelMeanings(slot, changed) for slot in self._slots if slot.choices}
        self._enums = _enums(base.schema)
        self.docstrings = {
            path: text_box(cls.__doc__ or "", cls.__name__, placeholder=say("labui.no_docstring"))
            for path, cls in self._enums.items()
        }
        self.class_docs = tick(say("labui.class_docs"), True)
        self.system = text_box(base.system or "", say("labui.system"), 3)
        self.prompt = text_box(base.prompt, say("labui.prompt"), 3)
        self.add_reason, self.reason = tick(say("labui.add_reason")), text_box(REASON, "reason")
        self._bounds = _bounds_of(base.schema)  # those that it came with
        self.add_bounds = tick(say("labui.add_bounds"), bool(self._bounds))
        self.bounds = widgets.IntRangeSlider(
            value=self._bounds or (1, 4),
            min=0,
            max=max((_MOST_TASKS, *(self._bounds or ()))),
            tooltip=say("labui.bounds"),
        )
        self.reason.disabled, self.bounds.disabled = True, not self._bounds
        self.orders = {parent: FieldOrder(paths, changed) for parent, paths in _fields(base.schema).items()}
        self._reason_path = self._place_for_reason()
        self.box = self._lay_out()

        self.add_reason.observe(self._toggle_reason, "value")
        self.add_bounds.observe(lambda change: setattr(self.bounds, "disabled", not change.new), "value")
        texts = (
            *self.descriptions.values(),
            *self.docstrings.values(),
            self.system,
            self.prompt,
            self.reason,
        )
        for control in (*texts, self.class_docs, self.add_reason, self.add_bounds, self.bounds):
            control.observe(lambda _: changed(), "value")

    def _place_for_reason(self) -> str:
        """Where `revise` would put the field, or "" if this schema has no place for one."""
        with suppress(InputError):
            added = outline_of(revise(self.base.schema, reason=REASON)).slots
            return next(slot.path for slot in added if slot.path not in self.descriptions)
        return ""

    def _lay_out(self) -> Any:
        names = [slot.name for slot in self._slots]
        wording = []
        for slot in self._slots:
            label = slot.name if names.count(slot.name) == 1 else slot.path
            wording.append(row(label, self.descriptions[slot.path], *_gloss(slot.description)))
        for path, cls in self._enums.items():
            wording.append(row(say("labui.docstring", name=cls.__name__), self.docstrings[path]))
        for path, meanings in self.labels.items():
            wording.append(row(say("labui.label_of", field=path), meanings.label, meanings.meaning))
        if any(slot.owner.__doc__ for slot in self._slots):
            wording.append(row("", self.class_docs))
        owners = {slot.parent: slot.owner.__name__ for slot in self._slots}
        shape = [
            row(say("labui.order", name=owners[parent]), order.fields, widgets.VBox([order.up, order.down]))
            for parent, order in self.orders.items()
            if len(order.paths) > 1
        ]
        if self._reason_path:
            shape.append(row(say("labui.reason"), self.add_reason, self.reason, *_gloss(REASON)))
        with suppress(InputError):
            outline_of(self.base.schema).the_list()
            shape.append(row(say("labui.bounds"), self.add_bounds, self.bounds))
        asking = [
            row(say("labui.system"), self.system, *_gloss(self.system.value)),
            row(say("labui.prompt"), self.prompt, *_gloss(self.prompt.value)),
        ]
        pages = {"descriptions": wording, "shape": shape, "asking": asking}
        shown = {say(f"labui.tab_{name}"): widgets.VBox(rows) for name, rows in pages.items() if rows}
        return widgets.Tab(list(shown.values()), titles=list(shown))

    def _toggle_reason(self, change: Any) -> None:
        self.reason.disabled = not change.new
        order = self.orders[self._reason_path.rpartition(".")[0]]
        others = [path for path in order.paths if path != self._reason_path]
        order.arrange([self._reason_path, *others] if change.new else others)

    def fill_from(self, schema: type[BaseModel]) -> None:
        """Start again from A, with the descriptions and the order of `schema`, which has A's fields."""
        self.add_reason.value, self.add_bounds.value = False, bool(self._bounds)
        self.bounds.value = self._bounds or (1, 4)
        for meanings in self.labels.values():
            meanings.edits.clear()
            meanings.show()
        self.system.value, self.prompt.value = self.base.system or "", self.base.prompt
        self.class_docs.value = all(a.owner.__doc__ is None for a in self._slots) or any(
            slot.owner.__doc__ for slot in outline_of(schema).slots
        )
        for slot in outline_of(schema).slots:
            self.descriptions[slot.path].value = slot.description
        for path, cls in _enums(schema).items():
            self.docstrings[path].value = cls.__doc__ or ""
        for parent, paths in _fields(schema).items():
            self.orders[parent].arrange(paths)

    def variant(self) -> Variant:
        bounds = tuple(self.bounds.value) if self.add_bounds.value else None
        schema = revise(
            self.base.schema,
            descriptions={path: box.value for path, box in self.descriptions.items()},
            reason=self.reason.value if self.add_reason.value else None,
            bounds=None if bounds == self._bounds else bounds or (None, None),
            no_descriptions=not self.class_docs.value,
        )
        now = _enums(schema)
        for path, box in self.docstrings.items():
            if box.value != (now[path].__doc__ or ""):
                schema = reword(schema, path, box.value) if path else revise(schema, enum_doc=box.value)
        for path, meanings in self.labels.items():
            for label, meaning in meanings.edits.items():
                schema = reword(schema, f"{path}.{label}", meaning)
        for parent, paths in _fields(schema).items():
            if paths != self.orders[parent].paths:
                schema = revise(schema, order=self.orders[parent].paths)
        return replace(self.base, schema=schema, system=self.system.value or None, prompt=self.prompt.value)


def _bounds_of(schema: type[BaseModel]) -> tuple[int, int] | None:
    """The constraints on its list of tasks, as the slider shows them."""
    with suppress(InputError):
        limits = outline_of(schema).the_list().info.metadata
        low, high = (
            next((getattr(m, k) for m in limits if hasattr(m, k)), None) for k in ("min_length", "max_length")
        )
        if low or high:
            return low or 0, high or max(low or 0, _MOST_TASKS)
    return None


def _gloss(text: str) -> list[Any]:
    """In the English edition, a line under a box that starts out with the course's Korean."""
    if language() != "en":
        return []
    english = ready_experiments()["english"].edits["descriptions"]
    meanings = {slot.description: english[slot.name] for slot in outline_of(Plan).slots if slot.description}
    for korean, name in ((SYSTEM, "system"), (PROMPT, "prompt"), (REASON, "reason")):
        meanings[korean] = say(f"labui.meaning_{name}")
    if text not in meanings:
        return []
    line = Text(say("labui.gloss", meaning=meanings[text]), "muted").html()
    return [widgets.HTML(line, layout={"width": "100%", "margin": "-4px 0 0 10px"})]


def _fields(schema: type[BaseModel]) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    for slot in outline_of(schema).slots:
        found.setdefault(slot.parent, []).append(slot.path)
    return found


def _enums(schema: type[BaseModel]) -> dict[str, Any]:
    """The classes whose docstrings can be edited, by their field's path. A schema's only enum is under ""."""
    every = {
        cls
        for slot in outline_of(schema).slots
        for cls in classes_in(slot.info.annotation)
        if not is_model(cls)
    }
    found = {slot.path: slot.info.annotation for slot in outline_of(schema).slots if slot.has_docstring}
    return (
        {"": every.pop()} | {path: cls for path, cls in found.items() if is_model(cls)}
        if len(every) == 1
        else found
    )


_READY = "import enum\nfrom datetime import *\nfrom enum import Enum\nfrom typing import *\nfrom pydantic import BaseModel, Field"


class SchemaBox:
    def __init__(self, use: Callable[[Variant], None]) -> None:
        self.text = text_box("", say("labui.paste"), 6, say("labui.paste_hint"))
        self.system = text_box("", say("labui.system"), 2, say("labui.paste_system"))
        self.use, self.problem = button(say("labui.use_schema")), widgets.HTML()
        rows = [row(say("labui.schema"), self.text), row(say("labui.system"), self.system), row("", self.use)]
        self.box = widgets.Accordion([widgets.VBox([*rows, self.problem])], titles=[say("labui.paste")])
        self._use = use
        self.use.on_click(self._pressed)

    def _pressed(self, _: object) -> None:
        try:
            self._use(read(self.text.value, self.system.value.strip()))
            self.problem.value, self.box.selected_index = "", None
        except CourseError as error:
            self.problem.value = error_card(error).html()


def read(text: str, system: str) -> Variant:
    """A JSON Schema, or Python whose last class is the schema. The Python runs, as it would in a cell."""
    names: dict[str, Any] = {"__name__": "pasted"}
    exec(_READY, names)
    given = dict(names)
    try:
        if text.lstrip().startswith("{"):
            schema = json.loads(text)
        else:
            exec(text.strip(), names)
            schema = (
                names.get("SCHEMA")
                or [v for name, v in names.items() if is_model(v) and name not in given][-1]
            )
            if is_model(schema):
                schema.model_rebuild(_types_namespace=names)
    except IndexError:
        raise InputError(say("labui.paste_hint")) from None
    except Exception as error:  # anything that the pasted code raises
        if clash := re.search(r"(?m)^\s+(\w+):[^=\n]*\b\1\b[^=\n]*=", text):
            raise InputError(say("labui.name_clash", name=clash[1])) from None
        raise InputError(say("labui.bad_paste", detail=describe_error(error))) from None
    own: Any = {name.lower(): names[name] for name in ("SYSTEM", "PROMPT") if name in names}
    if system:
        own["system"] = system
    return as_variant(Variant(schema, **own))
