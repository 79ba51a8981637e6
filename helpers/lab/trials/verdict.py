"""A tested difference in plain words."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ...base.messages import catalogue, say
from . import stats
from .stats import Contrast, Scores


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


@dataclass(frozen=True)
class Verdict:
    scores: Mapping[str, Scores]  # the baseline's first
    contrasts: Sequence[Contrast]
    measure: str
    scale: Scale
    area: str = "verdict"  # a study may have its own wording for some of the sentences

    def __str__(self) -> str:
        lines = [self.sentence(contrast) for contrast in self.contrasts if contrast.tested]
        return "\n".join([*lines, say("verdict.holm", count=len(lines))] if len(lines) > 1 else lines)

    def sentence(self, contrast: Contrast) -> str:
        words = self.words(contrast)
        if silent := [name for name in (words["a"], words["b"]) if not self.scores[name]]:
            return self._say("unanswered", silent=silent[0], **words)
        if contrast.p_value is None:
            return self._say("no_pairs", **words)
        if contrast.control:
            return self._say("control_found" if contrast.found else "control", **words)
        if contrast.found:
            return self._say("up" if (contrast.difference or 0) > 0 else "down", **words)
        effect = stats.detectable_effect(contrast.differences, tests=contrast.tests, rate=self.scale.rate)
        if len(contrast.pairs) < (needed := stats.fewest_pairs(contrast.tests)):
            reach = self._say("too_few", needed=needed, **words)
        elif effect is None:
            reach = self._say("nothing_moved")
        else:
            reach = self._say("reach", effect=self.scale.gap(effect, sign=""), **words)
        return f"{self._say('cannot_tell', **words)} {reach}"

    def words(self, contrast: Contrast) -> dict[str, Any]:
        """What a sentence about this contrast is filled in with."""
        words: dict[str, Any] = {"a": next(iter(self.scores)), "b": contrast.variant, "measure": self.measure}
        words |= {"count": len(contrast.pairs), "gap": self.scale.gap(contrast.difference)}
        if contrast.p_value is not None:
            before, after = map(self.scale.value, contrast.means)
            words["p"] = stats.p_text(contrast.p_value)
            words["figures"] = say("verdict.figures", before=before, after=after, **words)
        return words

    def _say(self, key: str, **words: Any) -> str:
        return say(f"{self.area if key in catalogue(self.area) else 'verdict'}.{key}", **words)


def against_no_model(means: Mapping[str, float], baselines: Mapping[str, float]) -> str:
    """What to say first, if not even the best arm beats both baselines."""
    arm, rival = (
        max(means, key=means.__getitem__, default=""),
        max(baselines, key=baselines.__getitem__, default=""),
    )
    if not (arm and rival) or means[arm] > baselines[rival] + 1e-9 or means[arm] == 1:
        return ""
    words: dict[str, Any] = {
        "rival": say(f"verdict.rival_{rival}"),
        "theirs": baselines[rival],
        "own": means[arm],
    }
    return say("verdict.best_loses" if len(means) > 1 else "verdict.loses", arm=arm, **words)
