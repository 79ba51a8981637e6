"""A notebook as Markdown, with its saved outputs."""

import json
import re
from collections.abc import Callable
from dataclasses import dataclass
from html import escape
from pathlib import Path
from typing import Any

from . import WORDS, BuildFailed, messages, published


def _start_of(area: str, key: str) -> str:
    """A pattern for a message's words before its first field, in either language."""
    return "|".join(re.escape(text.partition("{")[0]) for text in messages(area)[key].values())


_ONLY_WITH_A_KERNEL = messages("view")["run_again"].values()
_IN_ENGLISH = messages("run")["gloss"]["en"].partition("{")[0]
_REPLY = re.compile(
    rf"(?ms)^(?:{_start_of('run', 'reply_title')})\n(.+?)\n(?:{_start_of('run', 'requests')})\d"
)


def read_notebook(path: Path) -> dict[str, Any]:
    try:
        notebook: dict[str, Any] = json.loads(published(path))
    except ValueError as error:
        raise BuildFailed(WORDS["errors"]["unreadable"].format(path=path, detail=error)) from None
    return notebook


def as_markdown(path: Path, relink: Callable[[str], str]) -> str:
    parts = []
    for cell in read_notebook(path)["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] != "code":
            parts.append(relink(source))
            continue
        parts.append(f"`````{{.python data-search-exclude=true}}\n{source}\n`````")
        for html in filter(None, map(output_html, cell["outputs"])):
            # On one line, so that Markdown finds nothing of its own in a model's reply.
            parts.append(f'<div class="output" data-search-exclude>{html}</div>'.replace("\n", "&#10;"))
    return "\n\n".join(parts)


def output_html(output: dict[str, Any]) -> str:
    data = {kind: "".join(value) for kind, value in output.get("data", {}).items()}
    text = data.get("text/plain") or "".join(output.get("text", "")) or "\n".join(output.get("traceback", ""))
    if text in _ONLY_WITH_A_KERNEL:
        return ""
    if "image/png" in data:
        return f'<img alt="{escape(text)}" src="data:image/png;base64,{data["image/png"].strip()}">'
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", text)
    return data.get("text/html") or f"<pre>{escape(uncoloured.rstrip())}</pre>"


def text_of(output: dict[str, Any]) -> str:
    return "".join(output.get("data", {}).get("text/plain") or output.get("text", "")).strip()


@dataclass(frozen=True)
class ShownRun:
    tasks: list[str]
    reply: str  # in English where the run has that
    source: str


def run_in(cell: dict[str, Any]) -> ShownRun:
    """The run that a cell shows, read from its plain text."""
    text = "\n".join(map(text_of, cell["outputs"]))
    found = _REPLY.search(text)
    if not found:
        raise BuildFailed(WORDS["errors"]["no_run"].format(name=cell["id"]))
    return ShownRun(
        tasks=re.findall(r"(?m)^[✓✗] \d+\. (.+)", text),
        reply=found[1].rpartition(_IN_ENGLISH)[2],
        source=text.splitlines()[-1],
    )
