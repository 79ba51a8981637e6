"""What both loops do around their turns: keep the books, and put failures into words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ..base.errors import CourseError, EngineError
from ..base.messages import say
from ..engines import LLM
from ..engines.base import Json, reply_text
from ..engines.scope import measure, overhear
from ..engines.structured import MISFIRES
from .setup import Setup, unsendable
from .trace import AgentRun

# Given a response schema, the SDK tries to parse every reply, and warns when one is a tool call. That is what
# an agent's replies are meant to be.
logging.getLogger("google_genai.types").addFilter(
    lambda record: "non-text parts in the response: ['function_call']" not in record.getMessage()
)


@contextmanager
def tracing(setup: Setup, llm: LLM, runner: str) -> Iterator[AgentRun]:
    with measure() as cost:
        run = AgentRun(setup.question, setup.strategy, runner, cost)
        try:
            with overhear() as run.exchanges:
                yield run
            run.ended = run.ended or "turn_limit"
        except CourseError as error:
            run.ended, error.run = "stopped", run
            raise
        except Exception as error:
            # The SDK refuses a tool with many exception types. Whether it sent anything tells more.
            if not cost.requests:
                raise unsendable(error) from error
            failure = EngineError(say("agent.failed", detail=f"{type(error).__name__}: {str(error)[:200]}"))
            run.ended, failure.run = "stopped", run
            raise failure from error
        finally:
            run.source = cost.source or llm.source


def why_unusable(reply: Json) -> str:
    """For a reply with no call in it: why its text is no answer, or "" if it is one."""
    finish = (reply.get("candidates") or [{}])[0].get("finishReason", "STOP")
    if finish == "MAX_TOKENS":
        return "cut_off"
    if finish in MISFIRES:
        return MISFIRES[finish]
    if finish != "STOP" or (reply.get("promptFeedback") or {}).get("blockReason"):
        return "blocked"
    return "" if reply_text(reply).strip() else "empty"
