"""The sentences that make an offer. Each carries its Offer, so that none is open unless it was said."""

from collections.abc import Sequence
from dataclasses import replace

from ...base.messages import say
from ...shop import Row, english
from ..state import Offer
from ..steps import Context, Fact
from .query import answer, notice

STAFF = "staff"  # the id of a fact about talking to the staff, which has no order


def could_file(action: str, order: Row, ctx: Context, key: str, about: str) -> Fact:
    """ "We can file it if you like", after the answer to a question."""
    offer = Offer(ctx.customer, action, order["order_id"], order["product"], ctx.question)
    return replace(answer(ctx, offer.order, key, about=about), offer=offer)


def offer_to(action: str, order: Row, ctx: Context) -> Fact:
    offer = Offer(ctx.customer, action, order["order_id"], order["product"], ctx.question, drafted=True)
    return replace(shall_we_file([offer], ctx), id=offer.order, about=f"draft {action}", offer=offer)


def offer_staff(ctx: Context) -> Fact:
    offer = Offer(ctx.customer, "human", inquiry=ctx.question, drafted=True)
    return replace(shall_we_file([offer], ctx), id=STAFF, about="draft human", offer=offer)


def offer_withdrawal(ctx: Context) -> list[Fact]:
    """To cancel a return is not to cancel an order, so the rules for either are beside the point."""
    rules = [f"{page}-{n}" for page in ("cancellation", "returns", "exchanges") for n in (1, 2, 3)]
    return [answer(ctx, STAFF, "withdrawal", replaces=rules), offer_staff(ctx)]


def name_of(offer: Offer, language: str) -> str:
    """What would be filed, as the customer is told it."""
    product = english(offer.product) if language == "en" else offer.product
    item = say("facts.item", in_language=language, product=product, order=offer.order)
    return say(f"facts.request_{offer.action}", in_language=language, item=item)


def exclude_each_other(offers: Sequence[Offer]) -> bool:
    """One order cannot be both returned and exchanged."""
    return len({offer.order for offer in offers}) < len(offers)


def shall_we_file(offers: Sequence[Offer], ctx: Context) -> Fact:
    if len(offers) == 1:
        return notice(ctx, "offer", "shall_file", request=lambda language: name_of(offers[0], language))

    def numbered(language: str) -> str:
        return ", ".join(f"{n}) {name_of(offer, language)}" for n, offer in enumerate(offers, 1))

    key = "shall_file_which" if exclude_each_other(offers) else "shall_file_all"
    return notice(ctx, "offer", key, requests=numbered)
