"""Which of the customer's orders an inquiry may mean."""

from dataclasses import replace
from datetime import date
from typing import Any

from ...shop import TODAY, Row, cues, mentions
from ..state import OpenQuestion
from ..steps import Context, Fact
from .query import NOT_LISTED, notice, one_of, with_word

NOT_SAID = "not_said"  # the customer means an order, and does not say which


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

    def chosen(self, choice: str, about: str = "") -> list[Row]:
        """The orders that a value of the enum stands for. In a conversation, "it" is what was last spoken of."""
        if self.spoken_of(about) and (choice != NOT_LISTED or cues.has("this_one", self.ctx.question)):
            return [order for order in self.all if order["order_id"] in self.ctx.topic.orders]
        return [order for order in self.offered if choice in (order["order_id"], NOT_SAID)]

    def spoken_of(self, about: str) -> bool:
        """Whether the inquiry goes on about the orders of the last turn."""
        earlier = self.ctx.topic.orders
        if self.named or not earlier or cues.has("another_order", self.ctx.question):
            return False
        delivered = [order for order in self.all if order["order_id"] in earlier and order["delivered_on"]]
        return bool(delivered) or about not in ("defect", "faulty")

    def words_about(self, number: str) -> str:
        """The part of the inquiry that is about this order: from where it is named to where another is."""
        names = {
            o["order_id"]: {o["order_id"].lower(), self.words.get(o["product_id"])} for o in self.offered
        }
        parts, current = [], list[str]()
        for clause in cues.clauses(self.ctx.question):
            current = [n for n in names if any(word and word in clause for word in names[n])] or current
            if number in current or not current:
                parts.append(clause)
        return " ".join(parts) or self.ctx.question

    def is_faulty(self, order: Row) -> bool:
        """Whether the customer says so. The terms for a change of mind are then beside the point."""
        return order["status"] == "배송완료" and cues.reports_a_fault(self.words_about(order["order_id"]))

    def not_found(self, about: str) -> Fact:
        # Somebody else's order reads the same as no order at all, so the reply reveals nothing about it.
        if not self.all:
            return notice(self.ctx, "no-orders", "no_orders")
        if unknown := self.unknown_numbers():
            return self._ask(f"no-{unknown[0]}", about, self.all, "no_number", "your_orders", numbers=unknown)
        return self._ask("no-order", about, self.all, "no_order", "your_orders")

    def unknown_numbers(self) -> list[str]:
        return [number for number in self.numbers if number not in self.labels]

    def which_one(self, orders: list[Row], about: str) -> Fact:
        return self._ask("which-order", about, orders, "which_order")

    def _ask(self, name: str, about: str, orders: list[Row], *keys: str, **values: Any) -> Fact:
        question = OpenQuestion(about, tuple(order["order_id"] for order in orders))
        return replace(notice(self.ctx, name, *keys, orders=orders, **values), question=question)
