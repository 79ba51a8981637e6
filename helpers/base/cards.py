"""Cards and charts: how results look, as HTML and as plain text. Every block escapes the text that it is given.

Styles are inline, inherit the text colour and use translucent tints, so they work in an untrusted notebook and in both
themes. A chart is a PNG on white, drawn with the course's own font so that Hangul shows on any computer.
"""

import base64
import io
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from html import escape
from typing import Any, Literal

from .messages import say
from .paths import DATA
from .runtime import IN_BROWSER

_LINE = "1px solid rgba(128,128,128,0.35)"
_WRAP = "white-space:pre-wrap;overflow-wrap:break-word;word-break:keep-all"
_TONES = {"plain": "#4c8bd9", "good": "#2e9e5b", "warn": "#d9922e", "bad": "#d9534f"}
Tone = Literal["plain", "good", "warn", "bad"]


def _html(value: object) -> str:
    return escape(str(value)).replace("\n", "<br>")


@dataclass(frozen=True)
class Text:
    body: str
    style: Literal["plain", "strong", "muted"] = "plain"

    def html(self) -> str:
        look = {"plain": "", "strong": ";font-weight:bold", "muted": ";opacity:0.75;font-size:0.9em"}
        return f'<div style="margin:6px 0;line-height:1.5;{_WRAP}{look[self.style]}">{_html(self.body)}</div>'

    def text(self) -> str:
        return self.body


@dataclass(frozen=True)
class Code:
    body: str

    def html(self) -> str:
        look = "margin:6px 0;padding:8px;line-height:1.35;background-color:rgba(128,128,128,0.12)"
        return f'<pre style="{look};{_WRAP}">{escape(self.body)}</pre>'

    def text(self) -> str:
        return self.body


@dataclass(frozen=True)
class Link:
    label: str
    target: str  # one of the course's own files, and never a user's text

    def html(self) -> str:
        return f'<div style="margin:6px 0"><a href="{escape(self.target)}">{_html(self.label)}</a></div>'

    def text(self) -> str:
        return f"{self.label}: {self.target}"


@dataclass(frozen=True)
class Table:
    headers: Sequence[str]
    rows: Sequence[Sequence[object]]

    def html(self) -> str:
        look = f"text-align:left;vertical-align:top;padding:4px 10px;line-height:1.45;border-bottom:{_LINE}"

        def row(tag: str, cells: Sequence[object]) -> str:
            inner = "".join(f'<{tag} style="{look};max-width:none;{_WRAP}">{_html(c)}</{tag}>' for c in cells)
            return f'<tr style="background-color:transparent">{inner}</tr>'

        body = "".join(row("td", cells) for cells in self.rows)
        return (
            '<table style="border-collapse:collapse;table-layout:auto;margin:6px 0;font-size:1em;color:inherit">'
            f"<thead>{row('th', self.headers)}</thead><tbody>{body}</tbody></table>"
        )

    def text(self) -> str:
        rows = (self.headers, *self.rows)
        return "\n".join(" | ".join(str(cell).replace("\n", " / ") for cell in cells) for cells in rows)


@dataclass(frozen=True)
class Chips:
    """Short texts in a row of coloured boxes."""

    chips: Sequence[tuple[str, Tone]]
    alt: str = ""  # what plain text shows instead

    def html(self) -> str:
        look = "display:inline-block;margin:2px;padding:1px 5px;border:1px solid"
        boxes = (
            f'<span style="{look} {_TONES[tone]};background-color:{_TONES[tone]}'
            f'{"18" if tone == "plain" else "66"}">{_html(text)}</span>'
            for text, tone in self.chips
        )
        return f'<div style="margin:6px 0">{"".join(boxes)}</div>'

    def text(self) -> str:
        return self.alt or "\n".join(text for text, _ in self.chips)


@dataclass(frozen=True)
class Folded:
    """Detail that opens on a click."""

    title: str
    blocks: Sequence["Block"]

    def html(self) -> str:
        inner = "".join(block.html() for block in self.blocks)
        return f'<details><summary style="cursor:pointer">{_html(self.title)}</summary>{inner}</details>'

    def text(self) -> str:
        return "\n".join([self.title, *(block.text() for block in self.blocks)])


@dataclass(frozen=True, repr=False)
class Chart:
    png: bytes  # empty where nothing can draw
    alt: str  # what the picture says, for plain text and screen readers

    def html(self) -> str:
        if not self.png:
            return Card("", [Text(self.alt)]).html()
        data = base64.b64encode(self.png).decode()
        return f'<img style="max-width:100%" alt="{escape(self.alt)}" src="data:image/png;base64,{data}">'

    def text(self) -> str:
        return self.alt

    __repr__ = text

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        shown = {"image/png": base64.b64encode(self.png).decode()} if self.png else {"text/html": self.html()}
        return shown | {"text/plain": self.alt}


class Displayable:
    """Shows as its card in a notebook, and as the card's text in `print`."""

    def card(self) -> "Card":
        raise NotImplementedError

    def __str__(self) -> str:
        return self.card().text()

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        card = self.card()
        return {"text/html": card.html(), "text/plain": card.text()}

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        """For a list or a dict, IPython would otherwise write its items in place of the text above."""
        printer.text(str(self))


@dataclass(frozen=True, repr=False)
class Card(Displayable):
    title: str
    blocks: Sequence["Block"] = ()
    source: str = ""  # what produced this: an engine, a script, a recording
    tone: Tone = "plain"

    def card(self) -> "Card":
        return self

    def _parts(self) -> list["Block"]:
        footer = [Text(self.source, "muted")] if self.source else []
        return [*([Text(self.title, "strong")] if self.title else []), *self.blocks, *footer]

    def html(self) -> str:
        look = f"border:{_LINE};border-left:4px solid {_TONES[self.tone]};padding:4px 12px;margin:6px 0"
        inner = "".join(part.html() for part in self._parts())
        # The two classes keep MathJax from reading a customer's dollar signs as a formula.
        return (
            f'<div class="haru-card tex2jax_ignore mathjax_ignore" style="{look};max-width:920px;'
            f'overflow-x:auto">{inner}</div>'
        )

    def text(self) -> str:
        return "\n".join(part.text() for part in self._parts())

    __repr__ = text


Block = Text | Code | Link | Table | Chips | Folded | Chart | Card


def page(title: str, blocks: Sequence[Block]) -> str:
    """One file that loads nothing and runs nothing."""
    policy = "default-src 'none'; img-src data:; style-src 'unsafe-inline'"
    return (
        f'<!doctype html><html><head><meta charset="utf-8"><title>{escape(title)}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">'
        '<meta name="viewport" content="width=device-width,initial-scale=1"></head>'
        '<body style="font:15px system-ui,sans-serif;max-width:950px;margin:24px auto;padding:0 12px">'
        f"<h1>{escape(title)}</h1>{''.join(block.html() for block in blocks)}</body></html>"
    )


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
