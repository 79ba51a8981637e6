"""A lesson's four notebooks: the learner's and the solution, in English and in Korean."""

import re
from pathlib import Path

import nbformat
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from ...base.paths import write_atomically
from .source import TAGS, read

EDITIONS = ("", "solutions", "ko", "ko/solutions")
METADATA = {
    "kernelspec": {"display_name": "Python 3 (ipykernel)", "language": "python", "name": "python3"},
    "language_info": {"name": "python"},
}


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
    notebook: nbformat.NotebookNode = new_notebook(cells=cells, metadata=METADATA)
    return notebook


def save(notebook: nbformat.NotebookNode, path: Path) -> None:
    write_atomically(path, (nbformat.writes(notebook) + "\n").encode("utf-8"))
