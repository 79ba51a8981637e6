"""Build the notebooks from lessons/ and run them on the practice engine: python -m tools.build [NN ...]"""

import os
import re
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat
from nbclient import NotebookClient
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from .offline import offline_settings
from .source import ROOT, TAGS, lessons, read

EDITIONS = ("", "solutions", "ko", "ko/solutions")
_METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}
_WIDGET = "application/vnd.jupyter.widget-view+json"


def target(lesson: Path, edition: str) -> Path:
    return ROOT / "notebooks" / edition / f"{lesson.stem}.ipynb"


def assemble(lesson: Path, edition: str) -> nbformat.NotebookNode:
    """One edition of a lesson, without outputs."""
    folders = Path(edition).parts
    cells = []
    for cell in read(lesson):
        if cell.is_code:
            code = cell.versions.get("solution") if "solutions" in folders else None
            tags = {"tags": [TAGS[flag] for flag in cell.flags]} if cell.flags else {}
            cells.append(new_code_cell(code or cell.versions["code"], id=cell.id, metadata=tags))
        else:
            # Links are written as from notebooks/, and each edition is at its own depth.
            prose = cell.versions["ko" if "ko" in folders else "en"].replace(
                "](../", "](" + "../" * (len(folders) + 1)
            )
            if "solutions" in folders:
                prose = re.sub(r"\]\(solutions/", "](", prose)
            cells.append(new_markdown_cell(prose, id=cell.id))
    notebook: nbformat.NotebookNode = new_notebook(cells=cells, metadata=_METADATA)
    return notebook


def build(lesson: Path, edition: str) -> Path:
    notebook, path = assemble(lesson, edition), target(lesson, edition)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        client = NotebookClient(
            notebook, timeout=300, record_timing=False, store_widget_state=False, coalesce_streams=True
        )
        client.execute(cwd=str(path.parent), env=os.environ | offline_settings(Path(home)))
    notebook.metadata = nbformat.from_dict(_METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # With no kernel a widget shows as an error, so the saved notebook keeps its static form alone.
            output.get("data", {}).pop(_WIDGET, None)
    path.write_text(nbformat.writes(notebook) + "\n", encoding="utf-8", newline="\n")
    return path


def main() -> None:
    jobs = [(lesson, edition) for lesson in lessons(sys.argv[1:]) for edition in EDITIONS]
    with ThreadPoolExecutor(2) as pool:
        for path in pool.map(lambda job: build(*job), jobs):
            print(path.relative_to(ROOT))


if __name__ == "__main__":
    main()
