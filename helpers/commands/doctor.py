"""`haru doctor`. It has to run where the install is broken, so packages are imported inside the checks."""

import os
import platform
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from difflib import get_close_matches
from importlib import import_module, metadata
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal
from uuid import uuid4

from ..base.errors import CourseError, ReplyError, SetupError, describe_error
from ..base.messages import say
from ..base.paths import course_folder, home
from ..base.settings import KEYS, NAMES, env_file, file_settings, setting

if TYPE_CHECKING:
    from ..engines import LLM

PACKAGES = {
    "google-genai": "google.genai",
    "httpx2": "httpx2",
    "pydantic": "pydantic",
    "jupyterlab": "jupyterlab",
    "ipykernel": "ipykernel",
    "ipywidgets": "ipywidgets",
    "nbclient": "nbclient",
    "nbformat": "nbformat",
    "matplotlib": "matplotlib",
    "pandas": "pandas",
    "openpyxl": "openpyxl",
    "numpy": "numpy",
    "chardet": "chardet",
    "jsonschema": "jsonschema",
    "typing-extensions": "typing_extensions",
    "lazy-loader": "lazy_loader",
    "gepa": "gepa",
}


def check_python() -> str:
    return f"Python {platform.python_version()} {platform.system()} {platform.machine()}"


def check_packages() -> str:
    broken = {}
    for name, module in PACKAGES.items():
        try:
            import_module(module)
        except Exception as error:  # a half-installed package raises anything
            broken[name] = str(error).strip().rpartition("\n")[2]  # numpy gives the cause last
    if broken:
        blocked = [why for why in broken.values() if re.search("Application Control|제어 정책", why)]
        advice = "doctor.blocked" if blocked else "doctor.missing"
        raise SetupError(say(advice, names=", ".join(broken), detail=[*blocked, *broken.values()][0]))
    return ", ".join(f"{name} {metadata.version(name)}" for name in ("google-genai", "jupyterlab"))


def check_kernel() -> str:
    from nbformat.v4 import new_code_cell, new_notebook

    from ..base.notebook import run_notebook

    cell = new_code_cell("import ipywidgets\nfrom helpers import connect, make_plan\nipywidgets.Button()")
    notebooks = course_folder() / "notebooks"
    try:
        problem = run_notebook(
            new_notebook(cells=[cell]), notebooks if notebooks.is_dir() else Path.cwd(), os.environ, 180
        )
    except Exception as error:
        problem = describe_error(error)
    if problem:
        raise SetupError(say("doctor.no_kernel", detail=problem))
    return say("doctor.kernel_starts")


def check_widgets() -> str:
    from jupyter_core.paths import jupyter_path

    # Without the JupyterLab extension, a widget shows as a line of text, with no error.
    manager = Path("@jupyter-widgets", "jupyterlab-manager", "package.json")
    if not any((folder / manager).is_file() for folder in map(Path, jupyter_path("labextensions"))):
        raise SetupError(say("doctor.no_widgets"))
    return f"ipywidgets {metadata.version('ipywidgets')}"


def check_settings() -> str:
    written = file_settings()
    for name in written.keys() - set(NAMES):
        close = get_close_matches(name, NAMES, n=1, cutoff=0.85)
        if close and written[name] and not setting(close[0]):
            raise SetupError(say("doctor.misspelt", name=name, meant=close[0]))
    try:
        # The nearest folder that exists: a check should not create anything.
        folder = next(path for path in (home(), *home().absolute().parents) if path.exists())
        probe = folder / f".{uuid4().hex}.tmp"  # not tempfile's, which on Windows tries other names for ever
        probe.touch()
        probe.unlink()
    except OSError as error:
        raise SetupError(say("doctor.no_home", path=home(), detail=error.strerror)) from None
    hidden = [name for name in NAMES if written.get(name) and setting(name) != written[name]]
    found = [
        str(env_file() or say("doctor.no_file")),
        " ".join(name for name in NAMES if setting(name)) or say("doctor.nothing_set"),
        *([say("doctor.hidden", names=" ".join(hidden))] if hidden else []),
    ]
    return "; ".join(found)


def check_engine() -> str:
    from ..engines import connect

    llm = connect()
    if llm.notes:
        raise SetupError(" ".join(llm.notes))
    if not llm.info.live:
        return f"{llm.engine}; {llm.source}"
    require_enforcement(llm)
    return say("doctor.answered", engine=llm.engine, model=llm.model, seconds=llm.usage.seconds)


def require_enforcement(llm: "LLM") -> None:
    """The model is asked for something else and is not shown the schema, so only enforcement gets this word."""
    from pydantic import create_model

    from ..engines.local import LocalEngine
    from ..engines.shared.structured import ask

    word: Any = Literal["fenced", "bounded"]
    local = llm.answering if isinstance(llm.answering, LocalEngine) else None
    if local:
        local.shows_schema = False
    try:
        ask(llm, "Are you ready? Answer yes or no.", create_model("Ready", ready=(word, ...)))
    except ReplyError as error:
        if error.cause in ("not_json", "invalid"):
            raise SetupError(say("doctor.not_enforced", model=llm.model, start=error.text[:40])) from None
        raise
    finally:
        if local:
            local.shows_schema = True


CHECKS: dict[str, Callable[[], str]] = {
    "python": check_python,
    "packages": check_packages,
    "kernel": check_kernel,
    "widgets": check_widgets,
    "settings": check_settings,
    "engine": check_engine,
}


def run() -> int:
    found, problems = {}, {}
    for name, check in CHECKS.items():
        try:
            found[name] = check()
        except Exception as error:
            problems[name] = describe_error(error)
        print(
            _private(f"{'!!' if name in problems else 'ok'}  {name:<9} {(found | problems)[name]}"),
            flush=True,
        )

    # The names stay in English in both editions, so that an instructor can search thirty of these lines.
    verdict = f"FAILED {', '.join(problems)}" if problems else "OK"
    facts = [found[name] for name in ("python", "packages", "engine") if name in found]
    print("\n" + say("doctor.send"))
    print(_private(" | ".join([f"haru doctor: {verdict}", *facts, *list(problems.values())[:1]])))
    return 1 if problems else 0


def _private(text: str) -> str:
    """One line, with no key and no user's name in it."""
    keys = [os.environ.get(name, "").strip() for name in KEYS]
    with suppress(CourseError):
        keys += [file_settings().get(name, "") for name in KEYS]
    for key in keys:
        text = text.replace(key, "***") if len(key) >= 8 else text
    with suppress(RuntimeError):  # an account with no home folder
        parts = re.split(r"[\\/]", str(Path.home()))
        if parts[-1]:
            text = re.sub(r"[\\/]+".join(map(re.escape, parts)) + r"(?!\w)", "~", text, flags=re.IGNORECASE)
    encoding = sys.stdout.encoding or "utf-8"
    return " ".join(text.splitlines()).encode(encoding, "replace").decode(encoding)
