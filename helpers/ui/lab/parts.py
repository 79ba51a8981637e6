"""The lab's layout: a column of labels, and controls beside it that wrap on a narrow screen."""

from html import escape
from typing import Any

import ipywidgets as widgets

from ...base.cards import Card, Code, Text
from ...base.messages import say


def row(label: str, *controls: Any) -> Any:
    name = widgets.HTML(
        f'<div style="line-height:1.3;padding-top:6px;overflow-wrap:anywhere">{escape(label)}</div>',
        layout={"flex": "0 0 160px"},
    )
    beside = widgets.HBox(controls, layout={"flex": "1 1 300px", "flex_flow": "row wrap"})
    return widgets.HBox([name, beside], layout={"flex_flow": "row wrap"})


def heading(text: str) -> Any:
    return widgets.HTML(Text(text, "strong").html(), layout={"margin": "12px 2px 0"})


def text_box(value: str, label: str, rows: int = 1, placeholder: str = "") -> Any:
    lines = min(max(rows, 1 + len(value) // 45 + value.count("\n")), 6)
    return widgets.Textarea(
        value, rows=lines, tooltip=label, placeholder=placeholder, layout={"flex": "1 1 260px"}
    )


def tick(label: str, value: bool = False) -> Any:
    return widgets.Checkbox(
        value, description=label, indent=False, layout={"width": "auto", "margin": "2px 16px 2px 2px"}
    )


def button(label: str, **options: Any) -> Any:
    return widgets.Button(description=label, layout={"width": "auto", "min_width": "96px"}, **options)


def set_visible(widget: Any, shown: object) -> None:
    widget.layout.display = None if shown else "none"


def copyable(title: str, source: str) -> str:
    """Folded code with a Copy button. Selecting it too leaves Ctrl+C where a browser has no clipboard API."""
    script = (
        "const code = this.nextElementSibling; getSelection().selectAllChildren(code);"
        "navigator.clipboard?.writeText(code.textContent)"
    )
    return (
        f'<details class="tex2jax_ignore mathjax_ignore"><summary style="cursor:pointer">{escape(title)}</summary>'
        f'<button class="jupyter-button" style="width:96px" onclick="{script}">{escape(say("labui.copy"))}</button>'
        f"{Code(source).html()}</details>"
    )


# Jupyter drops the connection on a message over 10 MB, so Python never hears of such a file. The upload button
# opens a file input that is not in the page, and its click() is the one place to get hold of it.
_GUARD = """
if (!window.haruGuard) {
  window.haruGuard = true;
  window.addEventListener('click', event => {
    const note = event.target.closest?.('.haru-upload')?.closest('.widget-vbox').querySelector('.haru-too-large');
    if (!note) return;
    const inputs = HTMLInputElement.prototype;
    inputs.click = function () {
      delete inputs.click;
      this.addEventListener('change', change => {
        note.hidden = !(this.files[0]?.size > 10400000);
        if (!note.hidden) change.stopImmediatePropagation();
      }, {capture: true, once: true});
      this.click();
    };
  }, true);
}
"""


def upload_guard() -> Any:
    note = Card("", [Text(say("labui.too_large"))], tone="bad").html()
    return widgets.HTML(
        f'<img hidden src="data:," onerror="{escape(_GUARD)}"><div class="haru-too-large" hidden>{note}</div>'
    )
