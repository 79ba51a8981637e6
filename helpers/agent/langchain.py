"""The same agent through LangChain's `create_agent`. This module imports without LangChain."""

import importlib
from collections.abc import Iterable
from types import ModuleType
from typing import TYPE_CHECKING

from pydantic import BaseModel

from ..base.errors import SetupError
from ..base.messages import say
from ..engines import LLM, current
from .tools import MAX_TURNS, SYSTEM, TOOLS, CheckedAnswer, Setup, Tool, by_name
from .trace import AgentRun

if TYPE_CHECKING:
    from langchain_google_genai import ChatGoogleGenerativeAI

INSTALL = '%pip install "langchain>=1.7,<2" "langchain-google-genai>=4.6,<5"'


def langchain_model(llm: LLM | None = None) -> "ChatGoogleGenerativeAI":
    """A real ChatGoogleGenerativeAI whose requests go to `llm`'s engine. It turns LangSmith tracing off."""
    model: ChatGoogleGenerativeAI = _bridge().chat_model(current(llm))
    return model


def run_langchain_agent(
    question: str,
    llm: LLM | None = None,
    *,
    strategy: str = "none",
    schema: type[BaseModel] = CheckedAnswer,
    tools: Iterable[Tool] = TOOLS,
    system: str | None = SYSTEM,
    force: bool = True,
    max_turns: int = MAX_TURNS,
) -> AgentRun:
    """`run_agent`, with `create_agent` running the loop.

    `strategy` becomes `response_format`: None, ToolStrategy(schema), ProviderStrategy(schema) or, for "auto",
    the bare schema. A turn limit is added, and a tool's exception goes back to the model.
    """
    setup = Setup(question, strategy, schema, by_name(tools), system, force, max_turns)
    run: AgentRun = _bridge().run_through_langchain(setup, current(llm))
    return run


def _bridge() -> ModuleType:
    importlib.invalidate_caches()  # the learner may have run %pip since the last try
    try:
        return importlib.import_module(".langchain_bridge", __package__)
    except ImportError as error:
        raise SetupError(say("agent.no_langchain", command=INSTALL, name=error.name)) from None
