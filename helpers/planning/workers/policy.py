"""정책확인: the model picks among the shop's rules by name, and code quotes them."""

from typing import Any

from ...shop.english import english
from ..facts import Fact
from ..steps import Context
from .query import NOT_ASKED, NOT_LISTED, choose, list_of, one_of, query_class, worker
from .sentences import notice

SYSTEM = """Pick the shop's rule that answers each question in the inquiry. The task is a guess: trust the inquiry.
not_asked: they ask only about stock, a product's price or where their own parcel or refund is, or they chat
not_listed: they ask about a rule or a service that is not below, such as ways to pay, receipts or membership
{rules}
Examples:
울릉도도 보내 주시나요 {"rules": ["shipping_fee_and_area"]}
모자 언제쯤 와요 {"rules": ["not_asked"]}
각인 서비스는 얼마예요 {"rules": ["not_listed"]}
잠옷 아직 교환돼요? {"rules": ["exchange_period"]}
모자 빨강 재고 있나요 얼마죠 {"rules": ["not_asked"]}
반품은 며칠 안에 하고 비용은요 {"rules": ["return_period", "return_fee"]}
can I pick it up at your store {"rules": ["not_listed"]}
잠옷 언제 와요 포인트는 얼마나 쌓여요 {"rules": ["points"]}
자전거도 파세요? {"rules": ["not_asked"]}"""


@worker
def worker_policy(task: Any, ctx: Context) -> list[Fact]:
    """Answer from the shop's policy pages."""
    rules = {rule["name"]: rule for rule in ctx.shop.rules()}
    query = query_class(rules=list_of(one_of([NOT_ASKED, NOT_LISTED, *rules])))
    system = SYSTEM.replace(
        "{rules}", "\n".join(f"{name}: {rule['meaning']}" for name, rule in rules.items())
    )

    facts = []
    for name in choose(query, system, task, ctx).rules:
        if name == NOT_LISTED:
            pages = list(dict.fromkeys(rule["title"] for rule in rules.values()))
            facts.append(notice(ctx, "no-policy", "no_policy", pages=pages))
        elif name != NOT_ASKED:
            passage, korean = rules[name]["passage_id"], rules[name]["text"]
            text = english(passage, korean)
            facts.append(Fact(passage, text) if ctx.language == "en" else Fact(passage, korean, gloss=text))
    return facts
