"""Running a notebook in a scratch folder as a new learner would, and noting the requests that it makes."""

import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from ...base.errors import InputError
from ...base.messages import say
from ...base.notebook import run_notebook
from ...base.paths import NOTEBOOKS, course_folder
from ...base.settings import NAMES, setting
from . import ledger

_LESSONS = "[0-9][0-9]_*.ipynb"


@dataclass(frozen=True)
class NotebookRun:
    requests: list[ledger.Request]
    crash: str  # the error of the cell that ended the run

    @property
    def fault(self) -> ledger.Request | None:
        """The first request with no reply, even if the lesson caught the error and went on."""
        return next((request for request in self.requests if request.error), None)

    @property
    def problem(self) -> str:
        return self.fault.error if self.fault else self.crash


@dataclass(frozen=True)
class Notebook:
    root: Path
    name: Path  # under root, such as ko/solutions/03_planner_call.ipynb

    def read(self) -> Any:
        try:
            return nbformat.read(self.root / self.name, as_version=4)
        except (OSError, ValueError, AttributeError, nbformat.ValidationError):
            raise InputError(say("record.unreadable", path=self.root / self.name)) from None

    def code(self) -> tuple[str, ...]:
        return tuple(cell.source for cell in self.read().cells if cell.cell_type == "code")

    def run_in_scratch(self, **settings: str) -> NotebookRun:
        """Run it with these settings on top of the user's, up to the first error or unanswered request."""
        with tempfile.TemporaryDirectory(prefix="haru-", ignore_cleanup_errors=True) as scratch:
            # Laid out as a course, so that it is taken for one, and the folder's name chooses the language.
            for path in self.root.rglob(_LESSONS):
                copy = Path(scratch, "notebooks", path.relative_to(self.root))
                copy.parent.mkdir(parents=True, exist_ok=True)
                copy.touch()
            notes = Path(scratch, "ledger.jsonl")
            notes.touch()
            # Empty settings are passed too: this folder is far from the user's .env, and maybe under another.
            env = os.environ | {name: setting(name) for name in NAMES}
            env |= {"HARU_HOME": str(Path(scratch, "home")), "HARU_LANG": ""} | settings
            notebook, first = (
                self.read(),
                f"import {ledger.__name__} as _ledger; _ledger.keep({str(notes)!r})",
            )
            notebook.cells.insert(0, nbformat.v4.new_code_cell(first))
            folder = Path(scratch, "notebooks", self.name.parent)
            crash = run_notebook(
                notebook, folder, env, stop=lambda: any(one.error for one in ledger.read(notes))
            )
            return NotebookRun(ledger.read(notes), crash)


def notebooks() -> list[Notebook]:
    """Every edition in the user's copy of the course, lesson by lesson, the English learner's first."""
    own = course_folder() / "notebooks"
    root = own if own.is_dir() else NOTEBOOKS
    found = [
        Notebook(root, path.relative_to(root))
        for edition in ("", "solutions", "ko", "ko/solutions")
        for path in (root / edition).glob(_LESSONS)
    ]
    if not found:
        raise InputError(say("record.no_notebooks", path=root))
    return sorted(found, key=lambda notebook: notebook.name.name)
