"""Lesson 05's help desk: a chat in front of `Conversation`."""

import threading
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

import ipywidgets as widgets

from ..base.cards import Block, Card, Folded, Table, Text
from ..base.errors import Stopped
from ..base.messages import language, say
from ..conversation.chat import Conversation
from ..engines import LLM
from ..engines.shared.scope import raise_if_stopped
from ..lab.variants.tuned import TUNED_PLANNER
from ..planning.planner import Schema
from ..planning.run import Reply, Run
from ..planning.schema import Plan
from ..planning.state import Offer
from ..planning.workers import WORKERS, Worker, uses_shop
from ..planning.workers.offers import exclude_each_other, name_of
from ..shop import Shop
from .panel import Panel, error_card
from .turns import STYLE, customer_says, desk_says, work_so_far

# For customer C001. The demo engine has recorded replies to these, under either Planner.
SUGGESTED = (
    "제가 산 운동화 언제까지 교환돼요? 검정 270 재고는 있나요?",
    "백팩 주문 취소해 주세요",
    "텀블러 뚜껑이 깨져서 왔어요",
    "Do you have the sneakers in black 270?",
    "H1001 어디쯤이에요",
    "감사합니다",
)
_PLANNERS: dict[str, Schema] = {"chapter": Plan, "tuned": TUNED_PLANNER}


def _row(*children: widgets.Widget) -> widgets.HBox:
    return widgets.HBox(children, layout={"flex_flow": "row wrap"})  # it wraps on a phone


def _button(label: str, on_click: Callable[[], None], style: str = "") -> widgets.Button:
    button = widgets.Button(description=label, button_style=style, layout={"width": "auto"})
    button.on_click(lambda _: on_click())
    return button


