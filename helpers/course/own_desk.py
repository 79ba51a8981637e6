"""Lesson 14's files: writing them, importing them, and running them without the course."""

import json
import linecache
import os
import subprocess
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from ..base.cards import Block, Card, Code, Table, Text
from ..base.errors import CourseError, InputError, describe_error
from ..base.messages import say
from ..base.paths import COURSE, home
from ..base.runtime import IN_BROWSER
from ..base.settings import KEYS, setting
from ..engines import LLM, current
from ..engines.shared.remote import RemoteEngine
from ..lab.files.export import write_file

FILES = ("own_desk.py", "test_own_desk.py")
_SECONDS = 900
# For the new process. It answers one labelled inquiry for each task type, and reports what became of each worker.
_TRY_OUT = """
import json, sys
sys.modules["helpers"] = None
sys.path.insert(0, ".")
import own_desk as desk, test_own_desk as tests

customer, live = sys.argv[1], sys.argv[2] == "live"
report = {"types": [kind.value for kind in desk.TaskType], "ran": [], "failed": {}, "replies": []}

def watched(kind, worker):
    def work(*arguments):
        try:
            said = worker(*arguments)
        except Exception as error:
            report["failed"][kind] = repr(error)
            raise
        report["ran"].append(kind)
        return said
    return work

for kind in report["types"]:
    desk.WORKERS[kind] = watched(kind, desk.WORKERS[kind])
for kind in report["types"] * live:
    for text in [text for text, needed in tests.CASES if kind in needed][:2]:
        if kind not in [*report["ran"], *report["failed"]]:
            report["replies"].append([text, desk.answer(text, customer)])
print("\\n" + json.dumps(report))
"""


def open_desk(folder: str | Path = "my_desk", llm: LLM | None = None) -> tuple[ModuleType, ModuleType]:
    """Import own_desk.py and test_own_desk.py as they are saved now. A file that is missing is written first.

    The folder is beside the notebook, or in HARU_HOME if that is set. The desk's requests go to `llm`.
    """
    place = (home() if setting("HARU_HOME") and not IN_BROWSER else Path.cwd()) / Path(folder).expanduser()
    for name in FILES:
        if not (place / name).exists():
            write_file(place / name, (COURSE / "examples" / name).read_bytes())
    llm, desk = current(llm), _import(place / FILES[0])
    vars(desk).update(SETTINGS={"DESK_MODEL": llm.model}, gemini=lambda: llm.client)
    if hasattr(desk, "ServerError"):  # so that a notebook shows a quota or a bad key in one line
        desk.ServerError._render_traceback_ = CourseError._render_traceback_
    return desk, _import(place / FILES[1])


def _import(path: Path) -> ModuleType:
    # Not importlib: its cache misses an edit that is saved within a second and keeps the file's size.
    module = sys.modules[path.stem] = ModuleType(path.stem)
    module.__file__ = str(path)
    linecache.checkcache(str(path))
    try:
        exec(compile(path.read_bytes(), str(path), "exec"), vars(module))
    except Exception as error:
        line, frame = getattr(error, "lineno", None), error.__traceback__
        while frame:
            line = frame.tb_lineno if frame.tb_frame.f_code.co_filename == str(path) else line
            frame = frame.tb_next
        raise InputError(
            say("ex14.broken", name=path.name, line=line or 1, detail=describe_error(error))
        ) from None
    return module


def run_alone(desk: ModuleType, customer: str, llm: LLM | None = None) -> Card:
    """Run the desk's saved file in a new process that cannot import `helpers`. ✓ means that every worker ran."""
    llm = current(llm)
    if not isinstance(desk, ModuleType) or not desk.__file__:
        raise InputError(say("ex14.not_a_desk"))
    if IN_BROWSER:
        return Card(say("ex14.not_run"), [Text(say("ex14.in_browser"))], tone="warn")
    # `haru record` could not keep the new process's replies, so it must not pay for them.
    server = llm.answering if isinstance(llm.answering, RemoteEngine) and not llm.resume else None
    settings = dict.fromkeys([*KEYS, "DESK_URL", "DESK_API_KEY"], "") | {"DESK_MODEL": llm.model}
    if server and server.info.name == "gemini":
        settings |= {"GEMINI_API_KEY": server.key, "GOOGLE_GEMINI_BASE_URL": server.base_url}
    elif server:
        settings |= {"DESK_API_KEY": server.key, "DESK_URL": server.base_url}
    try:
        done = subprocess.run(
            [
                sys.executable,
                "-I",
                "-B",
                "-X",
                "utf8",
                "-c",
                _TRY_OUT,
                str(customer),
                "live" if server else "import",
            ],
            cwd=Path(desk.__file__).parent,
            env=os.environ | settings,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )
    except subprocess.TimeoutExpired:
        return Card(say("ex14.failed"), [Text(say("ex14.too_slow", minutes=_SECONDS // 60))], tone="bad")
    printed, errors = map(server.info.redact if server else str, (done.stdout, done.stderr))
    last = printed.rpartition("\n{")[2]
    if done.returncode or not last.startswith('"types"'):
        advice = [Text(say("ex14.needs_openai"))] if "No module named 'openai'" in errors else []
        return Card(say("ex14.failed"), [Code(errors.strip().rpartition("\n")[2][:600]), *advice], tone="bad")
    if not server:
        return Card(say("ex14.not_run"), [Text(say("ex14.no_model"))], tone="warn")
    return _report(json.loads("{" + last), llm.source)


def _report(report: dict[str, Any], source: str) -> Card:
    blocks: list[Block] = [Table([say("desk.inquiry"), say("run.reply")], report["replies"])]
    if failed := report["failed"]:
        return Card(
            say("ex14.failed"), [*blocks, *(Code(f"{k}: {v}") for k, v in failed.items())], source, "bad"
        )
    if unreached := [kind for kind in report["types"] if kind not in report["ran"]]:
        return Card(say("ex14.partly", names=", ".join(unreached)), blocks, source, "warn")
    return Card(say("ex14.ran"), blocks, source, "good")
