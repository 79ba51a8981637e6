"""주문조회: the model picks an order and a question, and code answers it from the order's row.

The ticket worker uses the second half too: which orders may be meant, and what is true of each.
"""

from datetime import date
from typing import Any

from ...shop import (
    DEFECT_DISCOVERY_DAYS,
    EXCHANGE_SHIPPING,
    REFUND_BUSINESS_DAYS,
    RETURN_SHIPPING,
    TODAY,
    WITHDRAWAL_DAYS,
    Row,
    defect_deadline,
    mentions,
    refund_deadline,
    withdrawal_deadline,
)
from ..steps import Context, Fact
from .query import (
    NOT_ASKED,
    NOT_LISTED,
    answer,
    choose,
    examples,
    list_of,
    notice,
    one_of,
    query_class,
    with_word,
    worker,
)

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


NOT_SAID = "not_said"  # the customer means an order, and does not say which

_STAGES = {
    "결제완료": "not_shipped",
    "상품준비중": "not_shipped",
    "배송중": "on_its_way",
    "배송완료": "delivered",
    "반품접수": "return_filed",
    "교환접수": "exchange_filed",
    "환불대기": "refund_pending",
    "환불완료": "refunded",
    "취소완료": "cancelled",
}
# The policy passages that an answer about one order has already applied.
APPLIED = {
    "cancel": ("cancellation-1", "cancellation-2"),
    "address": ("address-1", "address-2"),
    "return": ("returns-1", "returns-2"),
    "exchange": ("exchanges-1", "exchanges-2"),
    "defect": ("defects-1", "defects-2"),
}


class OwnOrders:
    """The orders that the model may choose from. They are this customer's, so nobody else's can be named."""

    def __init__(self, ctx: Context) -> None:
        self.ctx, self.all = ctx, ctx.shop.orders(ctx.customer)
        self.numbers = mentions.order_numbers(ctx.question)
        self.words = {
            p["product_id"]: word for word, ps in ctx.shop.products(ctx.question).items() for p in ps
        }
        self.named = bool(self.numbers or self.words)
        if self.numbers:
            self.offered = [order for order in self.all if order["order_id"] in self.numbers]
        else:
            self.offered = [
                order for order in self.all if order["product_id"] in self.words or not self.named
            ]

    @property
    def enum(self) -> Any:
        return one_of([*self.labels, NOT_SAID, NOT_LISTED])

    @property
    def labels(self) -> dict[str, str]:
        return {order["order_id"]: self._label(order) for order in self.offered}

    def _label(self, order: Row) -> str:
        name = with_word(order["product"], self.words.get(order["product_id"], ""))
        if self.named:
            return name
        event = "delivered" if order["status"] == "배송완료" else "ordered"
        day = date.fromisoformat(order[f"{event}_on"])
        weekday = "Mon Tue Wed Thu Fri Sat Sun"[4 * day.weekday() :][:3]
        return f"{name}, {event} {weekday}, {(TODAY - day).days} days ago"

    def chosen(self, choice: str) -> list[Row]:
        """The orders that a value of the enum stands for."""
        return [order for order in self.offered if choice in (order["order_id"], NOT_SAID)]

    def not_found(self) -> Fact:
        # Somebody else's order reads the same as no order at all, so the reply reveals nothing about it.
        if not self.all:
            return notice(self.ctx, "no-orders", "no_orders")
        if unknown := self.unknown_numbers():
            return notice(
                self.ctx, f"no-{unknown[0]}", "no_number", "your_orders", numbers=unknown, orders=self.all
            )
        return notice(self.ctx, "no-order", "no_order", "your_orders", orders=self.all)

    def unknown_numbers(self) -> list[str]:
        return [number for number in self.numbers if number not in self.labels]

    def which_one(self, orders: list[Row]) -> Fact:
        return notice(self.ctx, "which-order", "which_order", orders=orders)


def stage(order: Row) -> str:
    """Where the order stands, as a key of facts.toml."""
    name = _STAGES[order["status"]]
    if name == "on_its_way" and figures(order)["due_on"] < TODAY:
        return "late"
    if name == "refund_pending" and figures(order)["refund_by"] < TODAY:
        return "refund_late"
    return name


def can(action: str, order: Row) -> bool:
    """Whether staff can do this to the order today."""
    now, known = stage(order), figures(order)
    if action in ("return", "exchange", "defect"):
        return now == "delivered" and known["defect_by" if action == "defect" else "ask_by"] >= TODAY
    stages = {"lost": ("late", "delivered"), "late_refund": ("refund_late",)}
    return now in stages.get(action, ("not_shipped",))


def figures(order: Row) -> dict[str, Any]:
    """Every date and amount that a sentence about this order may need."""
    known: dict[str, Any] = {k: date.fromisoformat(v) for k, v in order.items() if v and k.endswith("_on")}
    if day := known.get("delivered_on"):
        known |= {"ask_by": withdrawal_deadline(day), "defect_by": defect_deadline(day)}
    if day := known.get("returned_on"):
        known["refund_by"] = refund_deadline(day)
    return known | {
        "item": order,
        "option": (order["color"], order["size"]),
        "quantity": order["quantity"],
        "paid": order["amount"],
        "refund": order["amount"] - RETURN_SHIPPING,
        "return_fee": RETURN_SHIPPING,
        "exchange_fee": EXCHANGE_SHIPPING,
        "days": WITHDRAWAL_DAYS,
        "noticed_days": DEFECT_DISCOVERY_DAYS,
        "refund_days": REFUND_BUSINESS_DAYS,
    }


def progress(order: Row, ctx: Context) -> Fact:
    """Where the parcel or the refund is."""
    now = stage(order)
    keys, applied = {
        "late": (["offer_lost"], ["shipping-3"]),
        "return_filed": (["refund_amount"], []),
        "refund_pending": (["refund_amount"], ["refunds-1"]),
        "refund_late": (["offer_late_refund"], ["refunds-1", "refunds-3"]),
    }.get(now, ([], []))
    return answer(ctx, order["order_id"], now, *keys, about="progress", replaces=applied, **figures(order))


def allowed(action: str, order: Row, ctx: Context) -> Fact:
    """Whether the order can be cancelled, readdressed, returned or exchanged. A no comes with the next step."""
    now, number = stage(order), order["order_id"]
    if now not in ("not_shipped", "on_its_way", "late", "delivered"):
        return progress(order, ctx)  # it is already on its way back
    if can(action, order):
        keys = [f"can_{action}", f"terms_{action}", "offer_filing"]
    elif action in ("cancel", "address"):
        keys = [f"cannot_{action}"]
        if now != "delivered":
            keys.append(f"instead_of_{action}")
        elif action == "cancel" and can("return", order):
            keys.append("return_instead")
    elif now != "delivered":
        keys = ["not_yet_delivered", "cancel_instead" if now == "not_shipped" else "ask_after_delivery"]
    else:
        keys = [f"cannot_{action}", "defect_instead" if can("defect", order) else "offer_staff"]
    replaces = list(APPLIED[action])
    if now == "delivered" and action not in ("cancel", "address"):
        replaces.append(f"{number} progress")  # these answers give the day of delivery too
    return answer(ctx, number, *keys, about=action, replaces=replaces, **figures(order))
