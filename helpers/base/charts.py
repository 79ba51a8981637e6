"""Charts: PNG on white, with the course's own font, so that Hangul shows on any computer and in any theme."""

import io
from collections.abc import Callable
from functools import cache
from typing import Any

from .cards import Chart
from .messages import say
from .paths import DATA
from .runtime import IN_BROWSER

BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#8a8a8a"  # colour-blind safe
PERCENT = "{x:.0%}"  # an axis formatter


@cache
def _font() -> str:
    from matplotlib import font_manager

    path = str(DATA / "fonts" / "NanumSquareR.ttf")
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()


def chart(paint: Callable[[Any], None], size: tuple[float, float], alt: str, source: str = "") -> Chart:
    """What `paint` draws on a Figure in the course's style, above `source`. The learner's style is untouched."""
    words = f"{alt}\n{source}".strip()
    if IN_BROWSER:
        return Chart(b"", f"{say('view.no_charts')}\n{words}")
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    style: Any = {
        "font.family": [_font(), "DejaVu Sans"],
        "font.size": 10.5,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with rc_context(style):
        drawn = Figure(figsize=size, dpi=100, layout="constrained", facecolor="white")
        paint(drawn)
        if source:
            drawn.supxlabel(source, x=0.01, ha="left", fontsize=9, color="#555555")
        buffer = io.BytesIO()
        drawn.savefig(buffer, format="png", metadata={"Software": None})
    return Chart(buffer.getvalue(), words)
