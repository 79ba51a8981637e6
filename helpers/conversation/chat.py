"""`Conversation`: the desk, with a memory of its last reply."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import Any

from ..engines import LLM
from ..engines.shared.scope import raise_if_stopped
from ..planning.answer import answer_inquiry
from ..planning.planner import Schema
from ..planning.reply import word_facts
from ..planning.run import Reply, Run
from ..planning.schema import Plan
from ..planning.state import Offer, OpenQuestion, Topic
from ..planning.steps import Context, Message
from ..planning.workers import WORKERS, Worker, uses_shop
from ..planning.workers.filing import asked_after
from ..planning.workers.offers import shall_we_file
from ..planning.workers.query import notice
from ..shop import Shop, cues, mentions
from .consent import Answer, is_yes_or_no, read_answer
from .follow_up import answer_which, spelt_out


class Conversation:
    """One customer's messages, in order. It takes `schema`, `workers` and `reply` as `answer_inquiry` does.

    It remembers the offers, the open question and what was last spoken of. No model is shown earlier turns.
    """

    def __init__(
        self,
        llm: LLM | None = None,
        *,
        customer: str = "C001",
        schema: Schema = Plan,
        workers: Mapping[Any, Worker] = WORKERS,
        reply: Reply | None = None,
        shop: Shop | None = None,
    ) -> None:
        self._llm, self._customer, self._shop = llm, customer, shop or Shop()
        self.schema, self._workers, self._reply = schema, workers, reply
        if uses_shop(workers):
            self._shop.customer(customer)
        self._last: Run | None = None
        self._topic = Topic()

    @property
    def customer(self) -> str:
        """It cannot be changed, since all that is remembered is theirs."""
        return self._customer

    @property
    def offers(self) -> list[Offer]:
        """What a yes would file now."""
        last = self._last
        return list(last.offers) if last and not (last.confirmed or last.lapsed) else []

    def send(self, text: str, *, on_progress: Callable[[Run], None] | None = None) -> Run:
        """Answer the customer's next message. A plain yes files what was offered, and anything else files nothing."""
        ctx = Context(text, self._customer, llm=self._llm, shop=self._shop)
        ctx.topic = self._topic
        answer = read_answer(ctx.question, self.offers, self._shop) if self.offers else Answer("other")
        if answer.kind in ("yes", "no"):
            run = self.confirm(*answer.offers) if answer.kind == "yes" else self.decline()
            run.question = ctx.question
            return run

        question = self._last.wording.question if self._last else None
        self._let_offers_lapse()  # now, in case this turn ends in an error
        if answer.kind == "doubtful":
            self._keep_language(ctx)
            run = Run.saying([notice(ctx, "doubtful", "not_filed_yet")], ctx, answer.offers)
        else:
            run = self._answer_by_code(ctx, question) or self._plan_and_answer(ctx, question, on_progress)
            if answer.offers and not run.offers:  # "yes, but what does it cost?" is answered, and asked again
                _ask(run, [replace(offer, drafted=True) for offer in answer.offers], ctx)
        return self._remember(run)

    def confirm(self, *offers: Offer) -> Run:
        """The Yes button: file these offers, or all that are open."""
        run = self._last if self._last and self.offers else Run.saying([], self._context())
        return self._remember(run.confirm(*offers))

    def decline(self) -> Run:
        """The No button."""
        ctx, key = self._context(), "not_filed" if self.offers else "nothing_waiting"
        return self._remember(Run.saying([notice(ctx, "declined", key)], ctx))

    def _context(self) -> Context:
        if self._last and self._last.ctx:
            return self._last.ctx
        return Context("…", self._customer, llm=self._llm, shop=self._shop)

    def _keep_language(self, ctx: Context) -> None:
        """ "ok" and "H1009" are no change of language."""
        if self._last:
            ctx.language = self._context().language

    def _let_offers_lapse(self) -> None:
        if self._last:
            self._last.lapsed = True  # so that its own confirm() files nothing either

    def _answer_by_code(self, ctx: Context, question: OpenQuestion | None) -> Run | None:
        """The turns that need no plan."""
        if not ctx.in_shop:
            return None
        if is_yes_or_no(ctx.question, self._shop) and not cues.is_small_talk(ctx.question):
            self._keep_language(ctx)
            return Run.saying([notice(ctx, "no-offer", "nothing_waiting")], ctx)
        if not self._last:
            return None
        language = ctx.language
        self._keep_language(ctx)
        facts = answer_which(question, ctx) if question else []
        if not facts:
            ctx.language = language
        asks_after_ticket = len(cues.clauses(ctx.question)) == 1 and asked_after(ctx)
        if facts or asks_after_ticket or cues.is_small_talk(ctx.question):
            wording = word_facts(facts, ctx)
            return Run(ctx.question, answer=wording.text, offers=[*wording.offers], ctx=ctx, wording=wording)
        return None

    def _plan_and_answer(
        self, ctx: Context, question: OpenQuestion | None, on_progress: Callable[[Run], None] | None
    ) -> Run:
        if ctx.in_shop and (whole := spelt_out(ctx, question)) != ctx.question:
            ctx.question = whole
            self._keep_language(ctx)
        run = answer_inquiry(
            ctx, schema=self.schema, workers=self._workers, reply=self._reply, on_progress=on_progress
        )
        if run.offers and run.answer != run.wording.text:
            _ask(run, run.offers, ctx)  # a `reply` of your own may have left out what a yes would mean
        return run

    def _remember(self, run: Run) -> Run:
        raise_if_stopped()  # a reply that was stopped is never shown, so its offers must not be open
        self._let_offers_lapse()
        self._last = run
        self._topic = _topic_of(run, self._topic, self._shop, self._customer)
        return run


def _ask(run: Run, offers: list[Offer], ctx: Context) -> None:
    question = shall_we_file(offers, ctx)
    text = f"{run.answer}\n{question.words}"
    run.answer, run.offers = Message(text) if isinstance(run.answer, Message) else text, offers
    run.wording = replace(run.wording, facts=[*run.wording.facts, question])


def _topic_of(run: Run, earlier: Topic, shop: Shop, customer: str) -> Topic:
    """The orders and products that the reply spoke of. If it spoke of none, the earlier ones still stand."""
    if not (run.ctx and run.ctx.in_shop):
        return earlier
    rows = {fact.id for fact in run.wording.facts} | {offer.order for offer in run.offers}
    orders = [order for order in shop.orders(customer) if order["order_id"] in rows]
    numbers = [order["order_id"] for order in orders] or mentions.order_numbers(run.question)
    products = [product["product_id"] for product in shop.catalogue() if product["product_id"] in rows]
    products = products or [order["product_id"] for order in orders]
    if not products:
        products = [row["product_id"] for found in shop.products(run.question).values() for row in found]
    if not numbers and products and set(products) == set(earlier.products):
        numbers = list(earlier.orders)
    inquiry = run.question if run.plan is not None else earlier.inquiry
    if numbers or products:
        return Topic(inquiry, tuple(numbers), tuple(products))
    return Topic(inquiry) if run.wording.question else replace(earlier, inquiry=inquiry)
