"""정책확인: the model picks among the shop's rules by name, and code quotes them."""

import re
from typing import Any

from ...shop import Row, cues, english
from ..steps import Context, Fact
from .query import NOT_ASKED, NOT_LISTED, choose, examples, list_of, notice, one_of, query_class, worker

# What customers often ask and the shop has no rule for. A model picks a name far more readily than "none of these".
NO_RULE = {
    "payment_options": "ways to pay, instalments (할부)",
    "receipts": "영수증, invoices, tax",
    "membership": "accounts, grades, signing up",
    "extra_services": "wrapping, engraving, alterations, same-day delivery, a physical store",
    "discounts": "sales, price matching, bulk orders",
    NOT_LISTED: "any other rule or service",
}
_NO_RULE_WORDS = (
    "할부|결제|페이|영수증|계산서|회원|등급|가입|포장|각인|수선|당일|매장|할인|세일|대량"
    "|pay|instal|receipt|invoice|member|wrap|engrav|same.day|store|discount|sale|bulk"
)
SYSTEM = """Pick the subject of each question to a shop about its rules. The task is often wrong: go by the inquiry.
not_asked: they ask only about stock, a product's price or where their own parcel or refund is, or they chat
{rules}
""" + examples(
    "rules",
    (),
    ("규정 확인", "울릉도도 보내 주시나요", "shipping_fee_and_area"),
    ("배송 정책을 확인한다", "모자 언제쯤 와요", NOT_ASKED),
    ("규정 확인", "리뷰 쓰면 사은품 주나요", NOT_LISTED),
    ("반품·교환 조건을 확인한다", "잠옷 아직 교환돼요?", "exchange_period"),
    ("규정 확인", "반품은 며칠 안에 하고 비용은요", "return_period", "return_fee"),
    ("규정 확인", "can I pay with bitcoin", "payment_options"),
    ("규정 확인", "잠옷 언제 와요 포인트는 얼마나 쌓여요", "points"),
)


@worker
def worker_policy(task: Any, ctx: Context) -> list[Fact]:
    """Answer from the shop's policy pages."""
    rules = {rule["name"]: rule for rule in ctx.shop.rules()}
    meanings = {name: rule["meaning"] for name, rule in rules.items()} | NO_RULE
    query = query_class(rules=list_of(one_of([NOT_ASKED, *meanings])))
    system = SYSTEM.replace("{rules}", "\n".join(f"{name}: {meaning}" for name, meaning in meanings.items()))

    facts = []
    for name in choose(query, system, task, ctx).rules:
        if name in NO_RULE:
            # The reply drops "no-policy" where other steps have answered, and keeps "no-rule".
            asked = re.search(_NO_RULE_WORDS, cues.plain(ctx.question))
            facts.append(notice(ctx, "no-rule" if asked else "no-policy", "no_policy"))
        elif name != NOT_ASKED:
            facts.append(quote(rules[name], ctx))
    return facts


def quote(rule: Row, ctx: Context) -> Fact:
    passage, korean = rule["passage_id"], rule["text"]
    text = english(passage, korean)
    return Fact(passage, text) if ctx.language == "en" else Fact(passage, korean, gloss=text)
