"""The policy passages that an inquiry is about."""

import re
from typing import Any

from ...shop import mentions
from ...shop.english import english
from ..steps import Context, Fact
from .sentences import Words, in_their_language


@in_their_language
def policy_facts(task: Any, ctx: Context, words: Words) -> list[Fact]:
    asked = mentions.subjects(ctx.question)
    text = f"{task.instruction} {ctx.question}" + " 불량" * ("defect" in asked)
    if "address" in asked:  # 배송지를 바꾸다 is about neither shipping nor exchanges
        text = re.sub("배송지|delivery address|바[꾸꿔꿀]", "주소", text)
    # A weak model, given more, quotes more. And once an order has its verdict, the rule is only the reason.
    decided = any(
        getattr(fact, "verdict", "") and not fact.aside for step in ctx.previous for fact in step.evidence
    )
    ranked = [[row["passage_id"] for row in ctx.shop.policies(text, most)] for most in (1, 2, 3)]
    other_page = [name for name in ranked[1] if name.split("-")[0] != ranked[0][0].split("-")[0]]
    shown = [*ranked[0], *other_page] if decided else ranked[2]
    facts = [
        Fact(
            name := row["passage_id"],
            english(name, row["text"]) if words.language == "en" else row["text"],
            aside=name not in shown,
            essential=name in ranked[0] and not decided,
        )
        for row in ctx.shop.policies(text)
    ]
    return facts or [Fact("no-policy", "", verdict=words("no_policy"), aside=bool(ctx.previous))]
