"""A variant differs from its schema, on the wire, in what was asked for and nothing else."""

import enum
import json
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field, ValidationError, field_validator

from helpers import (
    CourseError,
    Plan,
    TaskType,
    Variant,
    make_plan,
    ready_experiments,
    request_diff,
    revise,
    reword,
    scripted,
)
from helpers.lab.variants.wire import request_body
from tests.support.chat import PLAN


class Desk(enum.StrEnum):
    """Who does it."""

    BILLING = "billing"
    SUPPORT = "support"


class Step(BaseModel):
    """One "step".

    It has two lines.
    """

    desk: Desk
    note: str = Field(description='say "why"\n', max_length=80)
    urgency: Literal["low", "high"] = "low"
    due_days: int | None = Field(None, ge=0, alias="dueDays")

    @field_validator("note")
    @classmethod
    def shout(cls, note):
        return note.upper()


class Route(BaseModel):
    note: str = Field(description="summary")
    steps: Annotated[list[Step], Field(max_length=3)] | None = Field(description="in order")
    tags: list[Annotated[str, Field(max_length=9)]] = []


def sent(schema):
    return json.dumps(request_body(schema if isinstance(schema, Variant) else Variant(schema)))


def changes(a, b):
    return {change.path: change.after for change in request_diff(a, b).changes}


@pytest.mark.parametrize(
    ("schema", "field", "place"),
    [
        (Plan, "instruction", "tasks[].instruction"),
        (Plan, "PlanTask.depends_on_previous", "tasks[].depends_on_previous"),
        (Plan, "tasks", "tasks"),
        (Plan, "task_type", "tasks[].task_type"),
        (Route, "note", "note"),
        (Route, "steps[].note", "steps[].note"),
        (Route, "desk", "steps[].desk"),
        (Route, "due_days", "steps[].dueDays"),
    ],
)
def test_reword_changes_one_description_and_leaves_the_original(schema, field, place):
    before = sent(schema)
    copy = reword(schema, field, "new")
    assert changes(schema, copy) == {f"{place}.description": "new"}
    assert not request_diff(schema, copy).warnings
    assert sent(schema) == before == sent(revise(schema))


def test_the_previewed_request_is_the_one_that_is_sent(server):
    variant = Variant(revise(Plan, order=["instruction"]), system="S", prompt="P {question}")
    preview = sent(variant)
    make_plan("Q", server.gemini(), schema=variant.schema, system="S", prompt=variant.prompt)
    assert [json.dumps(request.body) for request in server.requests] == [preview.replace("{question}", "Q")]


def test_a_copy_keeps_validators_and_its_plans_still_name_the_task_types():
    route = reword(Route, "steps.note", "x")(note="", steps=[{"desk": "billing", "note": "quiet"}])
    assert route.steps[0].note == "QUIET"
    plan = make_plan("운동화 언제 와요", scripted(PLAN), schema=revise(Plan, enum_doc="x"))
    assert {TaskType.ORDER_LOOKUP: "found"}[plan.tasks[0].task_type] == "found"


def test_a_new_order_is_one_change_and_survives_later_edits():
    turned = revise(Plan, order=["depends_on_previous", "instruction"])
    assert changes(Plan, turned) == {"tasks[].(order)": ["depends_on_previous", "instruction", "task_type"]}
    assert changes(turned, reword(turned, "instruction", "x")) == {"tasks[].instruction.description": "x"}


def test_a_reason_comes_first_unless_it_is_placed():
    assert changes(Plan, revise(Plan, reason="why"))["tasks[].(order)"][0] == "reason"
    placed = revise(Plan, reason="why", order=["task_type", "reason"])
    assert changes(Plan, placed)["tasks[].(order)"][:2] == ["task_type", "reason"]


def test_bounds_are_sent_enforced_and_replaced():
    bounded = revise(Plan, bounds=(1, 4))
    assert changes(Plan, bounded) == {"tasks.minItems": 1, "tasks.maxItems": 4}
    with pytest.raises(ValidationError):
        bounded(tasks=[])
    assert changes(Plan, revise(bounded, bounds=(None, 9))) == {"tasks.maxItems": 9}


@pytest.mark.parametrize("schema", [Plan, Route])
def test_no_descriptions_leaves_none(schema):
    assert "description" in sent(schema) and "description" not in sent(revise(schema, no_descriptions=True))


def test_an_edit_that_is_never_sent_gets_a_warning():
    diff = request_diff(Plan, revise(Plan, descriptions={"task_type": "lost", "instruction": "sent"}))
    assert len(diff.changes) == len(diff.warnings) == 1 and "tasks.task_type" in diff.warnings[0]


def test_the_warning_is_not_fooled_by_the_same_words_elsewhere():
    assert request_diff(Plan, revise(Plan, descriptions={"task_type": "x", "instruction": "x"})).warnings


def test_editing_model_fields_gets_a_warning():
    edited = revise(Plan)
    edited.model_fields["tasks"].description = "lost"
    diff = request_diff(Plan, edited)
    assert diff.same and diff.warnings


def test_system_and_prompt_are_in_the_diff():
    assert changes(Plan, Variant(system=None, prompt="{question}")) == {
        "(system)": None,
        "(prompt)": "{question}",
    }


@pytest.mark.parametrize(
    "variant",
    [
        Variant(),
        Variant(revise(Plan, reason='"""\\', bounds=(1, 2), enum_doc='ends in "'), system=None),
        Variant(revise(Route, order=["urgency"]), prompt="{}\n{question}"),
    ],
)
def test_the_python_source_sends_the_same_request(variant):
    names = {"__name__": "__main__"}
    exec(variant.as_python(), names)
    again = Variant(names[variant.schema.__name__], system=names["SYSTEM"], prompt=names["PROMPT"])
    assert sent(again) == sent(variant)


@pytest.mark.parametrize(
    ("attempt", "says"),
    [
        (lambda: reword(Plan, "instructions", "x"), "tasks.instruction,"),
        (lambda: reword(Plan(tasks=[]), "tasks", "x"), "class itself"),
        (lambda: reword(Plan, "tasks", 3), "must be text"),
        (lambda: revise(Plan, order=["tasks", "instruction"]), "one class"),
        (lambda: revise(Plan, bounds=(4, 1)), "fewest tasks and then"),
        (lambda: revise(Plan, bounds=4), "bounds=4"),
        (lambda: revise(Plan, descriptions="x"), "dict"),
        (lambda: revise(Step, bounds=(1, 2)), "no list"),
        (lambda: revise(revise(Plan, reason="a"), reason="b"), "already"),
        (lambda: Variant(prompt="no place"), "{question}"),
    ],
)
def test_bad_edits_say_what_to_do(attempt, says):
    with pytest.raises(CourseError, match=says):
        attempt()


def test_each_ready_experiment_changes_what_its_name_says():
    ready = ready_experiments()
    places = {name: list(changes(*experiment.variants.values())) for name, experiment in ready.items()}
    three = [
        "tasks.description",
        "tasks[].instruction.description",
        "tasks[].depends_on_previous.description",
    ]
    assert places == {
        "only_asked": ["tasks.description"],
        "definitions": ["tasks[].task_type.description"],
        "tasks": three[:1],
        "instruction": three[1:2],
        "depends_on_previous": three[2:],
        "no_descriptions": three,
        "english": three,
        "field_order": ["tasks[].(order)"],
    }
    assert all(experiment.run(dry_run=True).trials == 80 for experiment in ready.values())
    assert {inquiry.kind for inquiry in ready["depends_on_previous"].inquiries} == {"multi"}
