"""The four workers. In each, code finds the facts and states the verdict, and one model call words the rest."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from ...engines.scope import raise_if_stopped
from ..schema import TaskType
from ..steps import Context, WorkerResult
from .answering import answer_from
from .order_facts import order_facts
from .policy_facts import policy_facts
from .stock_facts import stock_facts
from .ticket_facts import filed, note_for_staff

__all__ = [
    "WORKERS",
    "Worker",
    "answer_from",
    "uses_shop",
    "worker_order",
    "worker_policy",
    "worker_stock",
    "worker_ticket",
]

Worker = Callable[[Any, Context], WorkerResult | str]


def worker_order(task: Any, ctx: Context) -> WorkerResult:
    """Answer from this customer's own orders."""
    facts = order_facts(task, ctx)
    return answer_from(facts, task, ctx)


def worker_policy(task: Any, ctx: Context) -> WorkerResult:
    """Answer from the shop's policy pages."""
    ctx.shop.customer(ctx.customer)  # refuses a stranger, as reading orders does
    facts = policy_facts(task, ctx)
    return answer_from(facts, task, ctx)


def worker_stock(task: Any, ctx: Context) -> WorkerResult:
    """Answer from the stock table."""
    ctx.shop.customer(ctx.customer)
    facts = stock_facts(task, ctx)
    return answer_from(facts, task, ctx)


def worker_ticket(task: Any, ctx: Context) -> WorkerResult:
    """File one ticket for the staff. It records the request and carries none of it out."""
    orders = order_facts(task, ctx)
    note, source = note_for_staff(orders, task, ctx)
    raise_if_stopped()
    return filed(ctx.shop.file_ticket(ctx.customer, ctx.question, note), orders, ctx, source)


WORKERS: Mapping[Any, Worker] = MappingProxyType(
    {
        TaskType.ORDER_LOOKUP: worker_order,
        TaskType.POLICY_CHECK: worker_policy,
        TaskType.STOCK_CHECK: worker_stock,
        TaskType.TICKET: worker_ticket,
    }
)


def uses_shop(workers: Mapping[Any, Worker]) -> bool:
    """Whether any of these is the shop's, so that the customer has to be the shop's too."""
    return isinstance(workers, Mapping) and any(worker in WORKERS.values() for worker in workers.values())
