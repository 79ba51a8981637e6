"""One experiment, shared out among a room's seats and put together again."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

from .stats import contrasts, mean_of
from .verdict import Scale, Verdict, against_no_model

_MAKER_AND_MODEL = re.compile(r"(?i)\w[\w-]*/(?!.*\.(gguf|bin|safetensors|llamafile)\b)[^/\\]+")


def without_folders(model: str) -> str:
    """Some servers name a model by the path of its file, which holds the user's name and differs on each laptop."""
    if _MAKER_AND_MODEL.fullmatch(model):
        return model
    return re.split(r"[/\\]", model.rstrip("/\\"))[-1]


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
    baselines: dict[str, list[int]]  # the positions that each way of answering with no model gets right
    wording: Literal["verdict", "replies"]  # whether the verdict speaks of plans or of replies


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
        finding = Verdict(scores, self.contrasts, self.first.measure, scale, self.first.wording)
        means = {
            name: mean
            for at, name in enumerate(self.first.variants)
            if (mean := mean_of([mean_of(row[at]) for row in rows.values()])) is not None
        }
        headline = against_no_model(means, _baselines([share for _, share in shares], self.count))
        self.verdict = "\n".join(filter(None, [headline, str(finding)]))


def _baselines(shares: Sequence[Share], count: int) -> dict[str, float]:
    """Over the `count` inquiries that were handed in. A line of version 1 has none, and then nor has the pool."""
    return {
        name: len({position for share in shares for position in share.baselines[name]}) / count
        for name in shares[0].baselines
        if count and all(name in share.baselines for share in shares)
    }


def pools(shares: Sequence[tuple[str, Share]]) -> list[Pool]:
    """The real models' shares, grouped by experiment and model. The largest group comes first."""
    groups: dict[tuple[str, str, str], list[tuple[str, Share]]] = {}
    for name, share in shares:
        if share.engine:
            groups.setdefault((share.experiment, share.engine, share.model), []).append((name, share))
    return sorted(map(Pool, groups.values()), key=lambda pool: -pool.count)
