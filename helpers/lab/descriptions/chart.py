"""The picture of a comparison: the scores on the left, the differences on the right."""

import random
from statistics import fmean
from typing import TYPE_CHECKING, Any

from matplotlib.ticker import PercentFormatter

from ...base.charts import BLUE, GREY, ORANGE, Chart, figure
from ...base.messages import say

if TYPE_CHECKING:
    from .result import Comparison


def draw(result: "Comparison") -> Chart:
    names = list(result.variants)
    with figure(8.6, 1.5 + 0.55 * len(names)) as drawn:
        # Without a real model there is no difference to draw.
        panels = drawn.subplots(1, 2 if result.real else 1, sharey=True, squeeze=False)[0]
        scores, jitter = panels[0], random.Random(0)
        for row, name in enumerate(names):
            if values := result.values(name):
                heights = [row + jitter.uniform(-0.25, 0.25) for _ in values]
                scores.scatter(values, heights, s=12, color=GREY, alpha=0.45, linewidths=0)
                _mark(scores, row, fmean(values), result.interval(name), BLUE)
        scores.set_yticks(range(len(names)), [name[:24] for name in names])
        scores.set_ylim(len(names) - 0.5, -0.5)
        scores.set_title(say("result.chart_scores"), loc="left", fontsize=10.5)
        scores.set_xlabel(result.measure.name)
        if result.real:
            gaps = panels[1]
            gaps.axvline(0, color=GREY, linestyle="--", linewidth=1)
            for row, contrast in enumerate(result.contrasts, 1):
                if contrast.difference is not None:
                    _mark(
                        gaps, row, contrast.difference, contrast.interval, ORANGE if contrast.found else BLUE
                    )
            gaps.set_title(say("result.chart_gaps", a=result.baseline[:24]), loc="left", fontsize=10.5)
            gaps.set_xlabel(say("result.chart_zero"))
            gaps.tick_params(left=False)
        if result.scale.rate:
            scores.set_xlim(-0.04, 1.04)
            for panel in panels:
                panel.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        drawn.supxlabel(result.source, x=0.01, ha="left", fontsize=9, color="#555555")
        return Chart.of(drawn, f"{result.verdict}\n{result.source}")


def _mark(panel: Any, row: int, mean: float, ends: tuple[float, float] | None, colour: str) -> None:
    if ends:
        panel.plot(ends, [row, row], color=colour, linewidth=2.5, solid_capstyle="butt")
    panel.plot([mean], [row], "o", color=colour, markersize=8, markeredgecolor="white")
