"""Saying which column of an uploaded file holds each field's right answer."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
from pydantic import BaseModel

from ...base.messages import say
from ...lab.files.columns import Choice, key
from ...lab.variants.outline import slots
from .parts import reveal, row, tick


class AnswerColumns:
    def __init__(self, changed: Callable[[], None]) -> None:
        self._changed = changed
        self.columns: dict[str, Any] = {}
        self._enums: list[str] = []
        self.none = tick(say("labui.missing_none"))
        self.none.observe(lambda _: changed(), "value")
        self.box = widgets.VBox()

    def offer(self, schema: type[BaseModel], columns: Sequence[tuple[str, Choice]]) -> None:
        """A column that has a field's own name is chosen for it, to begin with."""
        leaves = [slot for slot in slots(schema) if slot.is_leaf]
        self._enums, self.columns = [slot.path for slot in leaves if slot.choices], {}
        for slot in leaves:
            same = next((value for name, value in columns if key(name) == key(slot.name)), None)
            choice = widgets.Dropdown(
                options=[("–", None), *columns], tooltip=slot.path, layout={"width": "240px"}
            )
            choice.value = None if key(slot.name) == "text" else same
            choice.observe(lambda _: self._changed(), "value")
            self.columns[slot.path] = choice
        rows = [row(say("labui.answer_of", field=path), choice) for path, choice in self.columns.items()]
        self.box.children = [*rows, row("", self.none)]
        reveal(self.box, columns)

    @property
    def _chosen(self) -> dict[str, Any]:
        return {path: choice.value for path, choice in self.columns.items() if choice.value is not None}

    @property
    def field(self) -> str | None:
        """Set when one enum is all that is scored: then the column holds labels."""
        return next((path for path in self._enums if [path] == [*self._chosen]), None)

    @property
    def options(self) -> dict[str, Any]:
        """What to pass to `load_inquiries`."""
        label = self._chosen[self.field] if self.field else self._chosen or None
        return {"label": label, "missing": "none" if self.none.value else "unlabelled"}
