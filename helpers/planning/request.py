"""All that decides a Planner's request, apart from the inquiry. The lab's Variant is one of these."""

from dataclasses import dataclass, field

from pydantic import BaseModel

from ..base.errors import InputError
from ..base.messages import say
from ..engines import LLM
from .schema import Plan

SYSTEM = (
    "너는 하루마켓 고객 상담의 Planner다. 문의를 꼭 필요한 작업으로만 나누고, 없어도 되는 작업은 넣지 않는다."
)
PROMPT = "아래 고객 문의에 답하려면 어떤 작업이 필요한지 계획하라.\n문의: {question}"


class _Unset(str):
    """The Planner's own text, standing in until a caller gives a system= or prompt=."""


@dataclass(frozen=True)
class Request:
    schema: type[BaseModel] = Plan
    system: str | None = field(default=_Unset(SYSTEM), kw_only=True)
    prompt: str = field(default=_Unset(PROMPT), kw_only=True)
    llm: LLM | None = field(default=None, kw_only=True)

    def over(
        self, llm: LLM | None, system: str | None, prompt: str
    ) -> tuple[type[BaseModel], LLM | None, str | None, str]:
        """Its own parts, with these wherever it has none."""
        system = system if isinstance(self.system, _Unset) else self.system
        return (
            self.schema,
            self.llm or llm,
            system,
            prompt if isinstance(self.prompt, _Unset) else self.prompt,
        )


Schema = type[BaseModel] | Request


def fill(prompt: str, question: str) -> str:
    # Not str.format: a prompt may well show JSON, braces and all.
    if not isinstance(prompt, str) or "{question}" not in prompt:
        raise InputError(say("core.prompt_without_question"))
    return prompt.replace("{question}", question)
