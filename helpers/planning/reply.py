"""The last call: one reply to the customer, written from the steps. The chapter stops before this."""

from collections.abc import Sequence

from pydantic import BaseModel, Field

from ..base.checks import clean_inquiry, value_of
from ..base.errors import ReplyError
from ..base.messages import say
from ..engines import LLM, current
from ..engines.structured import ask
from .steps import Fact, Step
from .workers.answering import one_line, step_line

SYSTEM = (
    "너는 하루마켓 상담원이다. 확인된 내용만으로, 고객이 쓴 언어로 짧고 공손하게 답한다. "
    "확인하지 못한 것은 추측하지 않고, 환불이나 변경을 이미 처리했다고 말하지 않는다."
)
ASK_BACK = "하루마켓입니다. 무엇을 도와드릴까요? 주문, 정책, 재고 가운데 궁금하신 점이나 접수하실 내용을 알려 주세요."


class Reply(BaseModel):
    reply: str = Field(description="고객에게 보낼 답변")
    step_ids: list[str] = Field(description="답변에 쓴 확인 내용의 id")


def write_reply(question: str, steps: Sequence[Step], llm: LLM | None = None) -> str:
    """The reply to the customer. With no step that succeeded there is nothing to word, and no request."""
    question = clean_inquiry(question)
    facts = [Fact(f"step{number}", step.summary) for number, step in enumerate(steps, 1) if step.ok]
    if not facts:
        return plain_reply(steps)
    lines = [f"문의: {one_line(question)}", "확인된 내용:", *map(str, facts)]
    lines += [step_line(step) for step in steps if not step.ok]
    reply = ask(current(llm), "\n".join(lines), Reply, SYSTEM).reply.strip()
    if not reply:
        raise ReplyError(say("reply.empty"), "empty")
    return "\n".join([reply, *_apology(steps)])


def plain_reply(steps: Sequence[Step]) -> str:
    """A reply put together by code."""
    return "\n".join([*(step.summary for step in steps if step.ok), *_apology(steps)]) or ASK_BACK


def _apology(steps: Sequence[Step]) -> list[str]:
    # Added by code: a model that is asked to mention a failure may not.
    failed = ", ".join(dict.fromkeys(str(value_of(step.task.task_type)) for step in steps if not step.ok))
    return (
        [f"죄송합니다. 다음 항목은 확인하지 못했습니다: {failed}. 잠시 후 다시 문의해 주세요."]
        if failed
        else []
    )
