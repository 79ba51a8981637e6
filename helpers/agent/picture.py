"""Runs as rows of turns, with the article's three causes marked where they act."""

from collections.abc import Sequence
from typing import Any

from ..base.cards import Chart
from ..base.charts import BLUE, GREEN, GREY, ORANGE, chart
from ..base.errors import InputError
from ..base.messages import say
from .requests import is_forced
from .turns import Trace, Turn
from .views import brief, label

_WIDTH, _HEIGHT = 0.86, 0.46


def draw(runs: Sequence[Trace]) -> Chart:
    if not all(isinstance(run, Trace) for run in runs):
        raise InputError(say("agent.not_a_run"))
    columns = max(4, *(len(run.turns) for run in runs))

    def paint(drawn: Any) -> None:
        from matplotlib.patches import Patch

        axes = drawn.add_subplot()
        for row, run in enumerate(runs):
            _row(axes, row, run)
        axes.set(xlim=(0.5, columns + 0.5), ylim=(len(runs) - 0.4, -0.4))
        axes.set_yticks(range(len(runs)), [label(run).replace(" · ", "\n") for run in runs])
        axes.set_xticks(range(1, columns + 1), [say("agent.turn_number", n=n + 1) for n in range(columns)])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        key = [
            Patch(facecolor=(ORANGE, 0.35), label=say("agent.key_schema")),
            Patch(facecolor="white", edgecolor="black", linewidth=2.2, label=say("agent.key_forced")),
            Patch(facecolor=(GREEN, 0.35), label="validate"),
        ]
        axes.legend(
            handles=key, loc="upper left", bbox_to_anchor=(0, 0), ncols=3, frameon=False, fontsize=9.5
        )

    sources = "; ".join(dict.fromkeys(run.source for run in runs))
    lines = [
        f"{label(run)}: {' → '.join(_names(turn, ' + ') for turn in run.turns)} "
        f"({say(f'agent.ended_{run.ended}')})"
        for run in runs
    ]
    return chart(paint, (min(2.6 + 1.3 * columns, 16), 1.25 + 0.85 * len(runs)), "\n".join(lines), sources)


def _row(axes: Any, row: int, run: Trace) -> None:
    from matplotlib.patches import FancyBboxPatch

    for number, turn in enumerate(run.turns, 1):
        forced = number <= len(run.requests) and is_forced(run.requests[number - 1])
        box = FancyBboxPatch(
            (number - _WIDTH / 2, row - _HEIGHT / 2),
            _WIDTH,
            _HEIGHT,
            boxstyle="round,pad=0,rounding_size=0.04",
            facecolor=(_colour(turn, run), 0.3),
            edgecolor="black" if forced else GREY,
            linewidth=2.2 if forced else 0.8,
        )
        axes.add_patch(box)
        axes.text(number, row, _names(turn, "\n"), ha="center", va="center", fontsize=9.5)
        if number > 1:
            axes.plot([number - 1 + _WIDTH / 2, number - _WIDTH / 2], [row, row], color=GREY, linewidth=1)
    last = max(len(run.turns), 1)
    ending = say(f"agent.ended_{run.ended}")
    ending = say("agent.key_exit", how=ending) if run.ended == "answer_tool" else ending
    x, side = (last + _WIDTH / 2, "right") if last > 2 else (1 - _WIDTH / 2, "left")
    axes.text(x, row + _HEIGHT / 2 + 0.06, ending, ha=side, va="top", fontsize=9)


def _names(turn: Turn, joint: str) -> str:
    names = [brief(call.name, 14) + (" ✗" if call.error else "") for call in turn.calls]
    if len(names) > 2:
        names = [names[0], f"+{len(names) - 1}"]
    return joint.join(names) or say("agent.text")


def _colour(turn: Turn, run: Trace) -> str:
    names = [call.name for call in turn.calls]
    if run.answer_tool in names:
        return ORANGE
    return GREEN if "validate" in names else BLUE if names else GREY
