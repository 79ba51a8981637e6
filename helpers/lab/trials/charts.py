"""The lab's two charts: bars, and means with their intervals."""

import random
from collections.abc import Mapping
from typing import Any

from ...base.cards import BLUE, GREY, ORANGE, PERCENT, Chart, chart
from ...base.messages import say
from .results import Results
from .stats import Rate


def bars(panels: Mapping[str, Mapping[str, Rate | int]], source: str, alt: str = "") -> Chart:
    """Panels side by side, with the same names down each. A bar is a count, or a rate with its interval."""
    every = [bar for panel in panels.values() for bar in panel.values()]
    counts = [bar for bar in every if isinstance(bar, int)]

    def paint(drawn: Any) -> None:
        axes = drawn.subplots(1, len(panels), sharex=True, sharey=True, squeeze=False)[0]
        for axis, (title, panel) in zip(axes, panels.items(), strict=True):
            for row, bar in enumerate(panel.values()):
                _draw_bar(axis, row, bar)
            axis.set_title(title, loc="left", fontsize=11)
            axis.set_yticks(range(len(panel)), [name[:100] for name in panel])
            if counts:
                axis.set_xlim(0, 1.15 * max(1, *counts))
                axis.locator_params(axis="x", integer=True)
            else:
                axis.set(xlim=(0, 1.32), xticks=[0, 0.5, 1])  # with room for the count beside a full bar
                axis.spines["bottom"].set_bounds(0, 1)
                axis.xaxis.set_major_formatter(PERCENT)
        axes[0].invert_yaxis()

    lines = [
        f"{title}: " + "; ".join(f"{k} {bar}" for k, bar in panel.items()) for title, panel in panels.items()
    ]
    size = max(7, 2.3 * len(panels)), 1.3 + 0.4 * max(map(len, panels.values()))
    return chart(
        paint, size, alt or "\n".join(lines), source if counts else f"{say('trials.whiskers')}\n{source}"
    )


def _draw_bar(axis: Any, row: int, bar: Rate | int) -> None:
    if isinstance(bar, int):
        axis.bar_label(axis.barh(row, bar, height=0.62, color=BLUE, alpha=0.55), padding=3, fontsize=9.5)
    elif bar.total:
        axis.barh(row, bar.passed / bar.total, height=0.62, color=BLUE, alpha=0.55)
        axis.plot(bar.interval, [row, row], color="black", linewidth=1.2, marker="|", clip_on=False)
        axis.text(bar.interval[1] + 0.04, row, f"{bar.passed}/{bar.total}", va="center", fontsize=9.5)


def intervals(results: Results) -> Chart:
    """Each arm's scores on the left. On the right its difference from the baseline, if there is one to draw."""
    contrasts = results.contrasts if results.real else []

    def paint(drawn: Any) -> None:
        panels = drawn.subplots(1, 2 if contrasts else 1, sharey=True, squeeze=False)[0]
        left, jitter = panels[0], random.Random(0)
        for row, arm in enumerate(results.arms):
            heights = [row + jitter.uniform(-0.25, 0.25) for _ in results.values(arm)]
            left.scatter(results.values(arm), heights, s=12, color=GREY, alpha=0.45, linewidths=0)
            _mark(left, row, results.mean(arm), results.mean_interval(arm), BLUE)
        left.set_yticks(range(len(results.arms)), [name[:24] for name in results.arms])
        left.set(ylim=(len(results.arms) - 0.5, -0.5), xlabel=results.measure)
        left.set_title(say("result.chart_scores"), loc="left", fontsize=10.5)
        for gaps in panels[1:]:
            gaps.axvline(0, color=GREY, linestyle="--", linewidth=1)
            for row, contrast in enumerate(contrasts, 1):
                _mark(gaps, row, contrast.difference, contrast.interval, ORANGE if contrast.found else BLUE)
            gaps.set_title(say("result.chart_gaps", a=results.arms[0][:24]), loc="left", fontsize=10.5)
            gaps.set_xlabel(say("result.chart_zero"))
            gaps.tick_params(left=False)
        if results.scale.rate:
            left.set_xlim(-0.04, 1.04)
            for panel in panels:
                panel.xaxis.set_major_formatter(PERCENT)

    return chart(paint, (8.6, 1.5 + 0.45 * len(results.arms)), results.verdict, results.source)


def _mark(panel: Any, row: int, mean: float | None, ends: tuple[float, float] | None, colour: str) -> None:
    if ends:
        panel.plot(ends, [row, row], color=colour, linewidth=2.5, solid_capstyle="butt")
    if mean is not None:
        panel.plot([mean], [row], "o", color=colour, markersize=8, markeredgecolor="white")
