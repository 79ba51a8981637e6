"""A count out of a total: its interval, and its picture."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...base.cards import Chart
from ...base.charts import BLUE, PERCENT, chart
from ...base.messages import say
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


def draw(rates: Mapping[str, Mapping[str, Rate]], source: str) -> Chart:
    def paint(drawn: Any) -> None:
        panels = drawn.subplots(1, len(rates), sharey=True, squeeze=False)[0]
        for panel, (title, by_arm) in zip(panels, rates.items(), strict=True):
            for row, rate in enumerate(by_arm.values()):
                if rate.total:
                    panel.barh(row, rate.passed / rate.total, height=0.62, color=BLUE, alpha=0.55)
                    panel.plot(
                        rate.interval, [row, row], color="black", linewidth=1.2, marker="|", clip_on=False
                    )
                    panel.text(
                        rate.interval[1] + 0.04, row, f"{rate.passed}/{rate.total}", va="center", fontsize=9.5
                    )
            panel.set_title(title, loc="left", fontsize=11)
            panel.set(xlim=(0, 1.32), xticks=[0, 0.5, 1])  # with room for the count beside a full bar
            panel.spines["bottom"].set_bounds(0, 1)
            panel.xaxis.set_major_formatter(PERCENT)
            panel.set_yticks(range(len(by_arm)), list(by_arm))
        panels[0].invert_yaxis()

    lines = [
        f"{title}: " + "; ".join(f"{arm} {rate}" for arm, rate in by_arm.items())
        for title, by_arm in rates.items()
    ]
    size = max(7, 2.3 * len(rates)), 1.3 + 0.4 * max(map(len, rates.values()))
    return chart(paint, size, "\n".join(lines), f"{say('trials.whiskers')}\n{source}")
