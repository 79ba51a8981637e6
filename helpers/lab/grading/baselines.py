"""What no model gets: the best constant answer, and the answer of the nearest other labelled row."""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations
from typing import Any

from ..files.inquiries import Inquiry
from ..files.nearness import Index
from ..variants.examples import Examples
from .grader import Grader

_MOST_CONSTANTS = 20  # the commonest answers are tried
_FEW_LABELS = 5  # with no more than these, so is every set of them


def baseline_marks(
    grader: Grader, inquiries: Sequence[Inquiry], examples: Examples | None
) -> dict[str, dict[str, bool]]:
    """For each baseline, whether it gets each inquiry right. `grader` knows the examples' answers too."""
    alike: dict[str, list[Inquiry]] = {}  # inquiries that any one reply gets right or wrong together
    for inquiry in inquiries:
        alike.setdefault(
            repr((sorted(inquiry.required or ()), sorted(inquiry.optional or ()), inquiry.expected)), []
        ).append(inquiry)

    def score(reply: Any) -> int:
        return sum(len(same) for same in alike.values() if grader.grade(reply, same[0]).correct)

    best = max(_constants(grader, [*alike.values()]), key=score)
    index = None if examples else Index([inquiry.text for inquiry in inquiries])

    def copied(inquiry: Inquiry) -> Any:
        rows = examples.nearest(inquiry.text) if examples else []
        rows = [inquiries[at] for at in index.nearest(inquiry.text, 1)] if index else rows
        return grader.right_reply(rows[0]) if rows else None

    return {
        "constant": {one.text: bool(grader.grade(best, one).correct) for one in inquiries},
        "nearest": {one.text: bool(grader.grade(copied(one), one).correct) for one in inquiries},
    }


def _constants(grader: Grader, groups: Sequence[Sequence[Inquiry]]) -> list[Any]:
    counts = Counter({at: len(same) for at, same in enumerate(groups)})
    replies = [grader.right_reply(groups[at][0]) for at, _ in counts.most_common(_MOST_CONSTANTS)]
    if (label := grader.label) and label.several and len(choices := label.slot.choices) <= _FEW_LABELS:
        sets = (some for size in range(len(choices) + 1) for some in combinations(choices, size))
        replies += [grader.labelled_as(some) for some in sets]
    return replies
