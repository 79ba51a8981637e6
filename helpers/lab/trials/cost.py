"""What a run will cost, and how far it has come."""

import math
import sys
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from ...base.cards import Card, Displayable, Text
from ...base.messages import say
from ...engines import LLM

# What an experiment returns with `dry_run=True`: a Cost. As Any, it leaves the usual result's type usable.
OrCost = Any


def seconds_a_request(llm: LLM, concurrency: int, pace: float | None = None) -> float:
    """`pace` is how long this model's earlier requests took."""
    return max((pace or llm.info.seconds_per_reply) / concurrency, 60 / llm.rpm if llm.rpm else 0)


@dataclass(frozen=True, kw_only=True)
class Cost(Displayable):
    trials: int
    saved: int  # of those, finished earlier
    requests: int  # still to be sent; 0 when no server is asked
    minutes: float
    timed: bool  # whether `minutes` rests on this model's earlier trials, or on a guess
    source: str
    notes: tuple[str, ...] = ()

    @property
    def line(self) -> str:
        if not self.requests:
            return say("trials.cost_none", trials=self.trials)
        key = "trials.cost_timed" if self.timed else "trials.cost_guessed"
        minutes = math.ceil(self.minutes)
        return say(key, trials=self.trials, saved=self.saved, requests=self.requests, minutes=minutes)

    def card(self) -> Card:
        blocks = [Text(line) for line in (self.line, *self.notes)]
        return Card(say("trials.cost"), blocks, self.source, "warn" if self.notes else "plain")


@dataclass(frozen=True, kw_only=True)
class Progress(Displayable):
    done: int  # saved, new and failed trials alike
    total: int
    requests: int  # sent by this run
    cost: Cost  # as estimated before the first request
    elsewhere: bool = False  # another run has the experiment, and this one is waiting for it

    @property
    def line(self) -> str:
        line = say("trials.progress", done=self.done, total=self.total, requests=self.requests)
        return f"{line} · {say('trials.elsewhere')}" if self.elsewhere else line

    def card(self) -> Card:
        filled = 24 * self.done // max(self.total, 1)
        bar = Text(f"{'█' * filled}{'░' * (24 - filled)}  {self.line}")
        return Card("", [*self.cost.card().blocks, bar], self.cost.source)


def notebook_progress() -> Callable[[Progress], None]:
    """One output that updates in place. It appears only when requests go to a server, and shows no clock."""
    from IPython.core.getipython import get_ipython
    from IPython.display import DisplayHandle

    handle, shown = DisplayHandle(), False

    def show(progress: Progress) -> None:
        nonlocal shown
        if not progress.cost.requests:
            return
        if get_ipython() is not None:
            handle.display(progress, update=shown)
        elif progress.cost.notes and not shown:  # a script gets no bar, but must hear where its text goes
            print(*progress.cost.notes, sep="\n", file=sys.stderr)
        shown = True

    return show
