"""Halves and samples. A row's place follows from its text, so it is the same on every computer and in any order."""

import hashlib
from collections.abc import Hashable, Sequence

from .nearness import earlier_copies, letters


def lot(text: str) -> float:
    """A number from 0 to 1 that looks random, and never changes."""
    return int(hashlib.sha256(letters(text).encode(errors="replace")).hexdigest()[:12], 16) / 16**12


def in_test(texts: Sequence[str], marks: Sequence[bool | None]) -> list[bool | None]:
    """Whether each is a test row: as it is marked, or as its earlier near-copies are, or else by lot.

    None for a row that has near-copies on both sides, and so can join neither.
    """
    order = sorted(range(len(texts)), key=lambda at: marks[at] is None)
    sides = list(marks)
    for at, copies in zip(order, earlier_copies([texts[at] for at in order]), strict=True):
        if marks[at] is None:
            taken = {sides[order[copy]] for copy in copies} - {None} or {lot(texts[at]) < 0.5}
            sides[at] = taken.pop() if len(taken) == 1 else None
    return sides


def spread(texts: Sequence[str], labels: Sequence[frozenset[Hashable]]) -> list[int]:
    """An order in which any start is a fair sample: a row for each label, and then the labels in proportion."""
    groups: dict[frozenset[Hashable], list[int]] = {}
    for at in sorted(range(len(texts)), key=lambda at: (lot(texts[at]), texts[at])):
        groups.setdefault(labels[at], []).append(at)
    turns: dict[int, float] = {}
    for rows in groups.values():
        offset = lot(f"{texts[rows[0]]} again")
        turns |= {at: (rank + offset) / len(rows) for rank, at in enumerate(rows)}
    first, rest, seen = list[int](), list[int](), set[Hashable]()
    for at in sorted(turns, key=turns.__getitem__):
        (rest if labels[at] <= seen else first).append(at)
        seen |= labels[at]
    return first + rest
