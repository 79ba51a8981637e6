"""Charts: PNG on white, with the course's own font, so that Hangul shows on any computer and in any theme."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from .cards import Chart
from .paths import DATA

BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#8a8a8a"  # colour-blind safe


@cache
def _font() -> str:
    path = str(DATA / "fonts" / "NanumSquareR.ttf")
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """A figure in the course's style. The learner's own style is untouched."""
    style: Any = {
        "font.family": [_font(), "DejaVu Sans"],
        "font.size": 10.5,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with rc_context(style):
        yield Figure(figsize=(width, height), dpi=100, layout="constrained", facecolor="white")


def finished(drawn: Figure, alt: str, source: str = "") -> Chart:
    """Call it inside the `figure` block. `source` goes under the picture."""
    if source:
        drawn.supxlabel(source, x=0.01, ha="left", fontsize=9, color="#555555")
    buffer = io.BytesIO()
    drawn.savefig(buffer, format="png", metadata={"Software": None})
    return Chart(buffer.getvalue(), f"{alt}\n{source}".strip())
