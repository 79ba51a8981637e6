"""The lab's second step: choosing inquiries, and saying which column of a file holds each right answer."""

import base64
from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets as widgets
from pydantic import BaseModel

from ...base.cards import Block, Card, Folded, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines.shared.engine import Json
from ...lab.descriptions.ready import SIZE
from ...lab.files.columns import Ambiguous, Choice, key
from ...lab.files.inquiries import Inquiries
from ...lab.files.loading import load_inquiries, read_inquiries
from ...lab.variants.outline import outline_of
from ..panel import error_card
from .parts import row, set_visible, tick, upload_guard

_MOST_AT_FIRST = 1000  # the cost is worked out again at every keystroke


class Picker:
    def __init__(self, given: Inquiries | None, schema: type[BaseModel], changed: Callable[[], None]) -> None:
        self._changed, self._schema = changed, schema
        self.answers = AnswerColumns(self._read)
        self._columns: list[tuple[str, Choice]] | None = None  # those that `answers` offers
        every = load_inquiries()
        several = Inquiries([inquiry for inquiry in every if inquiry.kind == "multi"], every.source)
        self._sets = ({"given": given} if given else {}) | {"all": every, "several": several}
        self._file = ("", b"")
        self._answers: dict[str, Any] = {}  # the column= and sheet= chosen for that file
        self._asking, self._reading = "", False
        self._counted: object = None  # the set that "How many" is about. It keeps its number while that stays
        self._problem: InputError | None = None  # why that file cannot be used yet

        self.source = widgets.Dropdown(
            options=self._options(), tooltip=say("labui.inquiries"), layout={"width": "340px"}
        )
        self.upload = widgets.FileUpload(
            description=say("labui.upload"), tooltip=say("labui.upload_hint"), layout={"width": "auto"}
        )
        self.question = widgets.Dropdown(tooltip=say("labui.choose"), layout={"width": "340px"})
        self.count = widgets.BoundedIntText(1, min=1, tooltip=say("labui.count"), layout={"width": "90px"})
        self.share = widgets.Label()
        self.preview = widgets.HTML()
        self._question_row = row(say("labui.choose"), self.question)
        self.upload.add_class("haru-upload")
        choosing = row(say("labui.inquiries"), self.source, self.upload)
        self.box = widgets.VBox(
            [choosing, upload_guard(), self.preview, self._question_row, self.answers.box]
        )

        self._show()
        self.source.observe(self._switch, "value")
        self.count.observe(lambda _: changed(), "value")
        self.upload.observe(self._uploaded, "value")
        self.question.observe(self._answered, "value")

    @property
    def chosen(self) -> Inquiries:
        if (
            self.source.value not in self._sets
        ):  # or Run would quietly use the inquiries that were there before
            raise InputError(say("labui.upload_unusable"))
        found, count = self._sets[self.source.value], int(self.count.value)
        return found[:count] if self.shipped or count == len(found) else found.sample(count)

    @property
    def field(self) -> str | None:
        return self.answers.field if self.source.value == "file" else None

    def saved(self) -> Json | None:
        """The upload and what was chosen about it, for `restore`."""
        if self.source.value != "file":
            return None
        name, data = self._file
        chosen = {"read": self._answers, "columns": self.answers.chosen, "none": self.answers.none.value}
        return {"name": name, "data": base64.b64encode(data).decode(), "count": self.count.value} | chosen

    def restore(self, schema: type[BaseModel], upload: Json | None, inquiries: Inquiries) -> None:
        self._schema, self._columns = schema, None
        if not upload:
            return self._give(inquiries)
        self._file, self._answers = (upload["name"], base64.b64decode(upload["data"])), dict(upload["read"])
        self._read()
        for path, choice in self.answers.columns.items():
            choice.value = upload["columns"].get(path)
        self.answers.none.value, self.count.value = upload["none"], upload["count"]

    @property
    def shipped(self) -> bool:
        """Whether the chosen inquiries are the course's own."""
        return self.source.value in ("all", "several")

    def suggest(self, several_tasks: bool) -> None:
        """Use the shipped inquiries that suit a ready experiment, unless the user has chosen their own."""
        if self.shipped:
            self.source.value = "several" if several_tasks else "all"

    def _give(self, inquiries: Inquiries) -> None:
        self._sets = {"given": inquiries} | {
            name: found for name, found in self._sets.items() if name != "given"
        }
        self.source.options = self._options()
        self.source.value = "given"
        self._show()
        self.count.value = len(inquiries)

    def use(self, schema: type[BaseModel]) -> None:
        """Offer another schema's fields for the uploaded file."""
        self._schema, self._columns = schema, None
        if self.source.value == "file":
            self._read()

    def _options(self) -> list[tuple[str, str]]:
        name = self._file[0]
        ready = [(say(f"labui.set_{k}", count=len(found), name=name), k) for k, found in self._sets.items()]
        return [*ready, (name, "file")] if self._problem else ready

    def _switch(self, _: object = None) -> None:
        self._show()
        self._changed()

    def _show(self) -> None:
        name, block = self.source.value, self._preview()
        if found := self._sets.get(name):
            kept = self.count.value if self._counted == (name, self._file, len(found)) else None
            self._counted, self.count.max = (name, self._file, len(found)), len(found)
            self.count.value = kept or min(len(found), _MOST_AT_FIRST if name in ("given", "file") else SIZE)
        self.preview.value = block.html()
        set_visible(self._question_row, name == "file" and self._asking)
        set_visible(self.answers.box, name == "file" and len(self._columns or ()) > 1)
        self._show_share()

    def _show_share(self) -> None:
        total = len(self._sets.get(self.source.value) or ())
        self.share.value = say("labui.share", total=total) if total else ""

    def _preview(self) -> Block:
        if self.source.value != "file":
            return Folded(say("labui.preview"), [self._sets[self.source.value or "all"].card()])
        if isinstance(self._problem, Ambiguous):
            return Card("", [Text(say(f"labui.which_{self._asking}", name=self._file[0]))], tone="warn")
        # What was made of an upload needs checking, so it is not folded away.
        return error_card(self._problem) if self._problem else self._sets["file"].card()

    def _uploaded(self, change: Any) -> None:
        if change.new:
            self._file, self._answers = (change.new[0]["name"], bytes(change.new[0]["content"])), {}
            self._columns = None
            self.upload.value = ()  # so that the same file can be uploaded again, once it is corrected
            self._read()

    def _answered(self, change: Any) -> None:
        if change.new is not None and self._asking and not self._reading:
            self._answers[self._asking] = change.new
            self._read()

    def _read(self) -> None:
        name, data = self._file
        self._asking, self._problem, self._reading = "", None, True
        self._sets.pop("file", None)
        try:
            columns = read_inquiries([(name, data)], **self._answers).columns
            self.question.options = [("–", None), *columns]
            self.question.value, self._asking = None, "column"  # another can still be chosen
            if columns != self._columns:
                self._columns = columns
                self.answers.offer(self._schema, columns if len(columns) > 1 else [])
            self._sets["file"] = read_inquiries([(name, data)], **self._answers, **self.answers.options)
        except Ambiguous as error:
            self.question.options = [("–", None), *error.choices]
            self.question.value, self._asking, self._problem = None, error.option, error
        except InputError as error:
            self._problem, self._asking = error, ""
            if self._answers.pop("column", None):  # that column is no use, and the list is still there
                self._asking = "column"
        self._reading = False
        self.source.options = self._options()
        self.source.value = "file"
        self._switch()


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
        leaves = [slot for slot in outline_of(schema).slots if slot.is_leaf]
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
        set_visible(self.box, columns)

    @property
    def chosen(self) -> dict[str, Any]:
        return {path: choice.value for path, choice in self.columns.items() if choice.value is not None}

    @property
    def field(self) -> str | None:
        """Set when one enum is all that is scored: then the column holds labels."""
        return next((path for path in self._enums if [path] == [*self.chosen]), None)

    @property
    def options(self) -> dict[str, Any]:
        """What to pass to `load_inquiries`."""
        label = self.chosen[self.field] if self.field else self.chosen or None
        return {"label": label, "missing": "none" if self.none.value else None}
