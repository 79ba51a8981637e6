"""Pasting a schema of one's own into the lab."""

import json
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from ...base.checks import is_model
from ...base.errors import CourseError, InputError, in_words
from ...base.messages import say
from ...lab.variants.edits import Variant, as_variant
from ..panel import error_card
from .parts import button, row, text_box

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
            schema = [value for name, value in names.items() if is_model(value) and name not in given][-1]
            schema.model_rebuild(_types_namespace=names)
    except IndexError:
        raise InputError(say("labui.paste_hint")) from None
    except Exception as error:  # anything that the pasted code raises
        raise InputError(say("labui.bad_paste", detail=in_words(error))) from None
    own: Any = {name.lower(): names[name] for name in ("SYSTEM", "PROMPT") if name in names}
    if system:
        own["system"] = system
    return as_variant(Variant(schema, **own))
