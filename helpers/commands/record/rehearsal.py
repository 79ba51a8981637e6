"""Running a notebook in a scratch folder as a new learner would, and counting the requests that it makes.

For counting, a lesson gets the gemini engine and a stand-in server in this process, because on the practice engine a
lesson skips what only a model can answer. The stand-in plans by the practice rules, so a real count may differ.
"""

import json
import os
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any

import nbformat
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError, DeadKernelError

from ...base.errors import CourseError, InputError
from ...base.messages import say
from ...base.paths import NOTEBOOKS, course_folder
from ...base.settings import KEYS, NAMES, setting
from ...engines.local import tool_schema
from ...engines.practice import PracticeEngine
from ...engines.shared.engine import Call, Json, reply_body, reply_text
from ...engines.shared.schemas import get_field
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
            crash = _execute(self.read(), Path(scratch, "notebooks", self.name.parent), notes, env)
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


def count_requests(*lessons: str) -> dict[str, int]:
    """The live requests in one Run All of each learner's notebook, by its name. Lessons are "05" and the like."""
    counts: dict[str, int] = {}
    with stand_in() as settings:
        for notebook in notebooks():
            name = notebook.name.stem
            if name not in counts and (not lessons or name[:2] in lessons):
                run = notebook.run_in_scratch(**settings)
                if run.problem:
                    raise InputError(say("record.uncounted", name=name, detail=run.problem))
                counts[name] = len(run.requests)
    return counts


@contextmanager
def stand_in() -> Iterator[dict[str, str]]:
    """The settings under which a notebook reaches the stand-in, and cannot reach a model."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.05,), daemon=True).start()
        blank = (*KEYS, "HARU_BASE_URL", "HARU_MODEL", "HARU_RECORD", "HARU_RECORDINGS", "HARU_RPM")
        try:
            yield dict.fromkeys(blank, "") | {
                "HARU_ENGINE": "gemini",
                "GEMINI_API_KEY": "only-counting",
                "GOOGLE_GEMINI_BASE_URL": f"http://127.0.0.1:{server.server_port}",
            }
        finally:
            server.shutdown()


def answer(body: Json) -> Json:
    """By the practice rules. Given tools, it calls each once and then answers."""
    call = Call("stand-in", body)
    tools = tool_schema.offered(call)
    turn = sum(content.get("role") == "model" for content in body["contents"])
    if not tools or (turn >= len(tools) and not tool_schema.forced(call)):
        return PracticeEngine().send(Call(call.model, body | {"tools": []}))
    tool = tools[min(turn, len(tools) - 1)]
    args = {}
    if schema := get_field(tool, "parameters_json_schema") or tool.get("parameters"):
        asked = Call(call.model, {"generationConfig": {"responseJsonSchema": schema}})
        args = json.loads(reply_text(PracticeEngine().send(asked)))
    return reply_body([{"functionCall": {"name": tool["name"], "args": args}}], call.model)


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self) -> None:
        try:
            status, reply = 200, answer(json.loads(self.rfile.read(int(self.headers["content-length"]))))
        except CourseError as error:
            status, reply = 400, {"error": {"message": str(error)}}
        self.send_response(status)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_: object) -> None:
        pass
