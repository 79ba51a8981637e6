"""What an agent is told, and the checks on it that both loops make before spending a request."""

import inspect
from collections.abc import Iterable
from dataclasses import dataclass

from pydantic import BaseModel, Field, create_model

from ..base.checks import is_model
from ..base.errors import InputError, SchemaError
from ..base.messages import say
from .tools import Tool

# As in the article, nothing here says to check.
SYSTEM = "Work out the sum with the tools, one step at a time."
EVIDENCE = "Get the validate tool's verdict on your answer."
ANSWER_TOOL = "final_answer"
STRATEGIES = ("none", "tool", "provider", "auto")
MAX_TURNS = 8

# A class's name is sent as its title, so the two share one: on the wire they differ in the field alone.
PlainAnswer: type[BaseModel] = create_model("Answer", value=(float, ...))
CheckedAnswer: type[BaseModel] = create_model(
    "Answer", value=(float, ...), validation_result=(str, Field(description=EVIDENCE))
)


@dataclass(frozen=True)
class Setup:
    question: str
    strategy: str
    schema: type[BaseModel]
    tools: dict[str, Tool]
    system: str | None
    force: bool
    max_turns: int

    def __post_init__(self) -> None:
        if not isinstance(self.question, str) or not self.question.strip():
            raise InputError(say("agent.no_question"))
        if self.strategy not in STRATEGIES:
            raise InputError(
                say("agent.strategy", name=repr(self.strategy)[:60], names=", ".join(STRATEGIES))
            )
        if not is_model(self.schema):
            raise SchemaError(say("reply.not_a_model", kind=repr(self.schema)[:80]))
        if self.system is not None and not isinstance(self.system, str):
            raise InputError(say("agent.system"))
        require_turns(self.max_turns)
        try:
            self.schema.model_json_schema()
        except Exception as error:
            raise unsendable(error) from error


def require_turns(max_turns: object) -> None:
    if type(max_turns) is not int or max_turns < 1:
        raise InputError(say("agent.max_turns", value=repr(max_turns)[:40]))


def unsendable(error: Exception) -> SchemaError:
    return SchemaError(say("agent.unsendable", detail=f"{type(error).__name__}: {str(error)[:200]}"))


def by_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    if not isinstance(tools, Iterable):
        raise InputError(say("agent.tools"))
    named: dict[str, Tool] = {}
    for tool in tools:
        plain = (inspect.isfunction(tool) or inspect.ismethod(tool)) and not inspect.iscoroutinefunction(tool)
        if not plain or not tool.__name__.isidentifier():
            raise InputError(say("agent.tools"))
        if tool.__name__ in (*named, ANSWER_TOOL):
            raise InputError(say("agent.tool_name", name=tool.__name__))
        named[tool.__name__] = tool
    return named
