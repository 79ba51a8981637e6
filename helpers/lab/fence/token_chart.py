"""Drawing a TokenPicture: the reply as a row of boxes, and under it the model's wishes where it was blocked."""

import textwrap
from collections.abc import Sequence
from typing import Any

from matplotlib import font_manager, rcParams
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.patches import Rectangle

from ...base.cards import BLUE, GREY, RED, Chart, chart
from ...base.messages import say
from .pieces import Piece, percent, spelled

# Everything is laid out in pixels, from the top left.
_WIDTH, _MARGIN, _ROW, _BAR = 900, 14, 38, 22
_SIZE, _SMALL = 11, 9
_MOST_DETAILS = 6
_FILLS = {"wanted": "#e3eef6", "passed_over": "#ffffff", "blocked": "#f8d3bb"}
_EDGES = {"wanted": "#b5cfe2", "passed_over": "#555555", "blocked": RED}


def draw(pieces: Sequence[Piece], title: str, source: str, cut_off: bool, alt: str) -> Chart:
    def paint(drawn: Any) -> None:
        drawn.set_layout_engine("none")
        page = _Page(drawn.add_axes((0, 0, 1, 1)))
        page.write(_MARGIN, 20, textwrap.shorten(title, 70, placeholder="…"), 12)
        y = _reply(page, pieces, cut_off, 62) + _ROW + 4
        for fate in _FILLS:
            page.box(_MARGIN, y, 22, 14, fate)
            page.write(_MARGIN + 30, y, say(f"tokens.{fate}"), _SMALL)
            y += 20
        page.write(_MARGIN, y, say("tokens.marks"), _SMALL, "#555555")
        y += 36
        details = [piece for piece in pieces if piece.fate == "blocked"][:_MOST_DETAILS]
        for start in range(0, len(details), 2):
            for column, piece in enumerate(details[start : start + 2]):
                _draw_choices(page, piece, start + column + 1, _MARGIN + column * _WIDTH / 2, y)
            y += 5 * _BAR + 16
        if not details:
            page.write(_MARGIN, y, say("tokens.none_blocked"), _SIZE)
            y += 30
        page.write(_MARGIN, y, source, _SMALL, "#555555")
        page.axes.set(xlim=(0, _WIDTH), ylim=(y + 16, 0))
        page.axes.set_axis_off()
        drawn.set_figheight((y + 16) / 100)

    return chart(paint, (_WIDTH / 100, 1), alt)


class _Page:
    def __init__(self, axes: Axes) -> None:
        self.axes = axes
        self._ruler: Any = RendererAgg(1, 1, 100)  # type: ignore[no-untyped-call]
        paths = [font_manager.findfont(family) for family in rcParams["font.family"]]
        self._fonts = [font_manager.get_font(path) for path in paths]

    def _drawable(self, text: str) -> str:
        """A model may write any character, and the two fonts lack most."""
        return "".join(c if any(f.get_char_index(ord(c)) for f in self._fonts) else "□" for c in text)

    def width(self, text: str) -> float:
        font = font_manager.FontProperties(size=_SIZE)
        return float(self._ruler.get_text_width_height_descent(self._drawable(text), font, False)[0])

    def write(self, x: float, y: float, text: str, size: int, color: str = "black", ha: str = "left") -> None:
        self.axes.text(x, y + size / 2, self._drawable(text), size=size, color=color, ha=ha, va="baseline")

    def box(self, x: float, y: float, width: float, height: float, fate: str) -> None:
        line = "--" if fate == "passed_over" else "-"
        corner, thick = (x, y - height / 2), 1.6 if fate == "blocked" else 0.8
        self.axes.add_patch(
            Rectangle(corner, width, height, fc=_FILLS[fate], ec=_EDGES[fate], ls=line, lw=thick)
        )


def _reply(page: _Page, pieces: Sequence[Piece], cut_off: bool, y: float) -> float:
    """Returns the height of the last row."""
    x, number = float(_MARGIN), 0
    for piece in pieces:
        label = spelled(piece.text)[:40]
        width = max(page.width(label) + 10, 16)
        if x + width > _WIDTH - _MARGIN - 20:
            x, y = _MARGIN, y + _ROW
        page.box(x, y, width, 23, piece.fate)
        page.write(x + width / 2, y, label, _SIZE, ha="center")
        if piece.fate == "blocked":
            number += 1
            page.write(x, y - 19, str(number), _SMALL, RED)
        if piece.count > 1:
            page.write(x + width, y - 18, f"×{piece.count}", 8, "#555555", ha="right")
        x += width + 3
    if cut_off:
        page.write(x + 2, y, "…", _SIZE)
    return y


def _draw_choices(page: _Page, piece: Piece, number: int, x: float, y: float) -> None:
    page.write(x, y, say("tokens.place", number=number), _SIZE, RED)
    choices = list(piece.wishes[:3])
    taken = next(
        (
            i
            for i, (token, p) in enumerate(choices)
            if token == piece.written[0] and abs(p - piece.written[1]) < 1e-4
        ),
        None,
    )
    if taken is None:
        taken, choices = len(choices), [*choices, piece.written]
    for row, (token, chance) in enumerate(choices):
        y += _BAR
        colour, length = RED if row == 0 else BLUE if row == taken else GREY, max(chance * 190, 1.5)
        note = say("tokens.refused") if row == 0 else say("tokens.written") if row == taken else ""
        page.write(x + 130, y, spelled(token)[:20], 10, ha="right")
        page.axes.add_patch(Rectangle((x + 138, y - 7), length, 14, fc=colour))
        page.write(x + 144 + length, y, f"{percent(chance)}  {note}", 10)
