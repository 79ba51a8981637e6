"""From scores to tested differences. The inquiry is the unit: its repeats are averaged first."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

from . import stats

# One variant's scores: inquiry -> repeat -> score. A trial with no answer is absent; None is an answer that
# holds nothing to measure.
Scores = Mapping[str, Mapping[int, float | None]]


@dataclass(frozen=True)
class Contrast:
    """One variant against the baseline, on the inquiries that have a score for both."""

    variant: str
    pairs: Mapping[str, tuple[float, float]]  # inquiry -> (the baseline's score, this variant's)
    control: bool  # it sends the baseline's own request
    tested: bool = True  # whether it counts towards the verdict
    tests: int = 1  # how many do
    p_value: float | None = None  # after Holm's correction, when several are tested

    @property
    def differences(self) -> list[float]:
        return [after - before for before, after in self.pairs.values()]

    @property
    def difference(self) -> float | None:
        return fmean(self.differences) if self.pairs else None

    @property
    def means(self) -> tuple[float, float]:
        return fmean(a for a, _ in self.pairs.values()), fmean(b for _, b in self.pairs.values())

    @property
    def interval(self) -> tuple[float, float] | None:
        return stats.flip_interval(self.differences) if self.p_value is not None else None

    @property
    def found(self) -> bool:
        return self.p_value is not None and self.p_value < stats.ALPHA


def contrasts(
    scores: Mapping[str, Scores], controls: Collection[str] = (), real: bool = True
) -> list[Contrast]:
    """Every variant against the first. A control shows the noise and is no hypothesis, unless all are controls."""
    baseline, *others = scores
    family = [name for name in others if name not in controls] or others
    found = {
        name: Contrast(name, _pairs(scores[baseline], scores[name]), name in controls, name in family)
        for name in others
    }
    p = {name: stats.sign_flip(contrast.differences) for name, contrast in found.items()}
    p |= dict(zip(family, stats.holm([p[name] for name in family]), strict=True))
    return [
        replace(c, tests=len(family) if c.tested else 1, p_value=p[name] if real and c.pairs else None)
        for name, c in found.items()
    ]


def mean_of(scores: Sequence[float | None]) -> float | None:
    known = [score for score in scores if score is not None]
    return fmean(known) if known else None


def _pairs(before: Scores, after: Scores) -> dict[str, tuple[float, float]]:
    pairs = {}
    for unit, repeats in before.items():
        shared = [repeat for repeat in repeats if repeat in after.get(unit, ())]
        a, b = mean_of([repeats[r] for r in shared]), mean_of([after[unit][r] for r in shared])
        if a is not None and b is not None:
            pairs[unit] = (a, b)
    return pairs
