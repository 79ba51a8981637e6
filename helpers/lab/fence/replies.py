"""The four tests that every reply gets, however it was asked for."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import ValidationError

from ...planning.schema import Plan, TaskType
from ..files.inquiries import Inquiry
from ..grading.grader import Grader
from ..trials.stats import Rate
from .asking import OpenPlan

TESTS = ("valid", "inside", "in_range", "correct")
FORMS = ("plan", "code_block", "cut_off", "not_json", "other_shape")
TYPES = {member.value for member in TaskType}
_CODE_BLOCK = re.compile(r"```[a-zA-Z]*(.*?)```", re.DOTALL)


@dataclass(frozen=True)
class Reply:
    inquiry: Inquiry
    arm: str
    text: str
    form: str  # one of FORMS
    task_types: tuple[str, ...] | None  # None when no plan could be read

    @property
    def needs_task(self) -> bool:
        """Where none is needed an empty plan is right, and "1 to 4 tasks" would mark it wrong."""
        return self.inquiry.required != frozenset()

    def passes(self, test: str) -> bool | None:
        """None where there is no label to judge by. A reply with no plan in it fails every test."""
        if test == "correct" and self.inquiry.required is None:
            return None
        if self.task_types is None:
            return False
        if test == "correct":
            tasks = [{"task_type": kind} for kind in self.task_types]
            return Grader(Plan, [self.inquiry]).grade({"tasks": tasks}, self.inquiry).correct
        return {
            "valid": True,
            "inside": set(self.task_types) <= TYPES,
            "in_range": 1 <= len(self.task_types) <= 4,
        }[test]


def read_reply(inquiry: Inquiry, arm: str, text: str, finish: str) -> Reply:
    """More lenient than `r.parsed`: anyone who asked by prompt alone would take the JSON out of a code block."""
    block = _CODE_BLOCK.search(text)
    form = "not_json"
    for success, candidate in [("plan", text), *([("code_block", block[1])] if block else [])]:
        try:
            plan: Any = OpenPlan.model_validate_json(candidate)
            return Reply(inquiry, arm, text, success, tuple(task.task_type for task in plan.tasks))
        except ValidationError as error:
            if error.errors()[0]["type"] != "json_invalid":
                form = "other_shape"
    return Reply(inquiry, arm, text, "cut_off" if finish == "MAX_TOKENS" else form, None)


def those(replies: Sequence[Reply], arm: str, needs_task: bool = True) -> list[Reply]:
    return [reply for reply in replies if reply.arm == arm and reply.needs_task == needs_task]


def rate_of(replies: Sequence[Reply], test: str) -> Rate | None:
    judged = [passed for reply in replies if (passed := reply.passes(test)) is not None]
    return Rate(sum(judged), len(judged)) if judged else None
