"""The policy passages that an inquiry is about."""

import re
from typing import Any

from ...shop import mentions
from ...shop.database import Row
from ...shop.english import english
from ..steps import Context, Fact
from .sentences import Words, in_their_language

_APPLIED = ("address", "cancellation", "defects", "exchanges", "refunds", "returns")
_COST = r"얼마|비용|수수료|[송배품환]비|요금|how much|\bfees?\b|cost|charge"
_HOW = r"어떻게 (하|해|신청|보내)|방법|절차|조건|규정|왜|수수료|며칠|how (do|can|to|long|many)|why|polic|condition"


@in_their_language
def policy_facts(task: Any, ctx: Context, words: Words) -> list[Fact]:
    asked = mentions.subjects(ctx.question)
    text = f"{task.instruction} {ctx.question}" + " 불량" * ("defect" in asked)
    if "address" in asked:  # 배송지를 바꾸다 is about neither shipping nor exchanges
        text = re.sub("배송지|delivery address|바[꾸꿔꿀]", "주소", text)
    rows, ranked = ctx.shop.policies(text), [_ids(ctx.shop.policies(text, most)) for most in (1, 2, 3)]
    priced = [
        row for row in rows if re.search(r"\d원", row["text"]) and re.search(_COST, ctx.question.lower())
    ]
    needed = [*ranked[0], *_ids(priced[:1])]
    shown = [*ranked[2], *needed]
    # An order's verdict has applied the rule already. Beside it, a weak model offers what was just refused.
    if any(
        getattr(fact, "verdict", "") and not fact.aside and fact.id.startswith("H")
        for step in ctx.previous
        for fact in step.evidence
    ):
        rows = [row for row in rows if row["passage_id"] in (*ranked[1], *needed)]
        explain = re.search(_HOW, ctx.question.lower())
        shown, needed = [name for name in _ids(rows) if explain or not name.startswith(_APPLIED)], []
    facts = [
        Fact(
            name := row["passage_id"],
            english(name, row["text"]) if words.language == "en" else row["text"],
            aside=name not in shown,
            essential=name in needed,
        )
        for row in rows
    ]
    return facts or [Fact("no-policy", "", verdict=words("no_policy"), aside=bool(ctx.previous))]


def _ids(rows: list[Row]) -> list[str]:
    return [row["passage_id"] for row in rows]
