"""`run_alone`: a copy of the desk's folder, run in a new process that cannot import the course."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

from ...base.cards import Block, Card, Code, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...base.runtime import IN_BROWSER
from ...base.settings import KEYS
from ...engines import LLM, current
from ...engines.shared.remote import RemoteEngine
from .folder import OwnDesk

_SECONDS = 900
_NOT_COPIED = shutil.ignore_patterns(".venv", "venv", ".git", "__pycache__")


def run_alone(desk: OwnDesk, customer: Any, llm: LLM | None = None) -> Card:
    """Run a copy of the saved folder and its database without `helpers`. ✓ means that every worker ran."""
    llm = current(llm)
    if not isinstance(desk, OwnDesk):
        raise InputError(say("ex14.not_a_desk"))
    if IN_BROWSER:
        return Card(say("ex14.not_run"), [Text(say("ex14.in_browser"))], tone="warn")
    try:
        with desk.conversation(customer, None):
            pass
    except InputError as error:
        return Card(say("ex14.not_run"), [Text(str(error))], tone="warn")
    # `haru record` could not keep the new process's replies, so it must not pay for them.
    server = llm.answering if isinstance(llm.answering, RemoteEngine) and not llm.resume else None
    try:
        done = _run(desk, str(customer), server)
    except subprocess.TimeoutExpired:
        return Card(say("ex14.failed"), [Text(say("ex14.too_slow", minutes=_SECONDS // 60))], tone="bad")
    printed, errors = map(server.info.redact if server else str, (done.stdout, done.stderr))
    last = printed.rpartition("\n{")[2]
    if done.returncode or not last.startswith('"replies"'):
        advice = [Text(say("ex14.needs_openai"))] if "No module named 'openai'" in errors else []
        return Card(say("ex14.failed"), [Code(errors.strip().rpartition("\n")[2][:600]), *advice], tone="bad")
    if not server:
        return Card(say("ex14.not_run"), [Text(say("ex14.no_model"))], tone="warn")
    return _report(json.loads("{" + last), llm.source)


def _settings(server: RemoteEngine | None) -> dict[str, str]:
    """Those under which the folder sends what the notebook's engine does."""
    settings = dict.fromkeys([*KEYS, "DESK_URL", "DESK_API_KEY", "DESK_TEMPERATURE"], "")
    if server is None:
        return settings
    info = server.info
    settings |= {"DESK_MODEL": info.model, "DESK_MAX_TOKENS": str(info.max_tokens or "")}
    if info.temperature is not None:
        settings["DESK_TEMPERATURE"] = str(info.temperature)
    if info.name == "gemini":
        return settings | {"GEMINI_API_KEY": server.key, "GOOGLE_GEMINI_BASE_URL": server.base_url}
    return settings | {"DESK_API_KEY": server.key, "DESK_URL": server.base_url}


def _run(desk: OwnDesk, user: str, server: RemoteEngine | None) -> subprocess.CompletedProcess[str]:
    python = [sys.executable, "-I", "-B", "-X", "utf8", str(Path(__file__).with_name("try_out.py"))]
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        return subprocess.run(
            [*python, user, str(Path(desk.domain.DATABASE).resolve()), "live" if server else "import"],
            cwd=shutil.copytree(desk.folder, Path(scratch, "desk"), ignore=_NOT_COPIED),
            env=os.environ | _settings(server),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
            timeout=_SECONDS,
        )


def _report(report: dict[str, Any], source: str) -> Card:
    blocks: list[Block] = [Table([say("desk.inquiry"), say("run.reply")], report["replies"])]
    if report["errors"]:
        return Card(say("ex14.failed"), [*blocks, *map(Code, report["errors"])], source, "bad")
    if report["unreached"]:
        return Card(say("ex14.partly", names=", ".join(report["unreached"])), blocks, source, "warn")
    return Card(say("ex14.ran"), blocks, source, "good")
