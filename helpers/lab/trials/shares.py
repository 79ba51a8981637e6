"""One experiment, shared out among a room's seats and put together again."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from .stats import contrasts
from .verdict import Scale, Verdict


@dataclass(frozen=True)
class Share:
    seat: int
    seats: int
    total: int  # inquiries in the whole experiment
    experiment: str  # a digest of its requests, inquiries, labels and measure
    engine: str  # "" if no real model answered
    model: str
    variants: list[str]
    controls: list[str]
    measure: str
    rate: bool
    scores: list[tuple[int, list[list[float | None]]]]  # an inquiry's position, and each variant's repeats


class Pool:
    """Shares of one experiment on one model. Where two hold an inquiry, the earlier one counts."""

    def __init__(self, shares: Sequence[tuple[str, Share]]) -> None:
        self.names, self.first = [name for name, _ in shares], shares[0][1]
        every = [row for _, share in shares for row in share.scores]
        rows = dict(sorted(dict(reversed(every)).items()))
        self.count = len(rows)
        self.twice = sum(count > 1 for count in Counter(position for position, _ in every).values())
        self.seats = Counter(share.seats for _, share in shares).most_common(1)[0][0]
        self.missing = sorted({at % self.seats + 1 for at in range(self.first.total) if at not in rows})
        scores = {
            name: {str(position): dict(enumerate(row[at])) for position, row in rows.items()}
            for at, name in enumerate(self.first.variants)
        }
        self.contrasts = contrasts(scores, self.first.controls)
        known = [score for row in rows.values() for repeats in row for score in repeats if score is not None]
        scale = Scale.of(known, all(share.rate for _, share in shares))
        self.verdict = str(Verdict(scores, self.contrasts, self.first.measure, scale))


def pools(shares: Sequence[tuple[str, Share]]) -> list[Pool]:
    """The real models' shares, grouped by experiment and model. The largest group comes first."""
    groups: dict[tuple[str, str, str], list[tuple[str, Share]]] = {}
    for name, share in shares:
        if share.engine:
            groups.setdefault((share.experiment, share.engine, share.model), []).append((name, share))
    return sorted(map(Pool, groups.values()), key=lambda pool: -pool.count)
