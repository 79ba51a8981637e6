"""Messages that lean on the last turn: the answer to "which order?", and "그럼 흰색은요?"."""

import re

from ..planning.state import OpenQuestion
from ..planning.steps import Context, Fact
from ..planning.workers import order, ticket
from ..planning.workers.own_orders import OwnOrders
from ..shop import Row, cues, mentions
from ..shop.tickets import ACTION_NAMES
from .consent import position_in

# What may stand around a name without asking anything of its own.
_AROUND = re.compile(
    r"그러?[럼면]|그리고|근데|혹시|아니[요오]?|아뇨|죄송(?:해요|합니다)|어때요|있(?:나요|어요)|사이즈|색상?|말(?:이에요|한 ?거예요)|입니다|이?에요|예요"
    r"|주문|으?로|이?요|[은는도거건아네]|(?<![a-z])(?:what|how|about|and|then|the|in|an?|size|ones?|for|my|i|meant?|oh|sorry|no"
    r"|wrong|number|it'?s|order|e?s)(?![a-z])|\W"
)
_ELLIPSIS = re.compile(
    r"(?:그럼 |그러면 )?\S+(?: \S+)?[은는]요?\?*|(?:and|what about|how about)(?: \S+){1,3}"
)
_RULED_OUT = re.compile(r"\S+ ?(?:말고|말구|아니고|아니라)|\bnot (?:the |my )?\w+")
_ACTIONS = "|".join(cues.ACTION_WORDS[action] for action in ("cancel", "return", "exchange"))


def answer_which(question: OpenQuestion, ctx: Context) -> list[Fact]:
    """What was asked before, of the order that this message picks. Empty if it does more than pick one."""
    text, orders = cues.plain(ctx.question), OwnOrders(ctx)
    action = order.ACTIONS.get(question.about, question.about)
    actions = cues.actions(text)
    if cues.has("question", text.rstrip("?")) or (actions and action not in actions):
        return []
    picked: list[Row] = orders.offered if orders.named else []
    if not orders.named and (at := position_in(text)) is not None:
        picked = [row for row in orders.all if row["order_id"] in question.orders[at : at + 1]]
    picked = [row for row in picked if row["order_id"] in question.orders] or picked
    if len(picked) != 1:
        return []
    ctx.question = f"{ctx.topic.inquiry} / {ctx.question}"  # the staff read both on the ticket
    if (
        action in ACTION_NAMES
        and action != "human"
        and (question.about == action or cues.has("request", ctx.question))
    ):
        return ticket.draft(ticket.needed_action(action, picked[0], orders), picked[0], ctx)
    return order.describe(picked[0], question.about, ctx)


def spelt_out(ctx: Context, question: OpenQuestion | None) -> str:
    """The message as an inquiry that stands alone: the last one, with the new name in place of the old."""
    text, last = _RULED_OUT.sub(" ", cues.plain(ctx.question)), cues.plain(ctx.topic.inquiry)
    if not last:
        return ctx.question
    if (
        question
        and cues.has("another_order", text)
        and not (cues.has("question", text) or cues.actions(text))
    ):
        return f"{ctx.question} {ctx.topic.inquiry}"  # "the one from yesterday" is for a model to find
    new, old = _names(text, ctx), _names(last, ctx)
    rest = text
    for words in new.values():
        for word in words:
            rest = _swap(rest, word, " ")
    if not new or _AROUND.sub("", rest):
        about_a_rule = not ctx.topic.products and not new
        return (
            f"{ctx.topic.inquiry} {ctx.question}"
            if about_a_rule and _ELLIPSIS.fullmatch(text)
            else ctx.question
        )
    if "goods" in new and ("action" in new or "있" in text):  # "모자는 있나요?" stands alone
        return ctx.question
    for kind, words in new.items():
        if len(old.get(kind, [])) == 1:
            last = _swap(last, old[kind][0], " ".join(words))
        elif kind == "goods" and kind not in old:
            last = f"{' '.join(words)} {last}"
        elif kind in ("colour", "size") and len(old.get("goods", [])) == 1 and cues.has("stock", last):
            last = _swap(last, old["goods"][0], " ".join([old["goods"][0], *words]))
        else:
            return ctx.question
    if "goods" in new:  # the old product's colour and size are not asked of the new one
        for word in [word for kind in ("colour", "size") if kind not in new for word in old.get(kind, [])]:
            last = _swap(last, word, "")
    return " ".join(last.split())


def _swap(text: str, word: str, other: str) -> str:
    """Size M is not the m of "many"."""
    return re.sub(rf"(?<![a-z\d']){re.escape(word)}(?:e?s)?(?![a-z\d])", lambda _: other, text)


def _names(text: str, ctx: Context) -> dict[str, list[str]]:
    """The words of the text that a follow-up may change, as typed, by kind."""
    products = ctx.shop.products(text)
    ids = [product["product_id"] for rows in products.values() for product in rows] or ctx.topic.products
    sold = [row["size"] for product in ids for row in ctx.shop.stock(product)]
    found = {
        "goods": re.findall(r"h[- ]?\d{4}", text) or list(products),
        "colour": mentions.colour_words(text),
        "size": [size.lower() for size in mentions.sizes(text, sold) if size.lower() in text],
        "action": list(dict.fromkeys(re.findall(_ACTIONS, text))),
    }
    return {kind: words for kind, words in found.items() if words}
