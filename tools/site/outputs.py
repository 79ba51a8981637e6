"""A notebook as Markdown, with its saved outputs."""

import json
import re
import tomllib
from collections.abc import Callable
from html import escape
from pathlib import Path
from typing import Any

from . import ROOT, WORDS, BuildFailed, published

_MESSAGES = tomllib.loads((ROOT / "helpers/base/messages/view.toml").read_text(encoding="utf-8"))
_ONLY_WITH_A_KERNEL = _MESSAGES["run_again"].values()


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
        parts.append(f"`````python\n{source}\n`````")
        for html in filter(None, map(_html, cell["outputs"])):
            # On one line, so that Markdown finds nothing of its own in a model's reply.
            parts.append(f'<div class="output">{html}</div>'.replace("\n", "&#10;"))
    return "\n\n".join(parts)


def _html(output: dict[str, Any]) -> str:
    data = {kind: "".join(value) for kind, value in output.get("data", {}).items()}
    text = data.get("text/plain") or "".join(output.get("text", "")) or "\n".join(output.get("traceback", ""))
    if text in _ONLY_WITH_A_KERNEL:
        return ""
    if "image/png" in data:
        return f'<img alt="{escape(text)}" src="data:image/png;base64,{data["image/png"].strip()}">'
    uncoloured = re.sub(r"\x1b\[[\d;]*m", "", text)
    return data.get("text/html") or f"<pre>{escape(uncoloured.rstrip())}</pre>"
