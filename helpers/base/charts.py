"""Charts: PNG on white, with the course's own font, so that Hangul shows on any computer and in any theme."""

import base64
import io
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import Any

from matplotlib import font_manager, rc_context
from matplotlib.figure import Figure

from .paths import DATA

BLUE, ORANGE, GREEN, RED, GREY = "#0072b2", "#e69f00", "#009e73", "#d55e00", "#8a8a8a"  # colour-blind safe


@cache
def _font() -> str:
    path = str(DATA / "fonts" / "NanumSquareR.ttf")
    font_manager.fontManager.addfont(path)
    return font_manager.FontProperties(fname=path).get_name()


@contextmanager
def figure(width: float, height: float) -> Iterator[Figure]:
    """A figure in the course's style. Make the Chart inside the block; the learner's own style is untouched."""
    style: Any = {
        "font.family": [_font(), "DejaVu Sans"],
        "font.size": 10.5,
        "text.parse_math": False,
        "axes.spines.top": False,
        "axes.spines.right": False,
    }
    with rc_context(style):
        yield Figure(figsize=(width, height), dpi=100, layout="constrained", facecolor="white")


@dataclass(frozen=True, repr=False)
class Chart:
    png: bytes
    alt: str  # what the picture says, for plain text and screen readers

    @classmethod
    def of(cls, drawn: Figure, alt: str) -> "Chart":
        buffer = io.BytesIO()
        drawn.savefig(buffer, format="png", metadata={"Software": None})
        return cls(buffer.getvalue(), alt)

    def html(self) -> str:
        """For use inside a widget."""
        data = base64.b64encode(self.png).decode()
        return f'<img style="max-width:100%" alt="{escape(self.alt)}" src="data:image/png;base64,{data}">'

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return {"image/png": base64.b64encode(self.png).decode(), "text/plain": self.alt}

    def __repr__(self) -> str:
        return self.alt
