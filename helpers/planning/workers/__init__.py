"""The four workers. In each, one model call chooses, and code looks the choice up and writes the answer."""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import Any

from ...base.errors import StopError, describe_error
from ...engines.shared.scope import measure, raise_if_stopped
from ..schema import TaskType
from ..steps import Context, Step, WorkerResult
from .order import worker_order
from .policy import worker_policy
from .query import answer_from
from .stock import worker_stock
from .ticket import worker_ticket

__all__ = [
    "WORKERS",
    "Worker",
    "answer_from",
    "run_step",
    "uses_shop",
    "worker_order",
    "worker_policy",
    "worker_stock",
    "worker_ticket",
]

Worker = Callable[[Any, Context], WorkerResult | str]

WORKERS: Mapping[Any, Worker] = MappingProxyType(
    {
        TaskType.ORDER_LOOKUP: worker_order,
        TaskType.POLICY_CHECK: worker_policy,
        TaskType.STOCK_CHECK: worker_stock,
        TaskType.TICKET: worker_ticket,
    }
)


def run_step(worker: Worker, task: Any, ctx: Context) -> Step:
    """Call a worker, and count what it costs. If it raises, the step has failed."""
    raise_if_stopped()
    with measure() as cost:
        try:
            return Step(task, worker(task, ctx), cost)
        except StopError:
            raise
        except Exception as error:  # a learner's worker may raise anything, and the other steps still count
            return Step(task, WorkerResult(describe_error(error), ok=False), cost)


def uses_shop(workers: Mapping[Any, Worker]) -> bool:
    """Whether any of these is the shop's, so that the customer has to be the shop's too."""
    return isinstance(workers, Mapping) and any(worker in WORKERS.values() for worker in workers.values())
