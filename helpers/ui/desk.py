"""Lesson 05's help desk."""

import threading
from collections.abc import Mapping
from typing import Any

import ipywidgets as widgets

from ..base.cards import Block, Card, Folded, Table, Text
from ..base.errors import Stopped
from ..base.messages import say
from ..engines import LLM
from ..engines.shared.scope import raise_if_stopped
from ..planning.answer import answer_inquiry
from ..planning.executor import Reply
from ..planning.planner import Schema
from ..planning.schema import Plan
from ..planning.steps import Run
from ..planning.views import plan_card
from ..planning.workers import WORKERS, Worker, uses_shop
from ..shop import Shop
from .panel import Panel, error_card

# For customer C001. The demo engine has recorded replies to these.
SUGGESTED = (
    "제가 산 운동화 언제까지 교환돼요? 검정 270 재고는 있나요?",
    "백팩 주문 취소해 주세요",
    "텀블러 뚜껑이 깨져서 왔어요",
    "Do you have the sneakers in black 270?",
    "H1001 어디쯤이에요",
    "감사합니다",
)


class Desk(Panel):
    def __init__(self, llm: LLM | None, question: str, customer: str | None, options: dict[str, Any]) -> None:
        super().__init__(llm)
        self._options, self._shop = options, Shop()
        self.run: Run | None = None
        self._lock = threading.Lock()  # so that a late reply cannot be drawn over Stop
        people = {f"{row['customer_id']} {row['name']}": row["customer_id"] for row in self._shop.customers()}
        customer = customer or ("" if options["reply"] and not uses_shop(options["workers"]) else "C001")
        self._in_shop = uses_shop(options["workers"]) or customer in people.values()
        if self._in_shop:
            self._shop.customer(customer)
            self.customer = widgets.Dropdown(options=people, value=customer, description=say("desk.customer"))
        else:
            self.customer = widgets.Text(customer, description="ID")
        self.orders = widgets.HTML()
        self.inquiry = widgets.Textarea(
            question, description=say("desk.inquiry"), rows=2, layout=widgets.Layout(width="auto")
        )
        self.send = widgets.Button(description=say("desk.send"), button_style="primary")
        self.stop = widgets.Button(description=say("desk.stop"), disabled=True)
        self.result = widgets.HTML()
        buttons = widgets.HBox([self.send, self.stop], layout=widgets.Layout(margin="4px 0 4px 88px"))
        self.source = widgets.HTML(Text(self.llm.source, "muted").html())
        self.examples = widgets.Dropdown(
            options=[("–", None), *((text, text) for text in SUGGESTED)],
            description=say("desk.examples"),
            layout={"width": "auto"},
        )
        self.children = [
            self.customer,
            *([self.orders, self.examples] if self._in_shop else []),
            self.inquiry,
            buttons,
            self.source,
            self.status,
            self.result,
        ]

        self.customer.observe(self._show_orders, "value")
        self.send.on_click(self._answer)
        self.stop.on_click(self._stop)
        self.examples.observe(self._suggest, "value")
        self._show_orders()

    def _orders_table(self) -> Block:
        columns = ["order_id", "product", "color", "size", "status", "ordered_on"]
        rows = [[order[name] for name in columns] for order in self._shop.orders(self.customer.value)]
        return Table(columns, rows) if rows else Text(say("desk.no_orders"))

    def _suggest(self, change: Any) -> None:
        if change.new:
            self.customer.value, self.inquiry.value = "C001", change.new

    def _show_orders(self, _: object = None) -> None:
        self._stop(None)  # the reply on screen, or still running, is for another customer
        self.run, self.result.value = None, ""
        if self._in_shop:
            title = say("desk.orders", today=self._shop.today)
            self.orders.value = Card("", [Folded(title, [self._orders_table()])]).html()

    def _answer(self, _: object) -> None:
        if self.send.disabled:
            return
        self.wait()
        question, customer = self.inquiry.value, self.customer.value
        self.run, self.send.disabled, self.stop.disabled = None, True, False
        self._draw(Text(say("desk.planning"), "muted"))

        llm = self.llm
        self.source.value = Text(llm.source, "muted").html()

        def progress(run: Run) -> None:
            with self._lock:
                raise_if_stopped()
                self.run = run
                self._draw(Text(say("desk.working"), "muted"))

        def work() -> None:
            progress(answer_inquiry(question, llm, customer=customer, on_progress=progress, **self._options))

        self.start(work, self._finish)

    def _stop(self, _: object) -> None:
        with self._lock:
            if not self.stop.disabled:
                self.abandon()
                self._finish(Stopped(say("engine.stopped")))

    def _finish(self, error: Exception | None) -> None:
        self._draw(*([error_card(error)] if error else []))
        self.send.disabled, self.stop.disabled = False, True

    def _draw(self, *after: Block) -> None:
        cards: list[Block] = []
        if self.run:
            cards.append(
                plan_card(self.run.plan, source=self.run.plan_cost.source if self.run.plan_cost else None)
            )
            cards += [self.run.card()] if self.run.steps or self.run.answer else []
        self.result.value = "".join(block.html() for block in (*cards, *after))

    def static(self) -> Card:
        what = [Text(f"{say('desk.inquiry')}: {self.inquiry.value}"), Text(say("desk.static"), "muted")]
        if not self._in_shop:
            return Card("", [Text(f"ID: {self.customer.value}"), *what])
        who = Text(f"{say('desk.customer')}: {self.customer.label}")
        return Card(say("desk.title"), [who, self._orders_table(), *what])


def desk(
    llm: LLM | None = None,
    *,
    question: str = "",
    schema: Schema = Plan,
    workers: Mapping[Any, Worker] = WORKERS,
    customer: str | None = None,
    reply: Reply | None = None,
) -> Desk:
    """Choose a customer, type an inquiry, press the button. The plain function behind it is `answer_inquiry`.

    With workers and a `reply` of your own it takes any id, and shows nothing of the shop.
    """
    return Desk(llm, question, customer, {"schema": schema, "workers": workers, "reply": reply})
