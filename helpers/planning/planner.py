"""The Planner: its prompts, and its one call, which has no tools."""

from dataclasses import dataclass, field
from typing import Any, Generic, overload

from google.genai import types
from pydantic import BaseModel
from typing_extensions import TypeVar

from ..base.checks import clean_inquiry
from ..base.errors import InputError
from ..base.messages import say
from ..engines import LLM, current
from ..engines.shared.client import require_reader
from ..engines.shared.structured import NO_TOOLS, as_given, parsed_or_raise, with_clear_errors
from .schema import Plan

Shape = TypeVar("Shape", bound=BaseModel, default=Any)
SYSTEM = (
    "너는 하루마켓 고객 상담의 Planner다. 문의를 꼭 필요한 작업으로만 나누고, 없어도 되는 작업은 넣지 않는다."
)
PROMPT = "아래 고객 문의에 답하려면 어떤 작업이 필요한지 계획하라.\n문의: {question}"


class Usual(str):
    """A text that the caller did not give, so that one which they do give can take its place."""


USUAL_SYSTEM, USUAL_PROMPT = Usual(SYSTEM), Usual(PROMPT)


@dataclass(frozen=True)
class Request(Generic[Shape]):
    """All that decides a Planner's request, apart from the inquiry. The lab's Variant is one of these."""

    schema: type[Shape] = Plan  # type: ignore[assignment]
    system: str | None = field(default=USUAL_SYSTEM, kw_only=True)
    prompt: str = field(default=USUAL_PROMPT, kw_only=True)
    llm: LLM | None = field(default=None, kw_only=True)

    def texts(self, system: str | None, prompt: str) -> tuple[str | None, str]:
        """Its own system instruction and prompt, with these wherever it has none."""
        system = system if isinstance(self.system, Usual) else self.system
        return system, prompt if isinstance(self.prompt, Usual) else self.prompt

    def filled(self, prompt: str, question: str) -> str:
        return fill(prompt, question)

    @property
    def reworded(self) -> bool:
        """Whether it is an experiment in wording, which only a model can answer."""
        return False


Schema = type[BaseModel] | Request


def fill(prompt: str, question: str) -> str:
    # Not str.format: a prompt may well show JSON, braces and all.
    if not isinstance(prompt, str) or "{question}" not in prompt:
        raise InputError(say("core.prompt_without_question"))
    return prompt.replace("{question}", question)


@overload
def make_plan(
    question: str, llm: LLM | None = None, *, system: str | None = ..., prompt: str = ...
) -> Plan: ...
@overload
def make_plan(
    question: str,
    llm: LLM | None = None,
    *,
    schema: type[Shape] | Request[Shape],
    system: str | None = ...,
    prompt: str = ...,
) -> Shape: ...
def make_plan(
    question: str,
    llm: LLM | None = None,
    *,
    schema: Schema = Plan,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
) -> BaseModel:
    """Turn an inquiry into an instance of `schema`. Raises CourseError where `r.parsed` would be None."""
    # A Variant may bring its own prompts, examples and model.
    request = schema if isinstance(schema, Request) else Request(schema)
    system, prompt = request.texts(system, prompt)
    llm, schema = current(request.llm or llm), request.schema
    contents = request.filled(prompt, clean_inquiry(question))
    with with_clear_errors(schema, system):
        config = types.GenerateContentConfig(
            system_instruction=system or None,
            response_mime_type="application/json",
            response_schema=schema,  # the one line that makes the plan structured output
            automatic_function_calling=NO_TOOLS,
        )
        r = llm.client.models.generate_content(model=llm.model, contents=contents, config=as_given(config))
    if request.reworded:
        require_reader(r)
    return parsed_or_raise(r, schema)
