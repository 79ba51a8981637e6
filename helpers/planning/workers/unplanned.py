"""What the desk says where the plan missed the point, as an empty plan does. It makes no request."""

from ...shop import Row, cues
from ..steps import Context, Fact
from . import order, stock
from .own_orders import NOT_SAID, OwnOrders
from .query import notice


def answer_unplanned(ctx: Context) -> list[Fact]:
    if cues.is_small_talk(ctx.question):
        return [notice(ctx, "greeting", "welcome" if cues.has("thanks", ctx.question) else "ask_back")]
    named = [product for products in ctx.shop.products(ctx.question).values() for product in products]
    if ctx.in_shop and (facts := _about_orders(ctx)):
        return facts
    products = named or stock.spoken_of(ctx)
    if products and cues.has("price", ctx.question):
        return [fact for product in products for fact in stock.describe(product, "", "", "price", ctx)]
    return [notice(ctx, "unclear", "ask_about_product" if named else "not_understood")]


def whether_allowed(ctx: Context) -> list[Fact]:
    """ "Can I cancel the backpack?" is about their backpack, even if only the rule was looked up."""
    orders, actions = OwnOrders(ctx), cues.actions(ctx.question)
    if len(actions) != 1 or actions[0] not in ("cancel", "return", "exchange", "address"):
        return []
    meant = orders.chosen(NOT_SAID) if orders.named or orders.spoken_of(actions[0]) else []
    if len(meant) != 1 or not cues.has("may_i", ctx.question) or orders.is_faulty(meant[0]):
        return []
    return order.allowed(actions[0], meant[0], ctx)


def _about_orders(ctx: Context) -> list[Fact]:
    """An order number or "when?" gets the order's state, and "what did I pay?" its amount."""
    orders = OwnOrders(ctx)
    about = "details" if cues.has("price", ctx.question) else "delivery"
    meant: list[Row] = []
    if orders.numbers or cues.has("bought" if about == "details" else "arrival", ctx.question):
        meant = orders.chosen(NOT_SAID)
    if not orders.named and len(meant) > 1:
        return [orders.which_one(meant, about)]
    facts = [fact for row in meant for fact in order.describe(row, about, ctx)]
    return [*facts, orders.not_found(about)] if orders.unknown_numbers() else facts
