"""What the order worker and the ticket worker share: which orders may be meant, and what is true of each."""

from datetime import date
from typing import Any

from ...shop import mentions, rules
from ...shop.database import Row
from ..facts import Fact
from ..steps import Context
from .query import NOT_LISTED, one_of, with_word
from .sentences import answer, notice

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
        return f"{name}, {event} {weekday}, {(rules.TODAY - day).days} days ago"

    def chosen(self, choice: str) -> list[Row]:
        """The orders that a value of the enum stands for."""
        return [order for order in self.offered if choice in (order["order_id"], NOT_SAID)]

    def not_found(self) -> Fact:
        # Somebody else's order reads the same as no order at all, so the reply gives nothing away.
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
    if name == "on_its_way" and figures(order)["due_on"] < rules.TODAY:
        return "late"
    if name == "refund_pending" and figures(order)["refund_by"] < rules.TODAY:
        return "refund_late"
    return name


def can(action: str, order: Row) -> bool:
    """Whether staff can do this to the order today."""
    now, known = stage(order), figures(order)
    if action in ("return", "exchange", "defect"):
        return now == "delivered" and known["defect_by" if action == "defect" else "ask_by"] >= rules.TODAY
    stages = {"lost": ("late", "delivered"), "late_refund": ("refund_late",)}
    return now in stages.get(action, ("not_shipped",))


def figures(order: Row) -> dict[str, Any]:
    """Every date and amount that a sentence about this order may need."""
    known: dict[str, Any] = {k: date.fromisoformat(v) for k, v in order.items() if v and k.endswith("_on")}
    if day := known.get("delivered_on"):
        known |= {"ask_by": rules.withdrawal_deadline(day), "defect_by": rules.defect_deadline(day)}
    if day := known.get("returned_on"):
        known["refund_by"] = rules.refund_deadline(day)
    return known | {
        "item": order,
        "option": (order["color"], order["size"]),
        "quantity": order["quantity"],
        "paid": order["amount"],
        "refund": order["amount"] - rules.RETURN_SHIPPING,
        "return_fee": rules.RETURN_SHIPPING,
        "exchange_fee": rules.EXCHANGE_SHIPPING,
        "days": rules.WITHDRAWAL_DAYS,
        "noticed_days": rules.DEFECT_DISCOVERY_DAYS,
        "refund_days": rules.REFUND_BUSINESS_DAYS,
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
