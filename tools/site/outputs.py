"""A notebook as Markdown, with its saved outputs."""

import json
import re
import tomllib
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from . import ROOT, WORDS, BuildFailed, published


def _message(area: str, key: str) -> list[str]:
    return [
        *tomllib.loads((ROOT / f"helpers/base/messages/{area}.toml").read_text(encoding="utf-8"))[
            key
        ].values()
    ]


_ONLY_WITH_A_KERNEL, _REPLY_TITLES = _message("view", "run_again"), _message("run", "reply_title")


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


def part_of(cell: dict[str, Any], part: str, with_source: bool = True) -> str:
    """The "tasks" or the "reply" of a run that a cell shows, with its source. It is in English where the run has that."""
    html = output_html(cell["outputs"][-1])
    lines = re.findall(r'<div style="margin:6px 0;line-height[^>]*>(.*?)</div>', html)
    source = f"<p class='source'>{lines[-1]}</p>"
    if part == "tasks":
        tasks = re.findall(r"<summary[^>]*>[✓✗] \d+\. (.*?)</summary>", html)
        return f"<ol>{''.join(f'<li>{task}</li>' for task in tasks)}</ol>" + source * with_source
    reply = lines[[at for at, line in enumerate(lines) if line in _REPLY_TITLES][0] + 1 : -1]
    return f"<p>{reply[-1].split(': ', 1)[-1] if len(reply) > 1 else reply[0]}</p>{source}"
