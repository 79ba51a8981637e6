"""What both loops do around their turns: keep the books, and put failures into words."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from ..engines import LLM
from ..engines.base import Json, reply_text
from ..engines.scope import current_scope, measure, scope
from ..engines.transport import recent
from ..engines.usage import Usage
from ..errors import CourseError, EngineError
from ..messages import say
from .setup import Setup, unsendable
from .trace import AgentRun

# Given a response schema, the SDK tries to parse every reply, and warns when one is a tool call. That is what
# an agent's replies are meant to be.
logging.getLogger("google_genai.types").addFilter(
    lambda record: "non-text parts in the response: ['function_call']" not in record.getMessage()
)


class _Tap(Usage):
    """A meter that notes this run's own exchanges, while other threads share the client."""

    def __init__(self, run: AgentRun) -> None:
        super().__init__()
        self.replies = run.replies

    def count_reply(self, reply: Json, source: str, estimated: bool) -> None:
        self.replies.append(reply)


@contextmanager
def tracing(setup: Setup, llm: LLM, runner: str) -> Iterator[AgentRun]:
    with measure() as cost:
        run = AgentRun(setup.question, setup.strategy, runner, cost)
        try:
            with scope(meters=(*current_scope().meters, _Tap(run))):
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
            sent = {id(exchange.response): exchange.request for exchange in list(recent)}
            run.requests = [sent[id(reply)] for reply in run.replies if id(reply) in sent]
            run.source = cost.source or llm.source


def why_unusable(reply: Json) -> str:
    """For a reply with no call in it: why its text is no answer, or "" if it is one."""
    finish = (reply.get("candidates") or [{}])[0].get("finishReason", "STOP")
    if finish == "MAX_TOKENS":
        return "cut_off"
    if finish in ("MALFORMED_FUNCTION_CALL", "UNEXPECTED_TOOL_CALL"):
        return "malformed"
    if finish != "STOP" or (reply.get("promptFeedback") or {}).get("blockReason"):
        return "blocked"
    return "" if reply_text(reply).strip() else "empty"
