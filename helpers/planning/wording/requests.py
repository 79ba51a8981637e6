"""The two requests in which a model words facts: a worker's, and the reply's."""

from collections.abc import Sequence
from typing import Annotated, Any

from pydantic import Field, create_model

from ...engines import LLM
from ...engines.scope import scope
from ...engines.structured import ask
from ...shop.mentions import language_of
from ..steps import Context, Fact

SYSTEM = {
    "ko": "너는 하루마켓 상담원이다. 주어진 사실만으로 고객님께 존댓말로 짧게 답한다.",
    "en": "You work at Haru Market's help desk. Answer the customer briefly, from the given facts alone.",
}
ELSEWHERE = {  # for a worker of another domain
    "ko": "너는 상담원이다. 주어진 사실만으로 존댓말로 짧게 답한다.",
    "en": "You work at a help desk. Answer briefly, from the given facts alone.",
}
_LABELS = {
    "ko": (
        "지시",
        "문의",
        "사실",
        "{}의 답이 되는 사실을 골라, 날짜와 숫자를 넣어 '습니다'로 끝나는 문장으로 전하라.",
    ),
    "en": (
        "Task",
        "Inquiry",
        "Facts",
        "Pick the facts that answer the {}, and tell the customer, with their dates and numbers.",
    ),
}


def one_line(text: str) -> str:
    """So that nothing a customer or a model wrote can start a line and pass for a fact."""
    return " ".join(str(text).split())


def ask_worker(facts: Sequence[Fact], task: Any, ctx: Context) -> tuple[str, list[str]]:
    """The summary, and the ids that it cites. Earlier steps are not shown: a weak model only repeats them."""
    former = (
        f"오늘: {ctx.shop.today}",
        f"문의: {one_line(ctx.question)}",
        f"지시: {one_line(task.instruction)}",
    )
    system = SYSTEM if any(row["customer_id"] == ctx.customer for row in ctx.shop.customers()) else ELSEWHERE
    shape = _shape("Finding", "summary", "fact_ids", facts)
    with scope(former=former):
        found = ask(ctx.llm, _prompt(facts, ctx.question, task.instruction), shape, system[ctx.language])
    return found.summary, [name.strip("[] ") for name in found.fact_ids]


def ask_reply(facts: Sequence[Fact], question: str, llm: LLM) -> str:
    with scope(former=(f"문의: {one_line(question)}", "확인된 내용:")):
        shape = _shape("Reply", "reply", "step_ids", facts)
        return str(ask(llm, _prompt(facts, question), shape, SYSTEM[language_of(question)]).reply)


def _prompt(facts: Sequence[Fact], question: str, instruction: str = "") -> str:
    language = language_of(question)
    task, inquiry, given, closing = _LABELS[language]
    # A worker gets its task and not the inquiry, or a weak model answers the whole inquiry from a part of the facts.
    label, text = (task, instruction) if instruction else (inquiry, question)
    lines = [f"{label}: {one_line(text)}", f"{given}:", *map(str, facts), closing.format(label.lower())]
    return "\n".join(lines)


def _shape(name: str, text: str, ids: str, facts: Sequence[Fact]) -> type[Any]:
    # The ids are fenced on the wire alone. If a server lets another through, code can then name it.
    fenced = Annotated[str, Field(json_schema_extra={"enum": [fact.id for fact in facts]})]
    cited = Field(json_schema_extra={"minItems": 1, "maxItems": min(2, len(facts))})
    # The ids come first, so that the model chooses before it writes.
    fields: dict[str, Any] = {
        ids: (list[fenced], cited),
        text: (str, Field(description="The answer to the customer")),
    }
    return create_model(name, **fields)
