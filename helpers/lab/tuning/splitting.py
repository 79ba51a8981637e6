"""How `tune` shares out its inquiries and its requests."""

from collections.abc import Sequence

from ...base.errors import InputError
from ...base.messages import say
from ..files.inquiries import Inquiry
from ..files.nearness import earlier_copies, letters
from ..trials.trial import digest
from .search import MINIBATCH

FEWEST = (
    36  # about twelve each to read, to choose on and to confirm on. With fewer, no gain is likely to pass
)
MOST_JUDGING = 40
ADVISED = 15  # gepa's authors advise a search of 15 to 30 times the inquiries that choose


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
    texts = {inquiry.text: letters(inquiry.text) for inquiry in inquiries}
    dealt = sorted(inquiries, key=lambda inquiry: (digest(texts[inquiry.text]), inquiry.text))
    marked = any(inquiry.set_aside for inquiry in dealt)
    aside = [one.set_aside if marked else int(digest(texts[one.text]), 16) % 3 == 0 for one in dealt]
    across: list[list[int]] = [[] for _ in dealt]  # each one's near-copies on the other side
    for at, copies in enumerate(earlier_copies([inquiry.text for inquiry in dealt])):
        for copy in copies:
            if aside[copy] != aside[at]:
                across[at].append(copy)
                across[copy].append(at)
    held = [at for at in range(len(dealt)) if aside[at] and (marked or not across[at])][:most]
    dropped = {copy for at in held for copy in across[at]}
    return [dealt[at] for at in held], [
        one for at, one in enumerate(dealt) if not aside[at] and at not in dropped
    ]
