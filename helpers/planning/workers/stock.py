"""재고확인: the model picks a product with its colour and size, and code reads the stock and the price."""

import itertools
from datetime import date
from typing import Any

from ...shop import mentions
from ...shop.database import Row
from ..facts import Fact
from ..steps import Context
from .query import NOT_ASKED, NOT_LISTED, choose, list_of, one_of, query_class, with_word, worker
from .sentences import answer, notice

SYSTEM = """Pick the items whose stock or price a shop's customer asks for. The task is a guess: trust the inquiry.
about:
stock: whether it is sold, how many are left, or when it is restocked (재고, 입고, 품절)
price: only what it costs
exchange: the colour or size that they want in place of theirs
not_asked: only their own order (delivery, refund, cancelling, a defect), a rule of the shop, or chat
item: one of those listed, or not_listed if they ask for another kind of product.
Examples, with [P1] 모자 [P2] 잠옷:
모자 빨강 언제 다시 들어와요 {"items": [{"about": "stock", "item": "P1 빨강"}]}
시킨 모자 언제 와요 {"items": [{"about": "not_asked", "item": "not_listed"}]}
잠옷 L로 바꿀 수 있나요 {"items": [{"about": "exchange", "item": "P2 L"}]}
자전거도 파세요? {"items": [{"about": "stock", "item": "not_listed"}]}
모자 취소해 주시고 잠옷은 얼마죠 {"items": [{"about": "price", "item": "P2"}]}
잠옷 반품 되나요 배송비는요 {"items": [{"about": "not_asked", "item": "not_listed"}]}
how much is a cap rack {"items": [{"about": "price", "item": "not_listed"}]}
포인트 언제 없어져요 {"items": [{"about": "not_asked", "item": "not_listed"}]}"""


@worker
def worker_stock(task: Any, ctx: Context) -> list[Fact]:
    """Answer from the stock table and the price list."""
    labels, items = {}, {}
    for word, product in candidates(ctx):
        number, name = product["product_id"], product["name"]
        labels[number] = with_word(name, word)
        for colour, size in options(product, ctx):
            items[" ".join(filter(None, [number, colour, size]))] = product, colour, size
    about = one_of(["stock", "price", "exchange", NOT_ASKED])
    query = query_class(items=list_of(query_class(about=about, item=one_of([*items, NOT_LISTED]))))

    facts = []
    for ask in choose(query, SYSTEM, task, ctx, labels).items:
        if ask.about != NOT_ASKED and ask.item == NOT_LISTED:
            sold = [product["name"] for product in ctx.shop.catalogue()]
            facts.append(notice(ctx, "no-product", "no_product", products=sold))
        elif ask.about != NOT_ASKED:
            facts += describe(*items[ask.item], ask.about, ctx)
    return facts


def candidates(ctx: Context) -> list[tuple[str, Row]]:
    """The products that the inquiry names. "검정 270 있나요" names none, and means the order of an earlier step."""
    earlier = {getattr(fact, "id", "") for step in ctx.previous for fact in step.evidence}
    bought = [order["product_id"] for order in ctx.shop.orders(ctx.customer) if order["order_id"] in earlier]
    named = [
        (word, product)
        for word, products in ctx.shop.products(ctx.question).items()
        for product in [p for p in products if p["product_id"] in bought] or products
    ]
    return named or [("", product) for product in ctx.shop.catalogue() if [product["product_id"]] == bought]


def options(product: Row, ctx: Context) -> list[tuple[str, str]]:
    """The colours and sizes that the inquiry names, sold or not. "" stands for any."""
    sold = [row["size"] for row in ctx.shop.stock(product["product_id"])]
    colours, sizes = mentions.colours(ctx.question), mentions.sizes(ctx.question, sold)
    if len(ctx.shop.products(ctx.question)) > 1:  # a colour or a size may be the other product's
        colours, sizes = [*colours, ""], [*sizes, ""]
    return list(itertools.product(colours or [""], sizes or [""]))


def describe(product: Row, colour: str, size: str, about: str, ctx: Context) -> list[Fact]:
    def say(key: str, **values: Any) -> Fact:
        return answer(ctx, product["product_id"], key, product=product["name"], **values)

    every = [row | {"option": (row["color"], row["size"])} for row in ctx.shop.stock(product["product_id"])]
    rows = [row for row in every if colour in ("", row["color"]) and size in ("", row["size"])]
    left = [{"option": row["option"], "count": row["quantity"]} for row in rows if row["quantity"]]
    facts = [] if rows else [say("not_sold", option=(colour, size))]
    if left:
        facts.append(say("in_stock", **left[0]) if len(left) == 1 else say("several_in_stock", counts=left))
    for row in rows:
        if not row["quantity"]:
            day = row["restock_on"] and date.fromisoformat(row["restock_on"])
            facts.append(say("restock" if day else "no_restock", option=row["option"], day=day))
    if not left and (others := [row["option"] for row in every if row["quantity"]]):
        facts.append(say("other_options", options=others))
    price = say("price", price=product["price"])
    if about == "price":
        return [price, *facts] if colour or size else [price]
    return facts if about == "exchange" else [*facts, price]
