"""Which texts are near each other, with no model: near-copies, and the nearest rows to a message."""

import heapq
import math
import re
import unicodedata
from array import array
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

ALIKE = 0.7  # the share of their three-letter runs that near-copies have in common
# A search adds up the message's rarest runs until it has touched this many entries, and then scores the best
# rows in full. So it costs about the same among 500 rows as among 50,000.
_MOST_ENTRIES, _RESCORED = 4000, 30
_COMMON = 500  # a run that more rows have says little, and is dear to add up


def letters(text: str) -> str:
    return re.sub(r"[\W_]", "", unicodedata.normalize("NFKC", text).casefold())


def _digits(text: str) -> str:
    return re.sub(r"\D", "", text)


def _threes(text: str) -> set[str]:
    padded = f" {letters(text) or text} "
    return {padded[at : at + 3] for at in range(len(padded) - 2)}


def _alike(a: set[str], b: set[str]) -> bool:
    return len(a & b) >= ALIKE * len(a | b)


def is_near_copy(a: str, b: str) -> bool:
    """Two texts that differ in a number are two cases."""
    return _digits(a) == _digits(b) and _alike(_threes(a), _threes(b))


def earlier_copies(texts: Sequence[str]) -> Iterator[list[int]]:
    """For each text, the positions of its near-copies among those before it."""
    runs = [*map(_threes, texts)]
    counts, holders = Counter(run for own in runs for run in own), dict[tuple[str, str], list[int]]()
    for at, (text, own) in enumerate(zip(texts, runs, strict=True)):
        # Two near-copies must share a few of their rarest runs, so only those are looked up.
        few = min(4, math.ceil(len(own) * ALIKE - 1e-9))
        rarest = sorted(own, key=lambda run: (counts[run], run))[: int(len(own) * (1 - ALIKE)) + 5]
        digits = _digits(text)
        lists = [holders.setdefault((digits, run), []) for run in rarest]
        shared = Counter(chain.from_iterable(lists))
        yield [other for other, count in shared.items() if count >= few and _alike(own, runs[other])]
        for held in lists:
            held.append(at)


def _runs(text: str) -> Counter[str]:
    padded = f" {' '.join(unicodedata.normalize('NFKC', text).casefold().split())} "
    return Counter(padded[at : at + size] for size in (2, 3, 4) for at in range(len(padded) - size + 1))


class Index:
    """Nearness is the cosine of TF-IDF over runs of two to four characters, which suits Korean and English alike."""

    def __init__(self, texts: Sequence[str]) -> None:
        self._texts, self._ids = texts, dict[str, int]()
        self._holders: list[array[int]] = []  # for each run, the rows that have it
        counted = []
        for row, text in enumerate(texts):
            own = _runs(text)
            ids = array("i", (self._ids.setdefault(run, len(self._ids)) for run in own))
            self._holders += (array("i") for _ in range(len(self._ids) - len(self._holders)))
            for run in ids:
                self._holders[run].append(row)
            counted.append((ids, array("i", own.values())))
        self._rarity = array(
            "d", (1 + math.log((1 + len(texts)) / (1 + len(rows))) for rows in self._holders)
        )
        self._rows = [(ids, array("d", self._weights(ids, counts))) for ids, counts in counted]
        self._lengths = [math.hypot(*weights) or 1.0 for _, weights in self._rows]

    def _weights(self, ids: Sequence[int], counts: Sequence[int]) -> list[float]:
        return [(1 + math.log(count)) * self._rarity[run] for run, count in zip(ids, counts, strict=True)]

    def nearest(self, text: str, count: int) -> list[int]:
        """The positions of the nearest rows, the nearest first. The text itself and its near-copies are left out."""
        known = {self._ids[run]: times for run, times in _runs(text).items() if run in self._ids}
        weights = dict(zip(known, self._weights([*known], [*known.values()]), strict=True))

        def cosine(row: int) -> tuple[float, int]:
            total = sum(
                weights[run] * weight for run, weight in zip(*self._rows[row], strict=True) if run in weights
            )
            return -round(
                total / self._lengths[row], 6
            ), row  # rounded, so that every computer picks the same rows

        found: list[int] = []
        likely = self._likely(weights)
        while len(found) < count and (batch := [*islice(likely, _RESCORED)]):
            ranked = (row for row in sorted(batch, key=cosine) if not is_near_copy(text, self._texts[row]))
            found += islice(ranked, count - len(found))
        return found

    def _likely(self, weights: dict[int, float]) -> Iterator[int]:
        """Every row: first by the rare runs that it shares, and then those that share none."""
        shared: dict[int, float] = {}
        room = _MOST_ENTRIES
        for run in sorted(weights, key=lambda run: (len(self._holders[run]), run)):
            worth, rows = weights[run] * self._rarity[run], self._holders[run][:_MOST_ENTRIES]
            if shared and len(rows) > min(room, _COMMON):
                break
            for row in rows:
                shared[row] = shared.get(row, 0.0) + worth
            room -= len(rows)
        heap = [(-round(total / self._lengths[row], 6), row) for row, total in shared.items()]
        heapq.heapify(heap)
        while heap:
            yield heapq.heappop(heap)[1]
        yield from (row for row in range(len(self._texts)) if row not in shared)
