"""The quiz, as a widget."""

from collections.abc import Sequence
from typing import overload

import ipywidgets as widgets

from ..base.cards import Card, Text
from ..base.errors import CourseError
from ..base.messages import say
from ..course.quiz import CHOICES, QUESTIONS, SKIPPED, as_text, submit
from .panel import Panel, error_card

# ipywidgets gives a choice one line of a fixed height, and a long one would overlap the next.
_WRAP = (
    "<style>.haru-quiz .widget-radio-box label {height: auto; line-height: 1.5; white-space: normal}</style>"
)


class Quiz(Panel):
    def __init__(self, before: bool) -> None:
        super().__init__(None)
        self._before = before
        self.choices = [
            widgets.RadioButtons(
                options=[(q.words(c), c) for c in CHOICES], index=None, layout={"width": "auto"}
            )
            for q in QUESTIONS
        ]
        label = say("quiz.submit_before" if before else "quiz.submit")
        self.submit = widgets.Button(description=label, button_style="primary", layout={"width": "200px"})
        self.result = widgets.Output()  # not HTML, whose links JupyterLab would not follow
        asked = [widgets.HTML(Text(f"{q.number}. {q.words()}", "strong").html()) for q in QUESTIONS]
        rows = [part for pair in zip(asked, self.choices, strict=True) for part in pair]
        self.children = [widgets.HTML(_WRAP), *rows, self.submit, self.result]
        self.add_class("haru-quiz")
        self.submit.on_click(self._mark)

    def _mark(self, _: object) -> None:
        try:
            card = submit([choice.value or SKIPPED for choice in self.choices], self._before)
        except CourseError as error:
            card = error_card(error)
        self.result.outputs = (
            {"output_type": "display_data", "data": card._repr_mimebundle_(), "metadata": {}},
        )

    def static(self) -> Card:
        return as_text(self._before)


@overload
def quiz(*, before: bool = False) -> Quiz: ...
@overload
def quiz(answers: str | Sequence[str], *, before: bool = False) -> Card: ...
def quiz(answers: str | Sequence[str] | None = None, *, before: bool = False) -> Quiz | Card:
    """Ten questions on the chapter. With `answers`, one letter for each, it marks them with no widget.

    `before=True` is for the start of a class: it saves the answers, and does not say which are right.
    """
    return Quiz(before) if answers is None else submit(answers, before)
