"""How `tune` shares out its inquiries and its requests."""

import re
import unicodedata
from collections.abc import Sequence

from ...base.errors import InputError
from ...base.messages import say
from ..files.inquiries import Inquiry
from ..trials.trial import digest
from .search import MINIBATCH

FEWEST = (
    36  # about twelve each to read, to choose on and to confirm on. With fewer, no gain is likely to pass
)
MOST_JUDGING = 40
ADVISED = 15  # gepa's authors advise a search of 15 to 30 times the inquiries that choose
_ALIKE = 0.7  # the share of their three-letter runs that near-duplicates have in common


class Budget:
    def __init__(self, inquiries: Sequence[Inquiry], limit: int) -> None:
        self.held_out, searched = split_inquiries(inquiries, most=max(FEWEST // 3, limit // 6))
        held, confirming, a_round = len(self.held_out), 2 * len(self.held_out), 2 * MINIBATCH + 1
        if len(inquiries) < FEWEST or len(searched) < 2 * MINIBATCH or not held:
            raise InputError(
                say("tune.too_few", count=len(inquiries), fewest=FEWEST, searched=len(searched), held=held)
            )
        self.searching = limit - confirming
        if (room := (self.searching - a_round) // 2) < MINIBATCH:
            least = confirming + a_round + 2 * MINIBATCH
            raise InputError(say("tune.too_little", limit=limit, least=least, confirming=confirming))
        affordable = max(MOST_JUDGING // 2, self.searching // ADVISED)
        size = min(MOST_JUDGING, affordable, len(searched) // 2, room)
        self.judging, self.reading = searched[:size], searched[size:]
        self.line = say("tune.cost", limit=limit, held=held, confirming=confirming, rest=len(searched))
        self.notes: list[str] = []
        if self.searching < ADVISED * size:
            advised = ADVISED * size + len(split_inquiries(inquiries, most=ADVISED * size // 4)[0]) * 2
            self.notes.append(say("tune.small_budget", limit=limit, judging=size, advised=advised))


def split_inquiries(inquiries: Sequence[Inquiry], most: int) -> tuple[list[Inquiry], list[Inquiry]]:
    """At most `most` to confirm on, and those to search. None of the first has a near-duplicate in the second.

    A file's own test rows are the first, and else a third of the rows. Both lists are in a fixed random order.
    """
    letters = {
        inquiry.text: re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", inquiry.text).casefold())
        for inquiry in inquiries
    }
    dealt = sorted(inquiries, key=lambda inquiry: (digest(letters[inquiry.text]), inquiry.text))
    marked = any(inquiry.set_aside for inquiry in dealt)
    aside, searched = list[Inquiry](), dict[str, dict[str, Inquiry]]()
    for inquiry in dealt:
        if inquiry.set_aside if marked else int(digest(letters[inquiry.text]), 16) % 3 == 0:
            aside.append(inquiry)
        else:  # two that differ in a number are two cases
            searched.setdefault(re.sub(r"\D", "", inquiry.text), {})[inquiry.text] = inquiry
    runs = {text: {f" {said} "[at : at + 3] for at in range(len(said))} for text, said in letters.items()}
    held: list[Inquiry] = []
    for inquiry in aside:
        if len(held) < most:
            own, near = runs[inquiry.text], searched.get(re.sub(r"\D", "", inquiry.text), {})
            twins = [
                t for t in near if (both := len(own & runs[t])) >= _ALIKE * (len(own) + len(runs[t]) - both)
            ]
            for text in twins if marked else ():
                del near[text]
            held += [inquiry] if marked or not twins else []
    kept = {text for group in searched.values() for text in group}
    return held, [inquiry for inquiry in dealt if inquiry.text in kept]
