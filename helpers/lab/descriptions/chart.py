"""The pictures of scored plans."""

import random
from collections.abc import Mapping, Sequence
from statistics import fmean
from typing import Any

from ...base.cards import Chart
from ...base.charts import BLUE, GREY, ORANGE, PERCENT, chart
from ...base.messages import say
from ..trials.analysis import Contrast
from ..trials.rates import Rate


def draw_comparison(
    scores: Mapping[str, tuple[list[float], tuple[float, float] | None]],
    contrasts: Sequence[Contrast],
    measure: str,
    rate: bool,
    alt: str,
    source: str,
) -> Chart:
    """The scores on the left. On the right the differences, if there are any to draw."""

    def paint(drawn: Any) -> None:
        panels = drawn.subplots(1, 2 if contrasts else 1, sharey=True, squeeze=False)[0]
        left, jitter = panels[0], random.Random(0)
        for row, (values, ends) in enumerate(scores.values()):
            if values:
                heights = [row + jitter.uniform(-0.25, 0.25) for _ in values]
                left.scatter(values, heights, s=12, color=GREY, alpha=0.45, linewidths=0)
                _mark(left, row, fmean(values), ends, BLUE)
        left.set_yticks(range(len(scores)), [name[:24] for name in scores])
        left.set(ylim=(len(scores) - 0.5, -0.5), xlabel=measure)
        left.set_title(say("result.chart_scores"), loc="left", fontsize=10.5)
        for gaps in panels[1:]:
            gaps.axvline(0, color=GREY, linestyle="--", linewidth=1)
            for row, contrast in enumerate(contrasts, 1):
                if contrast.difference is not None:
                    _mark(
                        gaps, row, contrast.difference, contrast.interval, ORANGE if contrast.found else BLUE
                    )
            gaps.set_title(say("result.chart_gaps", a=next(iter(scores))[:24]), loc="left", fontsize=10.5)
            gaps.set_xlabel(say("result.chart_zero"))
            gaps.tick_params(left=False)
        if rate:
            left.set_xlim(-0.04, 1.04)
            for panel in panels:
                panel.xaxis.set_major_formatter(PERCENT)

    return chart(paint, (8.6, 1.5 + 0.45 * len(scores)), alt, source)


def draw_prices(prices: Mapping[str, tuple[float, Rate]], source: str) -> Chart:
    def paint(drawn: Any) -> None:
        panel = drawn.subplots()
        for number, (name, (tokens, rate)) in enumerate(prices.items()):
            if rate.total:
                look: Any = {"color": f"C{number}"}
                panel.plot([tokens, tokens], rate.interval, alpha=0.5, **look)
                panel.plot(
                    tokens, rate.passed / rate.total, "os^DvPX*"[number % 8], label=f" {name[:24]}", **look
                )
        panel.set(xlabel=say("result.chart_tokens"), ylim=(0, 1))
        panel.set_title(say("result.chart_price"), loc="left", fontsize=10.5)
        panel.yaxis.set_major_formatter(PERCENT)
        drawn.legend(loc="outside right center", frameon=False)

    lines = [f"{name}: {rate}, {tokens:.0f}" for name, (tokens, rate) in prices.items()]
    return chart(paint, (8.6, 3.8), "\n".join(lines), source)


def draw_errors(counts: Mapping[str, tuple[int, int]], source: str) -> Chart:
    """For each task type, how often it was missed and how often it was extra."""

    def paint(drawn: Any) -> None:
        panel = drawn.subplots()
        for side, (name, colour) in enumerate({"missed": BLUE, "extra": ORANGE}.items()):
            rows = [row + 0.38 * side - 0.19 for row in range(len(counts))]
            bars = panel.barh(
                rows,
                [pair[side] for pair in counts.values()],
                0.36,
                color=colour,
                label=say(f"result.{name}"),
            )
            panel.bar_label(bars, padding=3, fontsize=9.5)
        panel.set_yticks(range(len(counts)), [name[:24] for name in counts])
        panel.invert_yaxis()
        panel.locator_params(axis="x", integer=True)
        panel.set_title(say("result.chart_errors"), loc="left", fontsize=10.5)
        drawn.legend(loc="outside right center", frameon=False)

    lines = [
        f"{name}: {say('result.missed')} {a}, {say('result.extra')} {b}" for name, (a, b) in counts.items()
    ]
    return chart(paint, (7.4, 1.3 + 0.55 * len(counts)), "\n".join(lines), source)


def _mark(panel: Any, row: int, mean: float, ends: tuple[float, float] | None, colour: str) -> None:
    if ends:
        panel.plot(ends, [row, row], color=colour, linewidth=2.5, solid_capstyle="butt")
    panel.plot([mean], [row], "o", color=colour, markersize=8, markeredgecolor="white")
