"""How often an experiment of a given size finds a gain that is really there. Random numbers, and no model.

Each simulated inquiry has its own chance of a correct plan, drawn from a beta distribution that gives the
chosen accuracy and the chosen disagreement between two identical runs. B always gets a random share of the
inquiries right and is A on the rest. (A gain spread thinly over all inquiries would make repeats look better.)
Each simulated experiment is judged by the test that `compare` uses.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Annotated, Any

from pydantic import Field

from ...base.cards import (
    BLUE,
    GREEN,
    GREY,
    ORANGE,
    PERCENT,
    RED,
    Card,
    Chart,
    Displayable,
    Table,
    Text,
    chart,
)
from ...base.checks import Count, Whole, checked, require_installed
from ...base.errors import InputError
from ...base.messages import say
from ..trials import stats

Size = Annotated[Count, Field(le=2000)]
Share = Annotated[float, Field(ge=0, le=1)]


@dataclass(frozen=True)
class Power(Displayable):
    found: Mapping[int, Mapping[float, float]]  # inquiries -> true gain -> share of experiments with p < 0.05
    repeats: int
    baseline: float
    disagreement: float
    runs: int

    @property
    def gains(self) -> list[float]:
        return list(next(iter(self.found.values())))

    def card(self) -> Card:
        headers = [say("power.inquiries"), say("view.requests"), *map(_label, self.gains)]
        rows = [
            [size, 2 * size * self.repeats, *(f"{share:.0%}" for share in shares.values())]
            for size, shares in self.found.items()
        ]
        assumed = say(
            "power.assumed",
            baseline=self.baseline,
            disagreement=self.disagreement,
            repeats=self.repeats,
            runs=self.runs,
        )
        return Card(say("power.title"), [Table(headers, rows), Text(assumed)], say("power.source"))

    def chart(self) -> Chart:
        colours = (GREY, BLUE, ORANGE, GREEN, RED)

        def paint(drawn: Any) -> None:
            panel = drawn.subplots()
            for number, gain in enumerate(self.gains):
                shares = [shares[gain] for shares in self.found.values()]
                look: Any = {"color": colours[number % 5], "marker": "xos^D"[number % 5]}
                panel.plot(list(self.found), shares, label=_label(gain), **look)
            panel.set(xlabel=say("power.inquiries"), xticks=list(self.found), ylim=(-0.03, 1.03))
            panel.set_title(say("power.title"), loc="left", fontsize=10.5)
            panel.yaxis.set_major_formatter(PERCENT)
            drawn.legend(loc="outside right center", frameon=False, reverse=True)

        return chart(paint, (7.6, 3.6), self.card().blocks[0].text(), say("power.source"))


@checked
def simulate_power(
    sizes: Size | Annotated[tuple[Size, ...], Field(min_length=1)] = (20, 40, 80, 160, 240),
    *,
    gains: Share | Annotated[tuple[Share, ...], Field(min_length=1)] = (0.0, 0.05, 0.10, 0.20),
    repeats: Annotated[Count, Field(le=50)] = 1,
    baseline: Annotated[float, Field(ge=0.01, le=0.99)] = 0.75,
    disagreement: Annotated[float, Field(ge=0.001)] = 0.11,
    runs: Annotated[Count, Field(le=20_000)] = 400,
    seed: Annotated[Whole, Field(ge=0, le=10**9)] = 0,
) -> Power:
    """Simulate `runs` experiments for each number of inquiries and each true gain in accuracy."""
    require_installed("simulate_power")
    import numpy as np

    counts = sorted(set(sizes)) if isinstance(sizes, tuple) else [sizes]
    true_gains = gains if isinstance(gains, tuple) else [gains]
    most = 2 * baseline * (1 - baseline)  # reached when every inquiry is equally hard
    for name, value, high in (("disagreement", disagreement, most), ("gains", max(true_gains), 1 - baseline)):
        if value > high + 1e-9:
            raise InputError(say("power.too_high", name=name, value=value, high=high))
    weight = disagreement / max(most - disagreement, 1e-9)
    draw = np.random.RandomState(seed)  # the generator whose stream NumPy has frozen

    found: dict[int, dict[float, float]] = {}
    for size in counts:
        chances = draw.beta(weight * baseline, weight * (1 - baseline), (runs, size))
        before = draw.binomial(repeats, chances)
        for gain in true_gains:
            mended = draw.random_sample(chances.shape) < gain / (1 - baseline)
            after = draw.binomial(repeats, np.where(mended, 1, chances))
            alarms = sum(stats.sign_flip(row[row != 0].tolist()) < stats.ALPHA for row in after - before)
            found.setdefault(size, {})[gain] = alarms / runs
    return Power(found, repeats, baseline, disagreement, runs)


def _label(gain: float) -> str:
    return say("power.gain", points=f"{gain * 100:.3g}") if gain else say("power.no_gain")
