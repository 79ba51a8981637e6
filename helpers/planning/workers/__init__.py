"""The four workers. Each fetches facts by code, then makes one structured call about them."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from ...engines.scope import raise_if_stopped
from ..schema import TaskType
from ..steps import Context, Fact, WorkerResult
from .answering import answer_from
from .order_facts import order_facts
from .stock_facts import stock_facts

Worker = Callable[[Any, Context], WorkerResult | str]


def worker_order(task: Any, ctx: Context) -> WorkerResult:
    """Answer from this customer's own orders."""
    return answer_from(order_facts(task, ctx), task, ctx)


def worker_policy(task: Any, ctx: Context) -> WorkerResult:
    """Answer from the shop's policy pages."""
    passages = ctx.shop.policies(f"{task.instruction} {ctx.question}")
    facts = [Fact(row["passage_id"], row["text"]) for row in passages]
    return answer_from(facts or [Fact("no-policy", "이 내용을 다루는 정책을 찾지 못했습니다.")], task, ctx)


def worker_stock(task: Any, ctx: Context) -> WorkerResult:
    """Answer from the stock table."""
    return answer_from(stock_facts(task, ctx), task, ctx)


def worker_ticket(task: Any, ctx: Context) -> WorkerResult:
    """File one ticket for the staff. It records the request and carries none of it out."""
    facts = [Fact("inquiry", ctx.question), *order_facts(task, ctx)]
    note = answer_from(facts, task, ctx, "담당자가 읽을 접수 메모로 쓴다.")
    raise_if_stopped()
    # The customer's request is filed even if the model's note fails its check. The note is then left off.
    ticket = ctx.shop.file_ticket(ctx.customer, ctx.question, note.summary if note.ok else "")
    filed = Fact(
        ticket,
        f"문의를 접수했습니다(접수 번호 {ticket}). 담당자가 확인한 뒤 처리할 수 있는지 안내해 드립니다.",
    )
    return WorkerResult(filed.text, (filed,), source=note.source)


WORKERS: Mapping[Any, Worker] = MappingProxyType(
    {
        TaskType.ORDER_LOOKUP: worker_order,
        TaskType.POLICY_CHECK: worker_policy,
        TaskType.STOCK_CHECK: worker_stock,
        TaskType.TICKET: worker_ticket,
    }
)
