"""A tested difference in plain words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from ...base.messages import say
from ..trials import stats
from ..trials.analysis import Contrast, Scores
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
