"""A ticket's two texts: a note for the staff, which the model words, and a receipt, which code does."""

from collections.abc import Sequence
from typing import Any

from ...shop import mentions
from ..steps import Context, Fact, Worded, WorkerResult
from .answering import answer_from
from .sentences import Words


def note_for_staff(orders: Sequence[Fact], task: Any, ctx: Context) -> tuple[str, str]:
    """The note and its source. With no usable note, the customer's request is filed all the same."""
    # As background, the inquiry may be cited and its figures repeated, but it backs no claim.
    note = answer_from([Fact("inquiry", "", aside=True, background=ctx.question), *orders], task, ctx)
    return str(note.summary) if note.ok else "", note.source


def filed(ticket: str, orders: Sequence[Fact], ctx: Context, source: str) -> WorkerResult:
    def receipt(words: Words) -> tuple[str, str]:
        return words("filed", ticket=ticket), words("follow_up")

    verdict, text = receipt(Words(ctx.language))
    gloss = " ".join(receipt(Words("en"))) if ctx.language == "ko" else ""
    # Asked to act on an order, it also says what code knows of that order, above all that there is none.
    acts = mentions.subjects(ctx.question) & {
        "exchange",
        "return",
        "cancel",
        "address",
        "defect",
        "own order",
    }
    known = [
        fact for fact in orders if acts and (fact.id.startswith("no-") or len(orders) == 1) and not fact.aside
    ]
    facts = (Fact(ticket, text, verdict=verdict, gloss=gloss), *known)
    return WorkerResult(Worded.by_code([*known, facts[0]]), facts, source=source)
