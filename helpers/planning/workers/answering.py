"""A worker's one call: answer the instruction from the facts, cite them, and let code check the citations."""

from collections.abc import Sequence
from typing import Any

from pydantic import BaseModel, Field

from ...base.checks import value_of
from ...base.errors import ReplyError
from ...base.messages import say
from ...engines.scope import measure
from ...engines.structured import ask
from ..steps import Context, Fact, Step, WorkerResult

SYSTEM = (
    "너는 하루마켓 고객 상담의 Worker다. 주어진 사실과 앞선 작업의 결과만으로 지시에 답한다. "
    "날짜와 금액은 적힌 그대로 옮기고 직접 계산하지 않는다. 환불이나 변경을 처리했다고 말하지 않는다."
)


class Finding(BaseModel):
    summary: str = Field(description="지시에 대한 답을 한두 문장으로")
    # Plain strings and not an enum of the ids: then an invented citation shows, and code can refuse it.
    fact_ids: list[str] = Field(description="답의 근거로 쓴 사실의 id. 대괄호 안의 글자 그대로, 하나 이상")


def one_line(text: str) -> str:
    """So that nothing a customer or a model wrote can start a line and pass for a fact."""
    return " ".join(str(text).split())


def step_line(step: Step) -> str:
    # A failed step's summary is an error message or an unchecked claim, and a model should see neither.
    return f"- {value_of(step.task.task_type)}: {one_line(step.summary) if step.ok else '실패하여 확인하지 못함'}"


def answer_from(facts: Sequence[Fact], task: Any, ctx: Context, manner: str = "") -> WorkerResult:
    lines = [
        f"오늘: {ctx.shop.today}",
        f"문의: {one_line(ctx.question)}",
        f"지시: {one_line(task.instruction)}",
    ]
    if ctx.previous:
        lines += ["앞선 작업:", *map(step_line, ctx.previous)]
    lines += ["사실:", *map(str, facts)]
    with measure() as cost:
        try:
            finding = ask(ctx.llm, "\n".join(lines), Finding, f"{SYSTEM} {manner}".strip())
        except ReplyError as error:
            return WorkerResult(str(error), ok=False, source=cost.source)

    earlier = [fact for step in ctx.previous for fact in step.evidence if isinstance(fact, Fact)]
    known = {fact.id: fact for fact in (*earlier, *facts)}
    cited = list(dict.fromkeys(name.strip("[] ") for name in finding.fact_ids))
    if invented := [name for name in cited if name not in known]:
        message = say("run.invented", ids=", ".join(invented)[:120], claim=finding.summary[:300])
        return WorkerResult(message, ok=False, source=cost.source)
    if not cited or not finding.summary.strip():
        return WorkerResult(say("run.uncited", claim=finding.summary[:300]), ok=False, source=cost.source)
    return WorkerResult(finding.summary, tuple(known[name] for name in cited), source=cost.source)
