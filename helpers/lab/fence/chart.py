"""The fence's rates as a picture: a panel for each test, a bar for each way of asking."""

from collections.abc import Mapping

from matplotlib.ticker import PercentFormatter

from ...base.charts import BLUE, Chart, figure
from ...base.messages import say
from .result import Rate, arm_label


def draw(rates: Mapping[str, Mapping[str, Rate | None]], source: str) -> Chart:
    measured = {
        test: {arm: rate for arm, rate in by_arm.items() if rate}
        for test, by_arm in rates.items()
        if any(by_arm.values())
    }
    with figure(9.2, 2.9) as drawn:
        panels = drawn.subplots(1, len(measured), sharey=True, squeeze=False)[0]
        for panel, (test, by_arm) in zip(panels, measured.items(), strict=True):
            for row, rate in enumerate(by_arm.values()):
                low, high = rate.interval
                panel.barh(row, rate.passed / rate.total, height=0.62, color=BLUE, alpha=0.55)
                panel.plot([low, high], [row, row], color="black", linewidth=1.2, marker="|", clip_on=False)
                panel.text(high + 0.04, row, f"{rate.passed}/{rate.total}", va="center", fontsize=9.5)
            panel.set_title(say(f"fence.{test}"), loc="left", fontsize=11)
            panel.set_xlim(0, 1.32)  # room for the count beside a full bar
            panel.set_xticks([0, 0.5, 1])
            panel.spines["bottom"].set_bounds(0, 1)
            panel.xaxis.set_major_formatter(PercentFormatter(1))
            panel.set_yticks(range(len(by_arm)), [arm_label(arm) for arm in by_arm])
        panels[0].invert_yaxis()
        drawn.supxlabel(f"{say('fence.whiskers')}\n{source}", x=0.01, ha="left", fontsize=9, color="#555555")
        lines = [
            f"{say(f'fence.{test}')}: "
            + "; ".join(f"{arm_label(arm)} {rate}" for arm, rate in by_arm.items())
            for test, by_arm in measured.items()
        ]
        return Chart.of(drawn, "\n".join([*lines, source]))
