"""`show`, which displays anything in the course, and `timeline`, which draws when each task ran."""

import inspect
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from pydantic import BaseModel

from ..base.cards import BLUE, RED, Card, Chart, Code, Displayable, Text, chart
from ..base.errors import InputError
from ..base.messages import say
from ..planning.run import Run
from ..planning.steps import Step
from ..planning.views import json_block, plan_card, rows_table, with_gloss

# For an encoding that lacks them, such as that of a pipe on Korean Windows.
_PLAINER = str.maketrans({"✓": "[ok]", "✗": "[x]", "⚠": "[!]", "≈": "~", "–": "-", "−": "-"})


def show(value: Any, title: str = "", *, source: str = "") -> None:
    """Display a plan, a run, a list of dicts (as a table), JSON, or a function's source. Outside a notebook, print it."""
    card = as_card(value, title)
    if source:  # said once, and not again by each card inside
        inner = [
            replace(b, source="") if isinstance(b, Card) and b.source == source else b for b in card.blocks
        ]
        card = replace(card, blocks=inner, source=source)
    if get_ipython() is None:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        text = str(card) if encoding.lower().startswith("utf") else str(card).translate(_PLAINER)
        print(text.encode(encoding, "replace").decode(encoding))
    else:
        display(card)


def as_card(value: Any, title: str = "") -> Card:
    if isinstance(value, Displayable):
        return replace(value.card(), title=title) if title else value.card()
    if isinstance(value, Chart):
        return Card(title, [value])
    parts = value if isinstance(value, list | tuple) and value else [value]
    if all(inspect.isclass(part) or inspect.isfunction(part) for part in parts):
        with suppress(OSError, TypeError):  # a class that was typed in a cell has no file
            return Card(title, [Code("\n\n".join(map(inspect.getsource, parts)).rstrip())])
    if isinstance(value, BaseModel):
        return plan_card(value, title)
    if isinstance(value, list | tuple) and value and all(isinstance(row, Mapping) for row in value):
        return Card(title, [rows_table(value)])
    if isinstance(value, list | tuple) and value and all(isinstance(item, Displayable) for item in value):
        return Card(title, [item.card() for item in value])
    if isinstance(value, dict | list | tuple):
        return Card(title, [json_block(value)])
    return Card(title, [Text(str(value))])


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
                [f"{number}. {with_gloss(step.task.task_type)}" for number, step in enumerate(steps, 1)],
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
