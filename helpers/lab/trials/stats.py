"""The statistics that every experiment shares. All tests are two-sided, and all results are reproducible.

The inquiry is the unit: its repeats are averaged first.
"""

import math
import random
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, fmean, stdev

ALPHA = 0.05
POWER = 0.8
_Z = NormalDist().inv_cdf(1 - ALPHA / 2)
_MOST_EXACT_SUMS = 4096
_FLIPS = 9999


def wilson(successes: float, total: int) -> tuple[float, float]:
    """A 95% interval for a rate."""
    if not total:
        return 0.0, 1.0
    centre = (successes + _Z**2 / 2) / (total + _Z**2)
    half = _Z * math.sqrt(successes * (total - successes) / total + _Z**2 / 4) / (total + _Z**2)
    return (centre - half if successes else 0.0), (centre + half if successes < total else 1.0)


@dataclass(frozen=True)
class Rate:
    passed: int
    total: int
    units: int = 0  # how many different cases those are, when some are repeats

    @property
    def interval(self) -> tuple[float, float]:
        # Repeats of one case are not independent, so the interval is as wide as the number of cases makes it.
        units = self.units or self.total
        return wilson(self.passed * units / self.total if self.total else 0, units)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.passed}/{self.total} ({low * 100:.0f}–{high:.0%})" if self.total else "–"


def fisher_exact(successes_a: int, total_a: int, successes_b: int, total_b: int) -> float:
    """p for two rates from unrelated cases. When both ran on the same cases, use `sign_flip`."""
    both = successes_a + successes_b
    ways = [math.comb(total_a, k) * math.comb(total_b, both - k) for k in range(min(total_a, both) + 1)]
    return sum(count for count in ways if count <= ways[successes_a]) / sum(ways)


def sign_flip(differences: Sequence[float]) -> float:
    """p for paired differences, one for each unit: how often random signs give a total this far from zero.

    Exact while the possible totals are few, as with yes-or-no outcomes; otherwise from 9,999 seeded flips.
    """
    scale = max(map(abs, differences), default=0.0)
    # Whole numbers, so that equal totals compare equal. The multiplier keeps thirds, sevenths and so on exact.
    whole = [round(d / scale * 720_720_000) for d in differences] if scale > 1e-12 else []
    sizes, seen = sorted(abs(d) for d in whole if d), abs(sum(whole))
    seen -= len(sizes)  # what rounding may have moved; a near tie counts as a tie
    totals = {0: 1.0}
    for size, count in Counter(sizes).items():
        if len(totals) * (count + 1) > _MOST_EXACT_SUMS:
            return _sampled_flips(sizes, seen)
        chances = [(size * (2 * k - count), math.comb(count, k) / 2**count) for k in range(count + 1)]
        before, totals = totals, {}
        for total, chance in before.items():
            for step, share in chances:
                totals[total + step] = totals.get(total + step, 0.0) + chance * share
    return min(1.0, sum(chance for total, chance in totals.items() if abs(total) >= seen))


def _sampled_flips(sizes: list[int], seen: int) -> float:
    total = sum(sizes)
    return (sum(abs(2 * half - total) >= seen for half in _half_sums(sizes)) + 1) / (_FLIPS + 1)


def _half_sums(values: Sequence[float]) -> list[float]:
    """The sums of 9,999 random halves of `values`: the same halves whenever there are as many values."""
    # Python's generator, whose stream is the same in every release. Each random byte picks among eight values.
    draw, sums = random.Random(0), [0.0] * _FLIPS
    for start in range(0, len(values), 8):
        table = [0.0]
        for value in [*values[start : start + 8], *[0.0] * 8][:8]:
            table = [total + part for total in table for part in (0.0, value)]
        sums = [total + table[byte] for total, byte in zip(sums, draw.randbytes(_FLIPS), strict=True)]
    return sums


