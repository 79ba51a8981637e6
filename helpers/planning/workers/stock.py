"""재고확인: the model picks a product with its colour and size, and code reads the stock and the price."""

import itertools
from datetime import date
from typing import Any

from ...shop import Row, cues, mentions
from ..steps import Context, Fact
from .query import (
    NOT_ASKED,
    NOT_LISTED,
    answer,
    choose,
    examples,
    list_of,
    notice,
    one_of,
    query_class,
    with_word,
    worker,
)

# A model picks a name more readily than "not asked".
OTHER_SUBJECTS = ("own_order", "general_rule", NOT_ASKED)
SYSTEM = """Pick what a shop's customer asks, and about which item. The task is often wrong: go by the inquiry.
about:
stock: whether it is sold, how many are left, or when it is restocked (재고, 입고, 품절)
price: only what it costs
exchange: the colour or size that they want in place of theirs
own_order: when their order comes, or its refund, return, cancellation, address or defect
general_rule: a rule, a fee or a service of the shop
not_asked: anything else
item: one of those listed, or not_listed if they ask for another kind of product.
Here [P1] is 모자 and [P2] is 잠옷.
""" + examples(
    "items",
    ("about", "item"),
    ("상품 확인", "모자 언제 와요 빨강도 다시 들어오나요", "stock P1 빨강"),
    ("모자 재고를 확인한다", "시킨 모자 언제 와요", "own_order P1"),
    ("상품 확인", "잠옷 L로 바꿀 수 있나요", "exchange P2 L"),
    ("상품 확인", "모자 취소해 주시고 잠옷은 얼마죠", "price P2"),
    ("재고를 확인한다", "반품 배송비는 얼마예요", "general_rule not_listed"),
    ("상품 확인", "do you sell cap racks", "stock not_listed"),
)


@worker
def worker_stock(task: Any, ctx: Context) -> list[Fact]:
    """Answer from the stock table and the price list."""
    mentioned = ctx.shop.products(ctx.question)
    labels, items = {}, {}
    for word, product in candidates(mentioned, ctx):
        number, name = product["product_id"], product["name"]
        labels[number] = with_word(name, word)
        for colour, size in options(product, mentioned, ctx):
            items[" ".join(filter(None, [number, colour, size]))] = product, colour, size
    about = one_of(["stock", "price", "exchange", *OTHER_SUBJECTS])
    query = query_class(items=list_of(query_class(about=about, item=one_of([*items, NOT_LISTED]))))

    facts = []
    for ask in choose(query, SYSTEM, task, ctx, labels).items:
        if ask.about in OTHER_SUBJECTS:
            continue
        if ask.item == NOT_LISTED:
            near = [product["name"] for product in ctx.shop.similar_products(ctx.question)]
            keys = ["no_product", "similar_products"] if near else ["no_product"]
            facts.append(notice(ctx, "no-product", *keys, products=near))
        else:
            facts += describe(*items[ask.item], ask.about, ctx)
    return facts


def candidates(mentioned: dict[str, list[Row]], ctx: Context) -> list[tuple[str, Row]]:
    """The products that the inquiry names. "검정 270 있나요" names none, and means the order of an earlier step."""
    earlier = {getattr(fact, "id", "") for step in ctx.previous for fact in step.evidence}
    bought = [order["product_id"] for order in ctx.shop.orders(ctx.customer) if order["order_id"] in earlier]
    named = [
        (word, product)
        for word, products in mentioned.items()
        for product in [p for p in products if p["product_id"] in bought] or products
    ]
    meant = [product for product in ctx.shop.catalogue() if [product["product_id"]] == bought]
    return named or [("", product) for product in meant or spoken_of(ctx)]


def spoken_of(ctx: Context) -> list[Row]:
    """The product of a conversation's last turn, if this message may go on about it and name no other goods."""
    products = [product for product in ctx.shop.catalogue() if (product["product_id"],) == ctx.topic.products]
    sold = [row["size"] for product in products for row in ctx.shop.stock(product["product_id"])]
    has_option = mentions.colours(ctx.question) or mentions.sizes(ctx.question, sold)
    return (
        products
        if has_option or cues.has("this_one", ctx.question) or cues.has("no_goods", ctx.question)
        else []
    )


def options(product: Row, mentioned: dict[str, list[Row]], ctx: Context) -> list[tuple[str, str]]:
    """The colours and sizes that the inquiry names, sold or not. "" stands for any."""
    sold = [row["size"] for row in ctx.shop.stock(product["product_id"])]
    colours, sizes = mentions.colours(ctx.question), mentions.sizes(ctx.question, sold)
    if len(mentioned) > 1:  # a colour or a size may be the other product's
        colours, sizes = [*colours, ""], [*sizes, ""]
    return list(itertools.product(colours or [""], sizes or [""]))


def describe(product: Row, colour: str, size: str, about: str, ctx: Context) -> list[Fact]:
    def say(key: str, **values: Any) -> Fact:
        return answer(ctx, product["product_id"], key, product=product["name"], **values)

    stock = ctx.shop.stock(product["product_id"])
    every: list[Row] = [row | {"option": (row["color"], row["size"])} for row in stock]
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
