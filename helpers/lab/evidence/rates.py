"""A rate with its interval, in words and as a chart. A rate is (runs that called, runs, different sums)."""

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from ...base.messages import say
from ..trials.stats import wilson

if TYPE_CHECKING:
    from ...base.charts import Chart


def interval(count: int, runs: int, sums: int) -> tuple[float, float]:
    # Repeats of one sum are not independent, so the interval is as wide as the number of sums makes it.
    share: Any = count * sums / runs if runs else 0
    return wilson(share, sums)


def rate_text(count: int, runs: int, sums: int) -> str:
    low, high = interval(count, runs, sums)
    return f"{count}/{runs} ({low * 100:.0f}–{high:.0%})" if runs else "–"


def rate_chart(rates: Mapping[str, tuple[int, int, int]], source: str) -> "Chart":
    from ...base.charts import BLUE, Chart, figure

    with figure(7, 1.3 + 0.42 * len(rates)) as drawn:
        axes = drawn.add_subplot()
        for row, (count, runs, sums) in enumerate(rates.values()):
            if runs:
                axes.plot(interval(count, runs, sums), [row, row], color=BLUE, linewidth=5, alpha=0.35)
                axes.plot([count / runs], [row], "o", color=BLUE, markersize=8)
        axes.set_yticks(range(len(rates)), [f"{arm}  {rate[0]}/{rate[1]}" for arm, rate in rates.items()])
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0%", "25%", "50%", "75%", "100%"])
        axes.set(xlim=(-0.03, 1.03), ylim=(len(rates) - 0.5, -0.5), xlabel=say("evidence.axis"))
        drawn.supxlabel(source, x=0.01, ha="left", fontsize=9, color="#555555")
        lines = [f"{arm}: {rate_text(*rate)}" for arm, rate in rates.items()]
        return Chart.of(drawn, "\n".join([say("evidence.axis"), *lines, source]))
