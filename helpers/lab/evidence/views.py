"""The evidence experiment's table and chart."""

from collections.abc import Callable
from statistics import fmean

from ...base.cards import Block, Chart, Table, Text
from ...base.messages import say
from ..trials.charts import bars
from ..trials.results import Results, rate_of


def blocks(results: Results, max_turns: int) -> list[Block]:
    names = ["arm", "validated", "answered", "right", "unbacked", "turns", "tokens", "seconds"]
    table = Table(
        [say(f"evidence.column_{name}") for name in names], [_line(results, arm) for arm in results.arms]
    )
    shown: list[Block] = [
        table,
        *(Text(results.finding.sentence(contrast)) for contrast in results.contrasts),
    ]
    if (rows := results.answered()) and not any(row["right"] for row in rows):
        shown.append(Text(say("evidence.none_right"), "strong"))
    legend = [say("evidence.legend", limit=max_turns)]
    if not results.info.live:
        legend.append(say("evidence.untimed"))
    return [*shown, Text(" ".join(legend), "muted")]


def _line(results: Results, arm: str) -> list[str]:
    rows = results.answered(arm)

    def count(column: str) -> str:
        rate = rate_of(rows, column)
        return f"{rate.passed}/{rate.total}" if rate.total else "–"

    def mean(column: str, write: Callable[[float], str]) -> str:
        values = [row[column] for row in rows if row[column] is not None]
        return write(fmean(values)) if values else "–"

    costs = [
        mean("turns", "{:.1f}".format),
        mean("tokens", "{:,.0f}".format),
        mean("seconds", lambda seconds: say("view.seconds", seconds=seconds)),
    ]
    return [arm, str(rate_of(rows)), *map(count, ("answered", "right", "unbacked")), *costs]


def chart(results: Results) -> Chart:
    return bars(
        {say("evidence.axis"): {arm: rate_of(results.answered(arm)) for arm in results.arms}}, results.source
    )
