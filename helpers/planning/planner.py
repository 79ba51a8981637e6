"""The Planner: one call, no tools."""

from typing import Any

from google.genai import types
from pydantic import BaseModel

from ..base.checks import clean_inquiry
from ..base.errors import InputError
from ..base.messages import say
from ..engines import LLM, current
from ..engines.structured import NO_TOOLS, explained, parsed_or_raise
from .schema import Plan

SYSTEM = (
    "너는 하루마켓 고객 상담의 Planner다. 문의를 꼭 필요한 작업으로만 나누고, 없어도 되는 작업은 넣지 않는다."
)
PROMPT = "아래 고객 문의에 답하려면 어떤 작업이 필요한지 계획하라.\n문의: {question}"


def make_plan(
    question: str,
    llm: LLM | None = None,
    *,
    schema: type[BaseModel] = Plan,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
) -> Any:
    """Turn an inquiry into an instance of `schema`. Raises CourseError where `r.parsed` would be None."""
    llm = current(llm)
    contents = fill(prompt, clean_inquiry(question))
    with explained(schema, system):
        config = types.GenerateContentConfig(
            system_instruction=system or None,
            response_mime_type="application/json",
            response_schema=schema,  # the one line that makes the plan structured output
            automatic_function_calling=NO_TOOLS,
        )
        r = llm.client.models.generate_content(model=llm.model, contents=contents, config=config)
    return parsed_or_raise(r, schema)


def fill(prompt: str, question: str) -> str:
    # Not str.format: a prompt may well show JSON, braces and all.
    if not isinstance(prompt, str) or "{question}" not in prompt:
        raise InputError(say("core.prompt_without_question"))
    return prompt.replace("{question}", question)