class Desk(Panel):
    def __init__(self, llm: LLM | None, question: str, customer: str | None, options: dict[str, Any]) -> None:
        super().__init__(llm)
        self._options, self._shop = options, Shop()
        self._lock = threading.Lock()  # so that a late reply cannot be drawn over Stop
        self._turns: list[str] = []  # the finished part of the chat, as HTML
        self.run: Run | None = None

        self.customer = self._customer_field(customer)
        self.planner = widgets.Dropdown(
            options=[(say(f"desk.{name}_planner"), name) for name in _PLANNERS],
            value="tuned" if options["schema"] is TUNED_PLANNER else "chapter",
            description="Planner",
        )
        self._can_switch = self._in_shop and any(options["schema"] is one for one in _PLANNERS.values())
        self.orders, self.result, self.source = widgets.HTML(), widgets.HTML(), widgets.HTML()
        self.examples = widgets.Dropdown(
            options=[("–", None), *((text, text) for text in SUGGESTED)],
            description=say("desk.examples"),
            layout={"width": "auto"},
        )
        self.inquiry = widgets.Textarea(
            question, placeholder=say("desk.placeholder"), rows=2, layout={"width": "auto"}
        )
        self.answers = _row()
        self.yes = _button(say("desk.yes"), self._say_yes, "success")
        self.no = _button(say("desk.no"), self._say_no)
        self.send = _button(say("desk.send"), self._send_message, "primary")
        self.stop = _button(say("desk.stop"), self._stop)
        self.restart = _button(say("desk.restart"), self._start_over)
        self.children = [
            widgets.HTML(STYLE),
            _row(self.customer, self.planner) if self._can_switch else self.customer,
            *([self.orders] if self._in_shop else []),
            self.result,
            self.status,
            self.answers,
            self.inquiry,
            _row(self.send, self.stop, self.restart),
            *([self.examples] if self._in_shop else []),
            self.source,
        ]
        self.add_class("haru-desk")
        self.customer.observe(lambda _: self._start_over(), "value")
        self.examples.observe(self._suggest, "value")
        self.stop.disabled = True
        self._start_over()

    def _customer_field(self, customer: str | None) -> widgets.Widget:
        people = {f"{row['customer_id']} {row['name']}": row["customer_id"] for row in self._shop.customers()}
        shops_workers = uses_shop(self._options["workers"])
        customer = customer or ("" if self._options["reply"] and not shops_workers else "C001")
        self._in_shop = shops_workers or customer in people.values()
        if not self._in_shop:
            return widgets.Text(customer, description="ID")
        self._shop.customer(customer)
        return widgets.Dropdown(options=people, value=customer, description=say("desk.customer"))

    def _orders_table(self) -> Block:
        columns = ["order_id", "product", "color", "size", "status", "ordered_on"]
        rows = [[order[name] for name in columns] for order in self._shop.orders(self.customer.value)]
        return Table(columns, rows) if rows else Text(say("desk.no_orders"))

    def _suggest(self, change: Any) -> None:
        if change.new:
            self.customer.value, self.inquiry.value = "C001", change.new
            self.examples.index = 0  # so that it can be chosen again

    def _start_over(self) -> None:
        """A new conversation. Nothing of the last one, which may be another customer's, stays."""
        self._stop()
        self.chat = Conversation(self._given, customer=self.customer.value, **self._options)
        self.run, self._turns = None, []
        if self._in_shop:
            title = say("desk.orders", today=self._shop.today)
            self.orders.value = Card("", [Folded(title, [self._orders_table()])]).html()
        self._draw()

    def _send_message(self) -> None:
        text, chat = self.inquiry.value, self.chat
        if self._can_switch:
            chat.schema = _PLANNERS[self.planner.value]
        self._take_turn(text, lambda: chat.send(text, on_progress=self._show_progress), typed=True)

    def _say_yes(self, *offers: Offer) -> None:
        if self.chat.offers and all(offer in self.chat.offers for offer in offers):  # not a second click
            words = name_of(offers[0], language()) if offers else say("desk.yes")
            self._take_turn(words, lambda: self.chat.confirm(*offers))

    def _say_no(self) -> None:
        if self.chat.offers:
            self._take_turn(say("desk.no"), self.chat.decline)

    def _take_turn(self, words: str, answer: Callable[[], Run], typed: bool = False) -> None:
        if self.send.disabled:
            return
        self.wait()
        self.run, self.send.disabled, self.stop.disabled = None, True, False
        if words.strip():
            self._turns.append(customer_says(words))
        self._draw(Text(say("desk.planning"), "muted").html())

        def work() -> None:
            run = answer()
            with self._lock:
                raise_if_stopped()
                self.run = run
                if typed and self.inquiry.value == words:  # after an error it stays, to be sent again
                    self.inquiry.value = ""

        self.start(work, self._finish)

    def _show_progress(self, run: Run) -> None:
        with self._lock:
            raise_if_stopped()
            self.run = run
            self._draw(work_so_far(run), Text(say("desk.working"), "muted").html())

    def _stop(self) -> None:
        with self._lock:
            if not self.stop.disabled:
                self.abandon()
                self.chat.decline()  # an offer that was never shown must not wait for a yes
                self._finish(Stopped(say("engine.stopped")))

    def _finish(self, error: Exception | None) -> None:
        if self.run:
            self._turns.append(desk_says(self.run) if self.run.answer else work_so_far(self.run))
        if error:
            self._turns.append(error_card(error).html())
        self.send.disabled, self.stop.disabled = False, True
        self._draw()

    def _draw(self, *unfinished: str) -> None:
        self.result.value = "".join([*self._turns, *unfinished])
        self.answers.children = [] if unfinished else self._answer_buttons()
        self.source.value = Text(self.llm.source, "muted").html()

    def _answer_buttons(self) -> list[widgets.Button]:
        offers = self.chat.offers
        if len(offers) < 2:
            if offers:
                self.yes.description = say("desk.yes_to", request=name_of(offers[0], language()))
            return [self.yes, self.no] if offers else []
        self.yes.description = say("desk.yes_to_all")
        each = [
            _button(say("desk.only", request=name_of(offer, language())), partial(self._say_yes, offer))
            for offer in offers
        ]
        return [*each, self.no] if exclude_each_other(offers) else [self.yes, *each, self.no]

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
    """Choose a customer, and chat with the desk as them. The plain class behind it is `Conversation`.

    With workers and a `reply` of your own it takes any id, and shows nothing of the shop.
    """
    return Desk(llm, question, customer, {"schema": schema, "workers": workers, "reply": reply})
