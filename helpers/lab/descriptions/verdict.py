"""A tested difference in plain words: for one run, or for a room's shares put together."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ...base.cards import Card, Text
from ...base.messages import say
from ..trials import stats
from ..trials.stats import Contrast, Scores, contrasts
from .design import Scored

Trials = Mapping[tuple[str, int], Scored]  # one variant's, by inquiry and repeat


@dataclass(frozen=True)
class Scale:
    """How one measure's numbers are written."""

    rate: bool
    digits: int = 1

    @classmethod
    def of(cls, scores: Sequence[float], rate: bool) -> "Scale":
        return cls(rate, 1 if max(map(abs, scores), default=0) >= 20 else 2)

    def value(self, number: float | None) -> str:
        if number is None:
            return "–"
        return f"{number:.0%}" if self.rate else f"{number:,.{self.digits}f}"

    def gap(self, number: float | None, sign: str = "+") -> str:
        if number is None:
            return "–"
        if self.rate:
            return say("verdict.points", number=f"{number * 100:{sign}z.0f}")
        return f"{number:{sign}z,.{self.digits}f}"

    def span(self, ends: tuple[float, float] | None, gap: bool = False) -> str:
        write = self.gap if gap else self.value
        return say("verdict.span", low=write(ends[0]), high=write(ends[1])) if ends else "–"


def verdict_of(
    contrasts: Sequence[Contrast],
    scores: Mapping[str, Scores],
    measure: str,
    scale: Scale,
    trials: Mapping[str, Trials],
) -> str:
    tested = [contrast for contrast in contrasts if contrast.tested]
    lines = [_sentence(contrast, scores, measure, scale, trials) for contrast in tested]
    if len(tested) > 1:
        lines.append(say("verdict.holm", count=len(tested)))
    return "\n".join(lines)


def _about_tokens(a: Trials, b: Trials, /, **words: Any) -> str:
    """A longer description costs more with no change in any plan, so the two causes are told apart."""
    pairs = [(a[key], b[key]) for key in a if key in b]
    sent = fmean(new.result.input_tokens - old.result.input_tokens for old, new in pairs)
    received = fmean(new.result.output_tokens - old.result.output_tokens for old, new in pairs)
    if sent and not received and all(old.content == new.content for old, new in pairs):
        return say(
            "verdict.longer_request", longer=say("verdict.longer" if sent > 0 else "verdict.shorter"), **words
        )
    return say("verdict.tokens", sent=f"{sent:+.1f}", received=f"{received:+.1f}", **words)


def _sentence(
    contrast: Contrast, scores: Mapping[str, Scores], measure: str, scale: Scale, trials: Mapping[str, Trials]
) -> str:
    baseline = next(iter(scores))
    words: dict[str, Any] = {
        "a": baseline,
        "b": contrast.variant,
        "measure": measure,
        "count": len(contrast.pairs),
    }
    if silent := [name for name in (baseline, contrast.variant) if not scores[name]]:
        return say("verdict.unanswered", silent=silent[0], **words)
    if contrast.p_value is None:
        return say("verdict.no_pairs", **words)
    before, after = contrast.means
    figures = say(
        "verdict.figures",
        before=scale.value(before),
        after=scale.value(after),
        gap=scale.gap(contrast.difference),
        p=stats.p_text(contrast.p_value),
        **words,
    )
    if contrast.control:
        return say("verdict.control_found" if contrast.found else "verdict.control", figures=figures, **words)
    if contrast.found and measure == "tokens" and trials:
        return _about_tokens(trials[baseline], trials[contrast.variant], figures=figures, **words)
    if contrast.found:
        return say("verdict.up" if after > before else "verdict.down", figures=figures, **words)
    effect = stats.detectable_effect(contrast.differences, tests=contrast.tests, rate=scale.rate)
    if len(contrast.pairs) < (needed := stats.fewest_pairs(contrast.tests)):
        reach = say("verdict.too_few", needed=needed)
    elif effect is None:
        reach = say("verdict.nothing_moved")
    else:
        reach = say("verdict.reach", effect=scale.gap(effect, sign=""))
    return f"{say('verdict.cannot_tell', figures=figures, **words)} {reach}"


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
        self.verdict = verdict_of(self.contrasts, scores, self.first.measure, scale, {})

    def card(self) -> Card:
        first = self.first
        lines = [say("room.pooled", count=self.count, total=first.total, people=len(self.names))]
        if self.missing:
            lines.append(
                say("room.seats_missing", seats=self.seats, numbers=", ".join(map(str, self.missing)))
            )
        if self.twice:
            lines.append(say("room.twice", count=self.twice))
        names = " / ".join(first.variants)
        title = say(
            "room.experiment", variants=names, model=first.model, engine=first.engine, id=first.experiment
        )
        blocks = [Text(self.verdict), *map(Text, lines)]
        return Card(
            title, blocks, say("room.by", names=", ".join(self.names)), "warn" if self.missing else "plain"
        )


def pools(shares: Sequence[tuple[str, Share]]) -> list[Pool]:
    """The real models' shares, grouped by experiment and model. The largest group comes first."""
    groups: dict[tuple[str, str, str], list[tuple[str, Share]]] = {}
    for name, share in shares:
        if share.engine:
            groups.setdefault((share.experiment, share.engine, share.model), []).append((name, share))
    return sorted(map(Pool, groups.values()), key=lambda pool: -pool.count)
