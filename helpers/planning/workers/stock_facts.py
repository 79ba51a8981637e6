"""The stock rows that an inquiry is about."""

from typing import Any

from ...shop import mentions
from ...shop.database import Row
from ..steps import Context, Fact
from .products import named_products


def stock_facts(task: Any, ctx: Context) -> list[Fact]:
    text = f"{ctx.question} {task.instruction}"
    # "검정 270 있나요" names no product. Then an earlier step has to have found one: a real dependency.
    earlier = " ".join(str(fact) for step in ctx.previous if step.ok for fact in step.evidence)
    found = [p for rows in ctx.shop.products(earlier).values() for p in rows if p["name"] in earlier]
    groups = list(named_products(task, ctx).values()) or [found]

    facts = {}
    for products in groups:
        products = [p for p in products if p in found] or products
        stock = {p["product_id"]: ctx.shop.stock(p["product_id"]) for p in products}
        sized = [
            p
            for p in products
            if any(mentions.names_size(text, row["size"]) for row in stock[p["product_id"]])
        ]
        for product in sized or products:
            facts[product["product_id"]] = _describe(product, stock[product["product_id"]], text)
    return list(facts.values()) or [
        Fact("no-product", "어느 상품인지 알 수 없어 재고를 조회하지 못했습니다. 상품명을 알려 주세요.")
    ]


def _describe(product: Row, rows: list[Row], text: str) -> Fact:
    asked = [row for row in rows if row["color"] in mentions.colours(text)] or rows
    asked = [row for row in asked if mentions.names_size(text, row["size"])] or asked
    unsold = "".join(
        f" {size} 사이즈는 판매하지 않습니다."
        for size in mentions.other_sizes(text, [row["size"] for row in rows])
    )
    counts = ", ".join(f"{row['color']} {row['size']} {_count(row)}" for row in asked)
    sold = ", ".join("·".join(dict.fromkeys(row[name] for row in rows)) for name in ("color", "size"))
    return Fact(
        product["product_id"],
        f"{product['name']}({product['price']:,}원) 재고: {counts}.{unsold} 판매 옵션은 {sold}입니다.",
    )


def _count(row: Row) -> str:
    if row["quantity"]:
        return f"{row['quantity']}개"
    return f"품절({row['restock_on']} 재입고 예정)" if row["restock_on"] else "품절(재입고 미정)"
