"""Lesson 08's picture: when each task ran."""

from collections.abc import Mapping, Sequence

from ..base.cards import Chart
from ..base.charts import BLUE, RED, figure, finished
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

    lines = []
    with figure(8, 0.8 + sum(0.5 + 0.32 * len(steps) for steps in panels.values())) as drawn:
        heights = [len(steps) for steps in panels.values()]
        axes = drawn.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
        for axis, (name, steps) in zip(axes, panels.items(), strict=True):
            begin = min(step.cost.started for step in steps)
            starts, lengths = (
                [step.cost.started - begin for step in steps],
                [step.cost.seconds for step in steps],
            )
            names = [f"{number}. {glossed(step.task.task_type)}" for number, step in enumerate(steps, 1)]
            axis.barh(
                names, lengths, left=starts, height=0.6, color=[BLUE if step.ok else RED for step in steps]
            )
            axis.invert_yaxis()
            end = max(start + length for start, length in zip(starts, lengths, strict=True))
            requests = sum(step.cost.requests for step in steps)
            lines.append(say("run.timeline_title", name=name, seconds=end, requests=requests))
            axis.set_title(lines[-1], loc="left", fontsize=11)
        sources = " · ".join(dict.fromkeys(step.source for steps in panels.values() for step in steps))
        lines.append(f"{say('run.timeline_delayed' if added_delay else 'run.timeline_axis')}\n{sources}")
        axes[-1].set_xlabel(lines[-1])
        return finished(drawn, "\n".join(lines))
