"""주문조회: the model picks an order and a question, and code answers it from the order's row."""

from typing import Any

from ...shop.database import Row
from ..facts import Fact
from ..steps import Context
from .own_orders import OwnOrders, allowed, can, figures, progress, stage
from .query import NOT_ASKED, choose, list_of, one_of, query_class, worker
from .sentences import answer

ACTIONS = {
    "can_return": "return",
    "can_exchange": "exchange",
    "can_cancel": "cancel",
    "can_change_address": "address",
    "faulty": "defect",
}
SYSTEM = """Pick what a shop's customer asks about their OWN orders. The task is a guess: trust the inquiry.
about:
delivery: where it is, when it comes, how an exchange is going
refund: how a return, cancellation or refund that they already made is going
can_return, can_exchange, can_cancel, can_change_address: they want to, or ask if or until when they can
faulty: it is broken, damaged or wrong
details: what they bought, when, for how much
not_asked: only stock, a price, a general rule or chat
order: its id, or not_said if they name no product or day, or not_listed if they name another product.
Examples, with [H1] 모자 [H2] 잠옷:
모자 언제쯤 와요 {"asks": [{"about": "delivery", "order": "H1"}]}
모자 빨강 재고 있나요 {"asks": [{"about": "not_asked", "order": "not_said"}]}
잠옷 아직 환불 가능해요? {"asks": [{"about": "can_return", "order": "H2"}]}
잠옷 반품한 돈 안 들어옴 모자는 어디쯤 {"asks": [{"about": "refund", "order": "H2"}, {"about": "delivery", "order": "H1"}]}
교환은 보통 며칠 안에 해야 돼요 {"asks": [{"about": "not_asked", "order": "not_said"}]}
시킨 거 안 오네요 {"asks": [{"about": "delivery", "order": "not_said"}]}
잠옷 L로 바꿔 주세요 {"asks": [{"about": "can_exchange", "order": "H2"}]}
cancel my toaster {"asks": [{"about": "can_cancel", "order": "not_listed"}]}
자전거도 파세요? {"asks": [{"about": "not_asked", "order": "not_said"}]}"""


@worker
def worker_order(task: Any, ctx: Context) -> list[Fact]:
    """Answer from this customer's own orders."""
    orders = OwnOrders(ctx)
    about = one_of([NOT_ASKED, "delivery", "refund", *ACTIONS, "details"])
    query = query_class(asks=list_of(query_class(about=about, order=orders.enum)))

    facts = []
    for ask in choose(query, SYSTEM, task, ctx, orders.labels).asks:
        if ask.about != NOT_ASKED:
            meant = orders.chosen(ask.order)
            meant = [order for order in meant if fits(ask.about, order)] or meant
            if len(meant) > 1 and ask.about in ACTIONS:
                facts.append(orders.which_one(meant))
            else:
                facts += [describe(order, ask.about, ctx) for order in meant]
            if not meant or orders.unknown_numbers():
                facts.append(orders.not_found())
    return facts


def fits(about: str, order: Row) -> bool:
    """Whether a customer who does not say which order may well mean this one."""
    if about in ACTIONS:
        return can(ACTIONS[about], order)
    if about == "refund":
        return stage(order) in ("return_filed", "refund_pending", "refund_late")
    return about == "details" or stage(order) in ("not_shipped", "on_its_way", "late", "exchange_filed")


def describe(order: Row, about: str, ctx: Context) -> Fact:
    if about in ACTIONS:
        return allowed(ACTIONS[about], order, ctx)
    if about == "refund" and stage(order) == "delivered":  # no refund has begun, so say whether one can
        return allowed("return", order, ctx)
    if about == "details":
        return answer(ctx, order["order_id"], "details", about=about, **figures(order))
    return progress(order, ctx)
