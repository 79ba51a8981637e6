"""주문조회: the model picks an order and a question, and code answers it from the order's row.

The ticket worker uses the second half too: what is true of an order, and what can be done to it.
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
    cues,
    defect_deadline,
    refund_deadline,
    withdrawal_deadline,
)
from ..steps import Context, Fact
from .offers import could_file, offer_withdrawal
from .own_orders import OwnOrders
from .query import (
    NOT_ASKED,
    answer,
    choose,
    examples,
    list_of,
    one_of,
    query_class,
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
            facts += answer_ask(ask.about, ask.order, orders, ctx)
    return facts


def answer_ask(about: str, choice: str, orders: OwnOrders, ctx: Context) -> list[Fact]:
    words = orders.words_about(choice)
    if about == "can_cancel" and cues.has("withdrawal", words):
        return offer_withdrawal(ctx)
    if about in ACTIONS and cues.refuses(ACTIONS[about], words):
        return []
    speaks_of_an_order = orders.named or ctx.topic.orders or cues.has("bought", words)
    only_asks_a_fee = cues.has("fee", words) and len(cues.clauses(words)) == 1
    if not speaks_of_an_order and (about == "details" or only_asks_a_fee):
        return []  # told to look something up, a model picks an order for a customer who spoke of none
    meant = orders.chosen(choice, about)
    meant = [order for order in meant if fits(about, order)] or meant
    if len(meant) > 1 and about in ACTIONS:
        return [orders.which_one(meant, about)]
    facts = []
    for order in meant:
        faulty = about in ("can_return", "can_exchange") and orders.is_faulty(order)
        facts += describe(order, "faulty" if faulty else about, ctx)
    if not meant or orders.unknown_numbers():
        facts.append(orders.not_found(about))
    return facts


def fits(about: str, order: Row) -> bool:
    """Whether a customer who does not say which order may well mean this one."""
    if about in ACTIONS:
        return can(ACTIONS[about], order)
    if about == "refund":
        return stage(order) in ("return_filed", "refund_pending", "refund_late")
    return about == "details" or stage(order) in ("not_shipped", "on_its_way", "late", "exchange_filed")


def describe(order: Row, about: str, ctx: Context) -> list[Fact]:
    if about in ACTIONS:
        return allowed(ACTIONS[about], order, ctx)
    if about == "refund" and stage(order) == "delivered":  # no refund has begun, so say whether one can
        return allowed("return", order, ctx)
    if about == "details":
        return [answer(ctx, order["order_id"], "details", about=about, **figures(order))]
    return progress(order, ctx)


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


def progress(order: Row, ctx: Context) -> list[Fact]:
    """Where the parcel or the refund is."""
    now = stage(order)
    keys, applied = {
        "late": ([], ["shipping-3"]),
        "return_filed": (["refund_amount"], []),
        "refund_pending": (["refund_amount"], ["refunds-1"]),
        "refund_late": ([], ["refunds-1", "refunds-3"]),
    }.get(now, ([], []))
    facts = [answer(ctx, order["order_id"], now, *keys, about="progress", replaces=applied, **figures(order))]
    if action := {"late": "lost", "refund_late": "late_refund"}.get(now):
        facts.append(could_file(action, order, ctx, f"offer_{action}", about="progress"))
    return facts


def allowed(action: str, order: Row, ctx: Context) -> list[Fact]:
    """Whether the order can be cancelled, readdressed, returned or exchanged. A no comes with the next step."""
    now, number = stage(order), order["order_id"]
    if now not in ("not_shipped", "on_its_way", "late", "delivered"):
        return progress(order, ctx)  # it is already on its way back
    if can(action, order):
        keys = [f"can_{action}", f"terms_{action}"]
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
    facts = [answer(ctx, number, *keys, about=action, replaces=replaces, **figures(order))]
    if can(action, order):
        facts.append(could_file(action, order, ctx, "offer_filing", about=action))
    return facts
