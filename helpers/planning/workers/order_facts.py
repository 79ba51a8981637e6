"""The orders that an inquiry is about, with every verdict, deadline and amount already worked out."""

from dataclasses import replace
from datetime import date
from typing import Any

from ...shop import mentions, rules
from ...shop.database import Row
from ..steps import Context, Fact
from .sentences import Words, in_their_language, named_products

Said = tuple[list[str], list[str]]  # the verdicts, and the details


@in_their_language
def order_facts(task: Any, ctx: Context, words: Words) -> list[Fact]:
    # Whatever the inquiry or the instruction says, only this customer's rows are ever read.
    orders, asked = ctx.shop.orders(ctx.customer), mentions.subjects(ctx.question)
    products, facts = named_products(task, ctx), []
    for number in mentions.order_numbers(ctx.question):
        # Somebody else's order and no order at all read the same, so the reply gives nothing away.
        found = [_describe(order, asked, words) for order in orders if order["order_id"] == number]
        facts += found or [Fact(f"no-{number}", "", verdict=words("no_such_order", name=number))]
    for word, rows in products.items():
        named = [order for order in orders if order["product_id"] in {p["product_id"] for p in rows}]
        name = words.name(rows[0]["name"]) if len(rows) == 1 else word
        missing = Fact(f"no-{rows[0]['product_id']}", "", verdict=words("no_such_order", name=name))
        facts += [_describe(order, asked, words) for order in _around_then(named, ctx.question)] or [missing]
    if not orders:
        facts = [Fact("no-orders", "", verdict=words("no_orders"))]
    facts = facts or [_describe(order, asked, words) for order in _around_then(orders, ctx.question)]
    only_stock = "stock" in asked and not asked & {"exchange", "return", "cancel", "address", "defect"}
    unasked = "own order" not in asked and (only_stock or not products)
    return list({fact.id: replace(fact, aside=unasked) for fact in facts}.values())


def _around_then(orders: list[Row], text: str) -> list[Row]:
    """Those placed or delivered when the text says. Memory is rough, so if none was, all of them."""
    spans = mentions.periods(text)

    def fits(order: Row) -> bool:
        days = [day for day in (order["ordered_on"], order["delivered_on"] or order["due_on"]) if day]
        return any(first <= date.fromisoformat(day) <= last for day in days for first, last in spans)

    return [order for order in orders if fits(order)] or orders


def _describe(order: Row, asked: set[str], words: Words) -> Fact:
    order = {k: date.fromisoformat(v) if v and k.endswith("_on") else v for k, v in order.items()}
    order["item"] = words("item", product=words.name(order["product"]), order=order["order_id"])
    stage = _coming if order["status"] in ("결제완료", "상품준비중", "배송중") else _going_back
    verdicts, details = (_delivered if order["status"] == "배송완료" else stage)(order, asked, words)
    record = {
        "contents": words(
            "contents", option=words.name(order["color"], order["size"]), quantity=order["quantity"]
        ),
        "ordered": words("ordered_on", day=order["ordered_on"]),
        "amount": words("paid", amount=order["amount"]),
    }
    if not asked & {"exchange", "return"}:  # there, "how much" and "which size" mean something else
        details += [sentence for subject, sentence in record.items() if subject in asked]
    known = [*record.values(), *(words(k, day=order[k]) for k in ("shipped_on", "delivered_on") if order[k])]
    known += [words("came_back", day=order["returned_on"])] if order["returned_on"] else []
    if order["status"] == "배송완료":
        left = (rules.withdrawal_deadline(order["delivered_on"]) - rules.TODAY).days
        known += _delivered(order, {"exchange", "return"}, words)[1]
        known += [words("days_left" if left >= 0 else "days_past", days=abs(left))]
        known += [words("window_rule", days=rules.WITHDRAWAL_DAYS)]
    return Fact(order["order_id"], " ".join(details), verdict=" ".join(verdicts), background=" ".join(known))


def _coming(order: Row, asked: set[str], words: Words) -> Said:
    shipped = bool(order["shipped_on"])
    verdicts = [words("on_its_way" if shipped else "not_shipped", item=order["item"])]
    verdicts += [
        words(f"{'cannot' if shipped else 'can'}_{what}") for what in ("cancel", "address") if what in asked
    ]
    details = [words("overdue" if order["due_on"] < rules.TODAY else "due", day=order["due_on"])]
    if asked & {"exchange", "return"}:
        details.append(words("window_later", days=rules.WITHDRAWAL_DAYS))
    return verdicts, details


def _delivered(order: Row, asked: set[str], words: Words) -> Said:
    item, delivered = order["item"], order["delivered_on"]
    if "defect" in asked:
        deadline = rules.defect_deadline(delivered)
        if deadline < rules.TODAY:
            return [words("cannot_defect", item=item)], [words("defect_closed", day=deadline)]
        return [words("can_defect", item=item)], [
            words("defect_window", days=rules.DEFECT_DISCOVERY_DAYS, day=deadline)
        ]

    deadline = rules.withdrawal_deadline(delivered)
    in_time, wishes = deadline >= rules.TODAY, [what for what in ("exchange", "return") if what in asked]
    too_late = [words(f"cannot_{what}") for what in ("cancel", "address") if what in asked]
    if not wishes:
        return [words("delivered", item=item), *too_late], [words("delivered_on", day=delivered)]
    details = [words("window_open" if in_time else "window_closed", delivered=delivered, day=deadline)]
    if in_time and "exchange" in wishes:
        details.append(words("exchange_fee", amount=rules.EXCHANGE_SHIPPING))
    if in_time and "return" in wishes:
        details.append(
            words("return_amount", fee=rules.RETURN_SHIPPING, amount=order["amount"] - rules.RETURN_SHIPPING)
        )
    return [
        *(words(f"{'can' if in_time else 'cannot'}_{what}", item=item) for what in wishes),
        *too_late,
    ], details


def _going_back(order: Row, asked: set[str], words: Words) -> Said:
    states = {
        "반품접수": "return_filed",
        "교환접수": "exchange_filed",
        "환불대기": "refund_pending",
        "취소완료": "cancelled",
    }
    details = []
    if order["refunded_on"]:
        details.append(words("refunded_on", day=order["refunded_on"]))
    elif order["returned_on"]:
        deadline = rules.refund_deadline(order["returned_on"])
        details.append(words("refund_due" if deadline >= rules.TODAY else "refund_late", day=deadline))
    if "amount" in asked and order["status"] in ("반품접수", "환불대기", "환불완료"):
        details.append(
            words("refund_amount", amount=order["amount"] - rules.RETURN_SHIPPING, whole=order["amount"])
        )
    elif "amount" in asked and order["status"] == "취소완료":
        details.append(words("paid", amount=order["amount"]))
    return [words(states.get(order["status"], "refunded"), item=order["item"])], details
