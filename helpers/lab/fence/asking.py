"""The four ways of asking for a plan. They share one prompt, and differ in what the server is asked to enforce."""

from typing import Any

from google.genai import types
from pydantic import BaseModel, create_model

from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM
from ...engines.shared.structured import NO_TOOLS
from ...planning.planner import PROMPT, SYSTEM, fill
from ...planning.schema import Plan, PlanTask, TaskType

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
    config = types.GenerateContentConfig(
        system_instruction=f"{SYSTEM}\n{SHAPE}", automatic_function_calling=NO_TOOLS, **ARMS[arm], **options
    )
    return llm.client.models.generate_content(model=llm.model, contents=fill(PROMPT, question), config=config)
