"""A count out of a total, with its interval."""

from dataclasses import dataclass

from .stats import wilson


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
