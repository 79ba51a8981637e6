"""The lab's list of saved experiments."""

from collections.abc import Callable

import ipywidgets as widgets

from ...base.errors import CourseError
from ...base.messages import say
from ...lab.descriptions.saved import Saved, saved_experiments
from ..panel import error_card
from .parts import button, reveal, row


class Shelf:
    def __init__(self, open: Callable[[Saved], None], resume: Callable[[Saved], None]) -> None:
        self.choice = widgets.Dropdown(tooltip=say("lab.saved"), layout={"flex": "1 1 300px"})
        self.open, self.resume = button(say("labui.open")), button(say("labui.resume"))
        self.problem, self._row = widgets.HTML(), row(say("lab.saved"), self.choice, self.open, self.resume)
        self.box = widgets.VBox([self._row, self.problem])
        self.open.on_click(lambda _: open(self.choice.value))
        self.resume.on_click(lambda _: resume(self.choice.value))
        self.refresh()

    def refresh(self) -> None:
        try:
            found, self.problem.value = list(saved_experiments()), ""
        except CourseError as error:
            found, self.problem.value = [], error_card(error).html()
        self.choice.options = [
            (f"{s.done}/{s.total} · {s.about} · {s.model} · {s.date} UTC", s) for s in found
        ]
        self.choice.index = 0 if found else None
        reveal(self._row, found)
