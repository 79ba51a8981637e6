"""Build the notebooks from lessons/ and run them with no live model: python -m tools.build [NN ...]"""

import os
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nbformat

from helpers.base.notebook import run_notebook
from helpers.base.paths import COURSE, NOTEBOOKS
from helpers.course.lessons.editions import EDITIONS, METADATA, assemble, save
from helpers.course.lessons.source import lessons

from .offline import offline_settings

_WIDGET = "application/vnd.jupyter.widget-view+json"


def target(lesson: Path, edition: str) -> Path:
    return NOTEBOOKS / edition / f"{lesson.stem}.ipynb"


def build(lesson: Path, edition: str) -> Path:
    notebook, path = assemble(lesson, edition), target(lesson, edition)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        if error := run_notebook(
            notebook, path.parent, os.environ | offline_settings(Path(home)), timeout=300
        ):
            sys.exit(f"{path.relative_to(COURSE)}: {error}")
    notebook.metadata = nbformat.from_dict(METADATA)
    for cell in notebook.cells:
        for output in cell.get("outputs", []):
            # With no kernel a widget shows as an error, so the saved notebook keeps its static form alone.
            output.get("data", {}).pop(_WIDGET, None)
    save(notebook, path)
    return path


def main() -> None:
    jobs = [(lesson, edition) for lesson in lessons(sys.argv[1:]) for edition in EDITIONS]
    with ThreadPoolExecutor(2) as pool:
        for path in pool.map(lambda job: build(*job), jobs):
            print(path.relative_to(COURSE))


if __name__ == "__main__":
    main()
