"""The orders that an inquiry is about, with every deadline and amount already worked out."""

from datetime import date
from typing import Any

from ...shop import mentions, rules
from ...shop.database import Row
from ..steps import Context, Fact
from .products import named_products


def order_facts(task: Any, ctx: Context) -> list[Fact]:
    # Whatever the inquiry or the instruction says, only this customer's rows are ever read.
    orders = ctx.shop.orders(ctx.customer)
    if not orders:
        return [Fact("no-orders", "고객님의 주문 내역이 없습니다.")]
    facts = []
    for number in mentions.order_numbers(ctx.question):
        # Somebody else's order and no order at all read the same, so the reply gives nothing away.
        found = [_describe(order) for order in orders if order["order_id"] == number]
        facts += found or [Fact(f"no-{number}", f"{number} 주문은 고객님의 주문 내역에 없습니다.")]
    for word, products in named_products(task, ctx).items():
        named = [order for order in orders if order["product_id"] in {p["product_id"] for p in products}]
        missing = Fact(f"no-{products[0]['product_id']}", f"고객님의 주문 내역에 {word} 주문은 없습니다.")
        facts += map(_describe, _around_then(named, ctx.question)) if named else [missing]
    return list({fact.id: fact for fact in facts}.values()) or [
        _describe(o) for o in _around_then(orders, ctx.question)
    ]


def _around_then(orders: list[Row], text: str) -> list[Row]:
    """Those placed or delivered when the text says. Memory is rough, so if none was, all of them."""
    spans = mentions.periods(text)

    def fits(order: Row) -> bool:
        days = [day for day in (order["ordered_on"], order["delivered_on"] or order["due_on"]) if day]
        return any(first <= date.fromisoformat(day) <= last for day in days for first, last in spans)

    return [order for order in orders if fits(order)] or orders


def _until(deadline: date) -> str:
    left = (deadline - rules.TODAY).days
    return f"{deadline}({'오늘' if left == 0 else f'{left}일 남음' if left > 0 else f'{-left}일 지남'})"


def _describe(order: Row) -> Fact:
    day = {name: date.fromisoformat(value) for name, value in order.items() if name.endswith("_on") and value}
    refund = order["amount"] - rules.RETURN_SHIPPING
    parts = [
        f"{order['product']} {order['color']} {order['size']} {order['quantity']}개({order['amount']:,}원),",
        f"{day['ordered_on']} 주문, 현재 {order['status']}.",
    ]
    if "refunded_on" in day:
        parts.append(f"{day['refunded_on']}에 환불되었습니다.")
    elif "returned_on" in day:
        deadline = _until(rules.refund_deadline(day["returned_on"]))
        parts.append(f"반품 상품은 {day['returned_on']}에 도착했고 환불 기한은 {deadline}입니다.")
        parts.append(f"환불액은 단순 변심이면 {refund:,}원, 하루마켓의 책임이면 {order['amount']:,}원입니다.")
    elif "delivered_on" in day and order["status"] == "배송완료":
        delivered = day["delivered_on"]
        withdrawal = rules.withdrawal_deadline(delivered)
        parts.append(f"{delivered}에 받으셨고, 단순 변심 교환·반품 기한은 {_until(withdrawal)},")
        parts.append(f"불량 신청 기한은 늦어도 {_until(rules.defect_deadline(delivered))}입니다.")
        if withdrawal >= rules.TODAY:
            parts.append(f"단순 변심 반품 시 환불액은 {refund:,}원입니다.")
    elif "delivered_on" in day:
        parts.append(f"{day['delivered_on']}에 받으셨고, 상품 회수를 기다리고 있습니다.")
    elif "due_on" in day:
        parts.append(f"{day['shipped_on']}에 출고되었고" if "shipped_on" in day else "아직 출고 전이며")
        parts.append(f"도착 예정일은 {_until(day['due_on'])}입니다.")
    return Fact(order["order_id"], " ".join(parts))
