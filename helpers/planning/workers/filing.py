"""What follows a yes. This is the desk's only code that files a ticket, and no worker calls it."""

from collections.abc import Sequence

from ...engines.shared.scope import raise_if_stopped
from ...shop import cues
from ..state import Offer
from ..steps import Context, Fact
from .offers import STAFF, name_of
from .order import APPLIED, can, figures, stage
from .own_orders import OwnOrders
from .query import answer, notice
from .ticket import status


def file_offers(offers: Sequence[Offer], ctx: Context) -> list[Fact]:
    """File each that can still be done and is not on file yet, and say what happened."""
    raise_if_stopped()
    return [fact for offer in offers for fact in _file(offer, ctx)]


def _file(offer: Offer, ctx: Context) -> list[Fact]:
    keys, values = [f"filed_{offer.action}"], {}
    if offer.order:
        # The order is read again: it may have shipped while the customer was thinking.
        order = next((o for o in ctx.shop.orders(ctx.customer) if o["order_id"] == offer.order), None)
        if order is None:
            return [notice(ctx, "no-order", "no_order")]
        if not can(offer.action, order):
            return [fact for fact in status(offer.action, order, ctx) if not fact.offer]
        values = figures(order)
        if offer.action in APPLIED:
            keys.append(f"next_{offer.action}")
        elif offer.action == "lost" and stage(order) == "delivered":
            keys = ["filed_not_received"]
    ticket, is_new = ctx.shop.file_request(ctx.customer, offer.inquiry, offer.note)
    if not is_new:
        return [ticket_state(offer, ticket, ctx)]
    return [answer(ctx, offer.order or STAFF, *keys, **values), notice(ctx, ticket, "receipt", ticket=ticket)]


def on_file(ctx: Context) -> dict[Offer, str]:
    """The customer's requests that have a ticket, with its id."""
    products = {order["order_id"]: order["product"] for order in ctx.shop.orders(ctx.customer)}
    return {
        Offer(ctx.customer, action, order, products.get(order, "")): ticket
        for (action, order), ticket in ctx.shop.requests(ctx.customer).items()
    }


def asked_after(ctx: Context) -> dict[Offer, str]:
    """Those of them whose state the inquiry asks for, as in 접수 번호가 뭐였죠."""
    if not cues.has("ticket", ctx.question) or cues.has("withdrawal", ctx.question):
        return {}
    orders, actions = OwnOrders(ctx), cues.actions(ctx.question)
    return {
        request: ticket
        for request, ticket in on_file(ctx).items()
        if (request.order in orders.labels or not orders.named) and (request.action in actions or not actions)
    }


def ticket_state(request: Offer, ticket: str, ctx: Context) -> Fact:
    """The shop has no staff to close a ticket, so each is still waiting for them."""
    row = request.order or STAFF
    return answer(ctx, row, "on_file", ticket=ticket, request=lambda language: name_of(request, language))
