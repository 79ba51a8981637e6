"""Ways to turn a plan into a number. A plan is read by its shape, because learners retype and rename things."""

import inspect
import math
from collections.abc import Callable
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from ...base.errors import InputError
from ...base.messages import say
from ..files.inquiries import Inquiry
from .grading import Grade, grader_for


def tasks_of(plan: BaseModel) -> list[BaseModel]:
    """The plan's list of objects, whatever it is called. `tasks` may be a property."""
    found = [*plan, ("tasks", getattr(plan, "tasks", None))]
    lists = {k: v for k, v in found if isinstance(v, list) and all(isinstance(t, BaseModel) for t in v)}
    return lists["tasks"] if "tasks" in lists else next(filter(None, lists.values()), [])


def _column(plan: BaseModel, usual: str, fits: Callable[[Any], bool]) -> list[Any]:
    """One field of each task: the one with the chapter's name, or else the first of the right type."""
    values = []
    for task in tasks_of(plan):
        fields = type(task).model_fields
        name = usual if usual in fields else next((k for k, f in fields.items() if fits(f.annotation)), "")
        if name and getattr(task, name) is not None:
            values.append(getattr(task, name))
    return values


def _instruction_length(plan: BaseModel, _: Inquiry) -> float | None:
    texts = _column(plan, "instruction", lambda annotation: annotation is str)
    return fmean(len(str(text)) for text in texts) if texts else None


def _dependency_rate(plan: BaseModel, _: Inquiry) -> float | None:
    flags = _column(plan, "depends_on_previous", lambda annotation: annotation is bool)
    return fmean(map(bool, flags)) if flags else None


def _order(grade: Grade, inquiry: Inquiry) -> bool | None:
    """Whether the labelled types that the plan has come in the labelled order. None for fewer than two."""
    wanted = inquiry.order or ()
    found = [kind for kind in dict.fromkeys(grade.got) if kind in wanted]
    return found == sorted(found, key=wanted.index) if len(found) > 1 else None


@dataclass(frozen=True)
class Measure:
    name: str
    of_plan: Callable[[Any, Inquiry], Any] | None  # None: the trial's tokens, which no plan holds
    rate: bool = False  # between 0 and 1, and shown as a percentage
    if_invalid: float | None = None  # the score of a reply that is not a plan; None leaves it out
    label: str = ""  # set if it reads labels: then it is a function of the grade, and not of the plan

    @property
    def own(self) -> bool:
        return MEASURES.get(self.name) is not self

    @property
    def about(self) -> str:
        return say("measure.own" if self.own else f"measure.{self.name}")

    def applies_to(self, inquiry: Inquiry) -> bool:
        return inquiry.order is not None if self.label == "order" else not self.label or inquiry.labelled

    def score(
        self, plan: BaseModel | None, inquiry: Inquiry, tokens: int = 0, grade: Grade | None = None
    ) -> float | None:
        """The number, or None where there is nothing to measure. `plan` is None for an invalid reply."""
        if not self.applies_to(inquiry):
            return None
        if self.of_plan is None:
            return tokens or None
        if plan is None:
            return self.if_invalid
        if self.label and not grade:
            grade = grader_for(type(plan), [inquiry], None, True).grade(plan, inquiry)
        try:
            value = self.of_plan(grade if self.label else plan, inquiry)
            if isinstance(value, str):
                raise TypeError(f"{value[:40]!r} is not a number")
            return float(value) if value is not None and math.isfinite(value) else None
        except Exception as error:
            detail = f"{type(error).__name__}: {error}"
            raise InputError(
                say("measure.failed", name=self.name, text=inquiry.text[:60], detail=detail)
            ) from error


MEASURES = {
    measure.name: measure
    for measure in (
        Measure("instruction_length", _instruction_length),
        Measure("task_count", lambda plan, _: len(tasks_of(plan))),
        Measure("dependency_rate", _dependency_rate, rate=True),
        Measure("order", _order, rate=True, label="order"),
        Measure("valid", lambda plan, _: True, rate=True, if_invalid=0.0),
        Measure("correct", lambda grade, _: grade.correct, rate=True, if_invalid=0.0, label="required"),
        Measure("tokens", None),
    )
}


def as_measure(measure: str | Callable[..., Any]) -> Measure:
    """A built-in measure by its name, or any function of a plan, or of a plan and its inquiry, that returns a number or None."""
    if isinstance(measure, str) and measure in MEASURES:
        return MEASURES[measure]
    if isinstance(measure, str) or not callable(measure):
        raise InputError(say("measure.unknown", name=repr(measure)[:40], names=", ".join(MEASURES)))
    name = getattr(measure, "__name__", "")
    return Measure(
        name if name.isidentifier() else "measure",
        measure if _takes_two(measure) else lambda plan, _: measure(plan),
    )


def _takes_two(function: Callable[..., Any]) -> bool:
    """Whether to pass the inquiry too: the function needs a second argument, or names it `inquiry`."""
    try:
        others = [*inspect.signature(function).parameters.values()][1:2]
    except ValueError:  # some built-in functions do not say
        return False
    return any(
        p.kind <= p.POSITIONAL_OR_KEYWORD and (p.default is p.empty or p.name == "inquiry") for p in others
    )
