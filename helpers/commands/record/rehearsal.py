"""Running a notebook in a scratch folder, as a new learner would. The notebook itself is only read."""

import os
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import NOTEBOOKS, course_folder
from ...base.settings import NAMES, setting
from . import ledger

_LESSONS = "[0-9][0-9]_*.ipynb"


@dataclass(frozen=True)
class Rehearsal:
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

    def rehearse(self, **settings: str) -> Rehearsal:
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
            crash = _execute(self.read(), Path(scratch, "notebooks", self.name.parent), notes, env)
            return Rehearsal(ledger.read(notes), crash)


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


class _Client(NotebookClient):
    def output(self, outs: Any, msg: dict[str, Any], display_id: Any, cell_index: int) -> Any:
        text = msg["content"].get("text", "")
        if text.startswith("\r"):  # a quota's countdown
            print(text, end="", file=sys.stderr, flush=True)
        return super().output(outs, msg, display_id, cell_index)


def _execute(notebook: Any, folder: Path, notes: Path, env: dict[str, str]) -> str:
    first = nbformat.v4.new_code_cell(f"import {ledger.__name__} as _ledger; _ledger.keep({str(notes)!r})")
    notebook.cells.insert(0, first)
    client = _Client(notebook, kernel_name="python3", timeout=None, shutdown_kernel="immediate")
    client.reset_execution_trackers()
    # Cell by cell, because `execute` catches Ctrl+C and reports it as a dead kernel.
    with client.setup_kernel(cwd=str(folder), env=env, stderr=subprocess.DEVNULL):
        try:
            for index, cell in enumerate(notebook.cells):
                client.execute_cell(cell, index)
                if any(request.error for request in ledger.read(notes)):
                    break
        except CellExecutionError as error:
            return f"{error.ename}: {error.evalue}"
        except DeadKernelError as error:
            return str(error)
    return ""
