"""Four ways to ask for a plan, and the four tests that a reply can pass.

The ways share one prompt, and differ in what the server is asked to enforce.
"""

import re
from dataclasses import dataclass
from typing import Any

from google.genai import types
from pydantic import BaseModel, ValidationError, create_model

from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM
from ...engines.scope import scope
from ...planning.request import PROMPT, SYSTEM, fill
from ...planning.schema import Plan, PlanTask, TaskType
from ..files.inquiries import Inquiry, is_correct

# Every arm is told the whole contract, so that none fails for want of knowing it.
# In English, which every small model follows best.
SHAPE = (
    "Reply with one JSON object and nothing else, in this shape:\n"
    '{"tasks": [{"task_type": "...", "instruction": "...", "depends_on_previous": false}]}\n'
    "tasks holds 1 to 4 tasks, in the order to run them. task_type is exactly one of "
    + ", ".join(f'"{member.value}"' for member in TaskType)
    + ". instruction is one sentence that says what to check. "
    "depends_on_previous is true if the task needs an earlier task's result."
)

# Class names are sent as titles, so these keep the chapter's: on the wire only the enum is missing.
_OpenTask: Any = create_model("PlanTask", __base__=PlanTask, task_type=(str, ...))
OpenPlan: type[BaseModel] = create_model("Plan", tasks=(list[_OpenTask], Plan.model_fields["tasks"]))

ARMS: dict[str, dict[str, Any]] = {
    "prompt": {},
    "json": {"response_mime_type": "application/json"},
    "str": {"response_mime_type": "application/json", "response_schema": OpenPlan},
    "enum": {"response_mime_type": "application/json", "response_schema": Plan},
}


def known_arm(arm: object) -> str:
    if not isinstance(arm, str) or arm not in ARMS:
        raise InputError(say("fence.unknown_arm", name=repr(arm)[:40], names=", ".join(ARMS)))
    return arm


def wording(arm: str) -> list[Any]:
    """All that an arm sends besides the inquiry, so that a saved trial is not reused once any of it changes."""
    schema = ARMS[arm].get("response_schema")
    return [SYSTEM, SHAPE, PROMPT, schema and schema.model_json_schema()]


def send(llm: LLM, arm: str, question: str, **options: Any) -> types.GenerateContentResponse:
    # No two of these requests are alike, so a recording needs no sample name to tell them apart.
    with scope(sample=""):
        return llm.client.models.generate_content(
            model=llm.model,
            contents=fill(PROMPT, question),
            config=types.GenerateContentConfig(
                system_instruction=f"{SYSTEM}\n{SHAPE}",
                automatic_function_calling=types.AutomaticFunctionCallingConfig(disable=True),
                **ARMS[arm],
                **options,
            ),
        )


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
        return {
            "valid": True,
            "inside": set(self.task_types) <= TYPES,
            "in_range": 1 <= len(self.task_types) <= 4,
            "correct": is_correct(self.task_types, self.inquiry),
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
