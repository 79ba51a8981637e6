"""Lesson 08's picture: when each task ran."""

from collections.abc import Mapping, Sequence
from typing import Any

from ..base.cards import Chart
from ..base.charts import BLUE, RED, chart
from ..base.errors import InputError
from ..base.messages import say
from ..planning.steps import Run, Step
from ..planning.views import glossed


def timeline(runs: Mapping[str, Run | Sequence[Step]], *, added_delay: bool = False) -> Chart:
    """One panel for each run, on one time axis. Pass `added_delay` if the workers were slowed on purpose."""
    if not isinstance(runs, Mapping):
        raise InputError(say("run.timeline_input"))
    panels = {name: run.steps if isinstance(run, Run) else list(run) for name, run in runs.items()}
    if not panels or not all(panels.values()):
        raise InputError(say("run.timeline_input"))

    starts = {name: [step.cost.started for step in steps] for name, steps in panels.items()}
    titles = [
        say(
            "run.timeline_title",
            name=name,
            seconds=max(step.cost.started + step.cost.seconds for step in steps) - min(starts[name]),
            requests=sum(step.cost.requests for step in steps),
        )
        for name, steps in panels.items()
    ]
    sources = " · ".join(dict.fromkeys(step.source for steps in panels.values() for step in steps))
    footer = f"{say('run.timeline_delayed' if added_delay else 'run.timeline_axis')}\n{sources}"

    def paint(drawn: Any) -> None:
        heights = [len(steps) for steps in panels.values()]
        axes = drawn.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for axis, title, (name, steps) in zip(axes, titles, panels.items(), strict=True):
            axis.barh(
                [f"{number}. {glossed(step.task.task_type)}" for number, step in enumerate(steps, 1)],
                [step.cost.seconds for step in steps],
                left=[start - min(starts[name]) for start in starts[name]],
                height=0.6,
                color=[BLUE if step.ok else RED for step in steps],
            )
            axis.invert_yaxis()
            axis.set_title(title, loc="left", fontsize=11)
        axes[-1].set_xlabel(footer)

    size = 8, 0.8 + sum(0.5 + 0.32 * len(steps) for steps in panels.values())
    return chart(paint, size, "\n".join([*titles, footer]))
