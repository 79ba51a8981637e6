"""Ways to turn a reply into a number. A plan is read by its shape, because learners retype and rename things."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from pydantic import BaseModel

from ...base.errors import InputError
from ...base.messages import say
from ..files.inquiries import Inquiry
from ..grading.grader import Grade
from ..variants.outline import Outline, outline_of, value_at


@dataclass(frozen=True)
class Judged:
    """One reply, read by its schema and graded."""

    inquiry: Inquiry
    text: str = ""
    plan: BaseModel | None = None  # None if it is invalid
    grade: Grade = field(default_factory=Grade)
    tokens: int = 0
    crash: str = ""  # what the schema's own code raised on it, which says nothing about the reply
    value: float | None = None
    satisfies: bool = False  # whether that is as good as the measure can be

    @property
    def content(self) -> Any:
        """The plan as data, which compares equal across copies of a class and orders of its fields."""
        return self.text if self.plan is None else self.plan.model_dump(mode="json", warnings=False)


def tasks_of(plan: Any) -> list[Any]:
    steps = outline_of(type(plan)).tasks
    return (value_at(plan, steps) or []) if steps else []


@dataclass(frozen=True)
class Measure:
    name: str
    of: Callable[[Judged], Any]
    rate: bool | None = False  # whether it is a share. None: if it turns out to be 0 or 1
    reads_invalid: bool = False  # otherwise a reply that is not a plan is left out
    label: str = ""  # which of an inquiry's labels it needs
    fits: Callable[[Outline], Any] = bool  # whether a schema has what it reads

    @property
    def own(self) -> bool:
        return MEASURES.get(self.name) is not self

    @property
    def about(self) -> str:
        return say("measure.own" if self.own else f"measure.{self.name}")

    def applies_to(self, inquiry: Inquiry) -> bool:
        return inquiry.order is not None if self.label == "order" else not self.label or inquiry.labelled


def _mean_over_tasks(name: str, usual: str, kind: type, of: Callable[[Any], float]) -> Measure:
    def mean(reply: Judged) -> float | None:
        slot = outline_of(type(reply.plan)).of_task(usual, kind)
        values = (
            [value for value in value_at(reply.plan, slot.steps) or () if value is not None] if slot else []
        )
        return fmean(map(of, values)) if values else None

    return Measure(name, mean, rate=kind is bool, fits=lambda outline: outline.of_task(usual, kind))


def _order(reply: Judged) -> bool | None:
    """Whether the labelled types that the plan has come in the labelled order. None for fewer than two."""
    wanted = reply.inquiry.order or ()
    found = [kind for kind in dict.fromkeys(reply.grade.got) if kind in wanted]
    return found == sorted(found, key=wanted.index) if len(found) > 1 else None


MEASURES = {
    measure.name: measure
    for measure in (
        _mean_over_tasks("instruction_length", "instruction", str, lambda text: len(str(text))),
        Measure("task_count", lambda reply: len(tasks_of(reply.plan)), fits=lambda outline: outline.tasks),
        _mean_over_tasks("dependency_rate", "depends_on_previous", bool, bool),
        Measure("order", _order, rate=True, label="order"),
        Measure("valid", lambda reply: reply.plan is not None, rate=True, reads_invalid=True),
        Measure(
            "correct", lambda reply: reply.grade.correct, rate=True, reads_invalid=True, label="required"
        ),
        Measure("tokens", lambda reply: reply.tokens or None, reads_invalid=True),
    )
}
Given = str | Callable[..., Any]


def as_measure(measure: Given) -> Measure:
    """A built-in measure by its name, or any function of a plan, or of a plan and its inquiry."""
    if isinstance(measure, str) and measure in MEASURES:
        return MEASURES[measure]
    if isinstance(measure, str) or not callable(measure):
        raise InputError(say("measure.unknown", name=repr(measure)[:40], names=", ".join(MEASURES)))
    name, both = getattr(measure, "__name__", ""), _takes_two(measure)
    return Measure(
        name if name.isidentifier() else "measure",
        lambda reply: measure(reply.plan, reply.inquiry) if both else measure(reply.plan),
        rate=None,
    )


def as_pass_or_fail(measure: Given) -> Measure:
    """For `evaluate` and `tune`, where more has to be better."""
    found = as_measure(measure)
    if not found.own and found.name not in ("correct", "valid", "order"):
        raise InputError(say("result.not_yes_or_no"))
    return found


def _takes_two(function: Callable[..., Any]) -> bool:
    """Whether to pass the inquiry too: the function needs a second argument, or names it `inquiry`."""
    try:
        others = [*inspect.signature(function).parameters.values()][1:2]
    except ValueError:  # some built-in functions do not say
        return False
    return any(
        p.kind <= p.POSITIONAL_OR_KEYWORD and (p.default is p.empty or p.name == "inquiry") for p in others
    )
