"""The Planner: one call, no tools."""

from typing import Any

from google.genai import types

from ..base.checks import clean_inquiry
from ..engines import LLM, current
from ..engines.structured import NO_TOOLS, explained, parsed_or_raise
from .request import PROMPT, SYSTEM, Request, Schema, fill
from .schema import Plan


def make_plan(
    question: str,
    llm: LLM | None = None,
    *,
    schema: Schema = Plan,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
) -> Any:
    """Turn an inquiry into an instance of `schema`. Raises CourseError where `r.parsed` would be None."""
    if isinstance(schema, Request):  # a Variant, which may bring its own prompts and model
        schema, llm, system, prompt = schema.over(llm, system, prompt)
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
