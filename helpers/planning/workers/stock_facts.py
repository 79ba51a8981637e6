"""The stock rows that an inquiry is about."""

import re
from dataclasses import replace
from datetime import date
from typing import Any

from ...shop import mentions
from ...shop.database import Row
from ...shop.english import english
from ..steps import Context, Fact
from .sentences import Words, in_their_language, named_products

_OPTION = re.compile(r"(?i)\d|(?<![a-z'’])x*[sml](?![a-z])")


@in_their_language
def stock_facts(task: Any, ctx: Context, words: Words) -> list[Fact]:
    # The customer's own words say which option, unless they name none or ask about several products.
    several = len(ctx.shop.products(ctx.question)) > 1
    texts = [task.instruction, ctx.question] if several else [ctx.question, task.instruction]
    text = next(filter(_names_option, texts), "")
    # "검정 270 있나요" names no product. Then an earlier step has to have found one: a real dependency.
    earlier = " ".join(str(fact) for step in ctx.previous for fact in step.evidence if not _says_no(fact))
    found = [p for rows in ctx.shop.products(earlier).values() for p in rows if _in(p["name"], earlier)]

    facts = {}
    for products in list(named_products(task, ctx).values()) or [found]:
        products = [p for p in products if p in found] or products
        stock = {p["product_id"]: ctx.shop.stock(p["product_id"]) for p in products}
        sized = [
            p for p in products if any(mentions.names_size(text, r["size"]) for r in stock[p["product_id"]])
        ]
        for product in sized or products:
            facts[product["product_id"]] = _describe(product, stock[product["product_id"]], text, words)
    unasked = "stock" not in mentions.subjects(ctx.question) and not _names_option(
        re.sub(r"(?i)h-?\d+|\d+[일월]", "", ctx.question)
    )
    every = list(facts.values()) or [Fact("no-product", "", verdict=words("no_product"))]
    return [replace(fact, aside=unasked) for fact in every]


def _names_option(text: str) -> bool:
    return bool(mentions.colours(text) or _OPTION.search(text))


def _says_no(fact: object) -> bool:
    return getattr(fact, "id", "").startswith("no-")


def _in(name: str, text: str) -> bool:
    return name in text or english(name) in text


def _describe(product: Row, rows: list[Row], text: str, words: Words) -> Fact:
    name, colours = words.name(product["name"]), mentions.colours(text)
    sold = {column: list(dict.fromkeys(row[column] for row in rows)) for column in ("color", "size")}
    sizes = [size for size in sold["size"] if mentions.names_size(text, size)]
    other_sizes = mentions.other_sizes(text, sold["size"])
    unsold = [colour for colour in colours if colour not in sold["color"]] + other_sizes
    verdicts = [words("not_sold", product=name, option=words.name(option)) for option in unsold]
    options = words("options", options=", ".join(filter(None, map(words.name, sold["color"] + sold["size"]))))
    details = [options] if unsold else []

    asked = [row for row in rows if not colours or row["color"] in colours]
    asked = [row for row in asked if row["size"] in sizes or not (sizes or other_sizes)]
    if len(asked) > 2 and any(row["quantity"] for row in asked):
        verdicts.append(words("some_in_stock", product=name))
    for row in asked:
        option = words.name(row["color"], row["size"])
        if not row["quantity"] or len(asked) <= 2:
            verdicts.append(words("in_stock" if row["quantity"] else "sold_out", product=name, option=option))
        if row["quantity"]:
            details.append(words("count", option=option, count=row["quantity"]))
        elif row["restock_on"]:
            details.append(words("restock", option=option, day=date.fromisoformat(row["restock_on"])))
        else:
            verdicts.append(words("no_restock", option=option))
    price = words("price", amount=product["price"])
    return Fact(product["product_id"], " ".join(details), verdict=" ".join(verdicts), background=price)