def flip_interval(differences: Sequence[float]) -> tuple[float, float] | None:
    """A 95% interval for a mean difference: the values that `sign_flip` would not reject, so the two agree.

    Those lie between two quantiles of the means of random halves. None for too few units, or no variation.
    """
    if len(differences) < fewest_pairs() or min(differences) == max(differences):
        return None
    sums, counts = _half_sums(differences), _half_sums([1] * len(differences))
    means = sorted(total / count for total, count in zip(sums, counts, strict=True) if count)
    outside = max(0, round(ALPHA / 2 * (_FLIPS + 1)) - 1 - (_FLIPS - len(means)))  # an empty half is a tie
    return means[outside], means[-1 - outside]


def holm(p_values: Sequence[float]) -> list[float]:
    """Each p adjusted for there being several tests, in the order given."""
    adjusted, floor = [1.0] * len(p_values), 0.0
    for rank, index in enumerate(sorted(range(len(p_values)), key=p_values.__getitem__)):
        adjusted[index] = floor = max(floor, min(1.0, (len(p_values) - rank) * p_values[index]))
    return adjusted


def mean_interval(values: Sequence[float]) -> tuple[float, float] | None:
    """A 95% t interval for a mean, such as that of paired differences. None with fewer than two values."""
    if len(values) < 2:
        return None
    half = _t_quantile(1 - ALPHA / 2, len(values) - 1) * stdev(values) / math.sqrt(len(values))
    return fmean(values) - half, fmean(values) + half


def detectable_effect(differences: Sequence[float], *, tests: int = 1, rate: bool = False) -> float | None:
    """Roughly the smallest true difference that this many units, this noisy, would show four times in five.

    None when no difference could be shown or, for a measure that is not a rate, when the noise is unknown.
    """
    count, alpha = len(differences), ALPHA / tests
    needed = fewest_pairs(tests)
    if count < needed:
        return None
    spread = stdev(differences) / math.sqrt(count)
    effect = (_t_quantile(1 - alpha / 2, count - 1) + _t_quantile(POWER, count - 1)) * spread
    if not rate:
        return effect or None
    # Even with no noise, `needed` units have to change. Find the rate at which that is likely.
    for percent in range(1, 101):
        p = percent / 100
        too_few = sum(math.comb(count, k) * p**k * (1 - p) ** (count - k) for k in range(needed))
        if too_few <= 1 - POWER:
            break
    return min(1.0, max(effect, p))


def fewest_pairs(tests: int = 1) -> int:
    """With fewer units than this, no result can pass the test."""
    return math.floor(math.log2(2 * tests / ALPHA)) + 1


def _t_quantile(share: float, freedom: int) -> float:
    if freedom == 1:
        return math.tan(math.pi * (share - 0.5))
    if freedom == 2:
        return (2 * share - 1) / math.sqrt(2 * share * (1 - share))
    z = NormalDist().inv_cdf(share)  # Abramowitz and Stegun, 26.7.5
    terms = (
        (z**3 + z) / 4,
        (5 * z**5 + 16 * z**3 + 3 * z) / 96,
        (3 * z**7 + 19 * z**5 + 17 * z**3 - 15 * z) / 384,
        (79 * z**9 + 776 * z**7 + 1482 * z**5 - 1920 * z**3 - 945 * z) / 92160,
    )
    return z + sum(term / math.pow(freedom, power) for power, term in enumerate(terms, 1))


def p_text(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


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
        return flip_interval(self.differences) if self.p_value is not None else None

    @property
    def found(self) -> bool:
        return self.p_value is not None and self.p_value < ALPHA


def contrasts(
    scores: Mapping[str, Scores], controls: Collection[str] = (), real: bool = True
) -> list[Contrast]:
    """Every variant against the first. A control only shows the noise, so it is tested only if all are controls."""
    baseline, *others = scores
    family = [name for name in others if name not in controls] or others
    found = {
        name: Contrast(name, _pairs(scores[baseline], scores[name]), name in controls, name in family)
        for name in others
    }
    p = {name: sign_flip(contrast.differences) for name, contrast in found.items()}
    p |= dict(zip(family, holm([p[name] for name in family]), strict=True))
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
