"""The Planner: one call, no tools."""

import unicodedata
from typing import Any

from pydantic import BaseModel

from .engines import LLM, current
from .errors import InputError
from .messages import say
from .schema import Plan
from .structured import ask

SYSTEM = (
    "너는 하루마켓 고객 상담의 Planner다. 문의를 꼭 필요한 작업으로만 나누고, 없어도 되는 작업은 넣지 않는다."
)
PROMPT = "아래 고객 문의에 답하려면 어떤 작업이 필요한지 계획하라.\n문의: {question}"
MAX_CHARACTERS = 4000


def make_plan(
    question: str,
    llm: LLM | None = None,
    *,
    schema: type[BaseModel] = Plan,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
) -> Any:
    """Turn an inquiry into an instance of `schema`. Raises CourseError where `r.parsed` would be None."""
    contents = fill(prompt, clean_inquiry(question))
    return ask(current(llm), contents, schema, system)


def fill(prompt: str, question: str) -> str:
    # Not str.format: a prompt may well show JSON, braces and all.
    if not isinstance(prompt, str) or "{question}" not in prompt:
        raise InputError(say("core.prompt_without_question"))
    return prompt.replace("{question}", question)


def clean_inquiry(question: object) -> str:
    """The inquiry with macOS's decomposed Hangul composed, or a refusal before any request is spent."""
    if not isinstance(question, str):
        raise InputError(say("core.inquiry_not_text", kind=type(question).__name__))
    text = unicodedata.normalize("NFC", question.encode("utf-8", "replace").decode("utf-8")).strip()
    if all(unicodedata.category(letter)[0] in "CZ" or letter == "\u3164" for letter in text):
        raise InputError(say("core.inquiry_empty"))
    if len(text) > MAX_CHARACTERS:
        raise InputError(say("core.inquiry_long", length=len(text), limit=MAX_CHARACTERS))
    return text
