"""주문조회: the model picks an order and a question, and code answers it from the order's row."""

from typing import Any

from ...shop.database import Row
from ..facts import Fact
from ..steps import Context
from .own_orders import OwnOrders, allowed, can, figures, progress, stage
from .query import NOT_ASKED, choose, examples, list_of, one_of, query_class, worker
from .sentences import answer

ACTIONS = {
    "can_return": "return",
    "can_exchange": "exchange",
    "can_cancel": "cancel",
    "can_change_address": "address",
    "faulty": "defect",
}
OTHER_SUBJECTS = (
    "stock_or_price",
    "general_rule",
    NOT_ASKED,
)  # a model picks a name more readily than "not asked"
SYSTEM = """Pick what a shop's customer asks, and about which of their orders. The task is often wrong: go by the inquiry.
about:
delivery: where it is, when it comes, how an exchange is going
refund: how a return, cancellation or refund that they already made is going
can_return, can_exchange, can_cancel, can_change_address: they want to, or ask if or until when they can
faulty: it is broken, damaged or wrong
details: what they bought, when, for how much
stock_or_price: whether a product is on sale, how many are left, what it costs
general_rule: a rule or a service of the shop, and no order of theirs
not_asked: anything else
order: its id, not_said if they name no product or day, not_listed if they name another product.
Here [H1] is 모자 and [H2] is 잠옷.
""" + examples(
    "asks",
    ("about", "order"),
    ("주문 내역을 조회한다", "모자 빨강 재고 있나요", "stock_or_price H1"),
    ("주문 확인", "잠옷 안 입었는데 아직 환불 가능해요?", "can_return H2"),
    ("주문 확인", "잠옷 반품한 돈 안 들어옴 모자는 어디쯤", "refund H2", "delivery H1"),
    ("주문을 조회한다", "교환은 보통 며칠 안에 해야 돼요", "general_rule not_said"),
    ("주문 확인", "시킨 거 안 오네요", "delivery not_said"),
    ("주문 확인", "cancel my toaster", "can_cancel not_listed"),
)


@worker
def worker_order(task: Any, ctx: Context) -> list[Fact]:
    """Answer from this customer's own orders."""
    orders = OwnOrders(ctx)
    about = one_of(["delivery", "refund", *ACTIONS, "details", *OTHER_SUBJECTS])
    query = query_class(asks=list_of(query_class(about=about, order=orders.enum)))

    facts = []
    for ask in choose(query, SYSTEM, task, ctx, orders.labels).asks:
        if ask.about not in OTHER_SUBJECTS:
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
