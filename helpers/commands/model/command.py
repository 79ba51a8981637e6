"""The conversation in the terminal: which model, does it work, and saving the choice."""

import math
import os
import re
import sys
from contextlib import chdir
from getpass import getpass
from pathlib import Path

from pydantic import BaseModel, Field

from ...base.errors import InputError, SetupError
from ...base.messages import say
from ...base.paths import write_atomically
from ...base.settings import NAMES, edited, env_file, file_settings, setting
from ...engines import LLM, connect, gemini
from ...engines.local import LocalEngine
from ...planning.planner import make_plan
from ...planning.schema import PlanTask
from ..doctor import require_enforcement
from ..start import load_last_start
from .servers import USUAL, Server, complete, find

CHAPTER_REQUESTS = 24  # lessons 00-05, by `python -m benchmarks.requests`
_SUGGESTED = "granite3.3:8b"
_SMALL_INQUIRY = "후드티 언제 와요"
Changes = dict[str, str]  # an empty value turns the setting off


# Bounded on the server, so that a weak model's reply ends too.
class SmallTask(PlanTask):
    instruction: str = Field(
        description=PlanTask.model_fields["instruction"].description, json_schema_extra={"maxLength": 60}
    )


class SmallPlan(BaseModel):
    tasks: list[SmallTask] = Field(json_schema_extra={"maxItems": 4})


def run(*, use_gemini: bool, url: list[str] | None, model: str | None, ask_key: bool) -> int:
    if ask_key and len(url or ()) != 1:
        raise InputError(say("model.key_for_one"))
    with chdir(load_last_start()[0]):  # the settings are those that the notebooks will read
        local = None if use_gemini else _local(url, model, ask_key)
        llm, changes = local or _gemini(model)
        _try(llm)
        changes |= {"HARU_ENGINE": "", "HARU_RECORDINGS": ""}  # either would win over the model
        print(say("model.saved", path=_save(changes)))
        if overriding := [name for name, value in changes.items() if setting(name) != value]:
            print(say("model.overridden", names=", ".join(overriding)))
    return 0


def _local(given: list[str] | None, model: str | None, ask_key: bool) -> tuple[LLM, Changes] | None:
    """None if the reader picks Gemini."""
    urls = [*map(complete, given)] if given else [*USUAL]
    # A key goes only to the server that it was saved for.
    key = setting("HARU_API_KEY") if urls == [complete(setting("HARU_BASE_URL"))] else ""
    key = _read_key("model.server_key") if ask_key else key
    servers, reasons = find(urls, key)
    if given and not servers:
        raise SetupError("\n".join(reasons))
    for server in servers:
        if not server.models:
            print(say("model.empty", server=server.name, model=_SUGGESTED))
    choices = [(server, name) for server in servers for name in server.models]
    if not servers:
        print(say("model.no_server", model=_SUGGESTED))
    if (given or model) and not choices:
        raise SetupError(say("model.nothing_saved"))
    if not (choice := _named(choices, model) if model else _asked(choices, offer_gemini=not given)):
        return None
    server, name = choice
    temperature = setting("HARU_TEMPERATURE") or "0"
    changes = {"HARU_BASE_URL": server.url, "HARU_MODEL": name, "HARU_API_KEY": key}
    return LLM(LocalEngine(name, server.url, key, 900, 0)), changes | {"HARU_TEMPERATURE": temperature}


def _named(choices: list[tuple[Server, str]], model: str) -> tuple[Server, str]:
    for server, name in choices:
        if name.lower() in (model.lower(), f"{model.lower()}:latest"):
            return server, name
    raise SetupError(say("model.not_there", names=", ".join(name for _, name in choices)))


def _asked(choices: list[tuple[Server, str]], *, offer_gemini: bool) -> tuple[Server, str] | None:
    menu = {str(number): choice for number, choice in enumerate(choices, 1)}
    for number, (server, name) in menu.items():
        print(f"  {number}. {name} ({server.name})")
    for_gemini = str(len(menu) + 1) if offer_gemini else None
    if for_gemini:
        print(f"  {for_gemini}. {say('model.gemini')}")
    while True:
        try:
            answer = input(say("model.which")).strip().rstrip(".")
        except EOFError:
            raise InputError(say("model.no_answer")) from None
        if answer in menu or answer == for_gemini:
            return menu.get(answer)


def _gemini(model: str | None) -> tuple[LLM, Changes]:
    key = _read_key("model.gemini_key") or gemini.gemini_key(None)[0]
    llm = connect("gemini", api_key=key or None, model=model or gemini.DEFAULT_MODEL)
    return llm, {"GEMINI_API_KEY": key, "HARU_MODEL": model or "", "HARU_BASE_URL": "", "HARU_API_KEY": ""}


def _read_key(prompt: str) -> str:
    """Never shown, and never an argument, which the shell's history would keep."""
    typed = getpass(say(prompt)) if sys.stdin.isatty() else sys.stdin.readline()
    key = typed.strip().strip("\"'\ufeff")
    if not re.fullmatch(r"[!-~]*", key):
        raise InputError(say("model.not_a_key"))
    return key


def _try(llm: LLM) -> None:
    print(say("model.trying", model=llm.model))
    require_enforcement(llm)  # this also loads the model, which the timing leaves out
    before = llm.usage.seconds
    plan = make_plan(_SMALL_INQUIRY, llm, schema=SmallPlan)
    seconds = llm.usage.seconds - before
    tasks = ", ".join(task.task_type.value for task in plan.tasks)
    print(say("model.works", inquiry=_SMALL_INQUIRY, tasks=tasks, seconds=seconds))
    minutes = math.ceil(CHAPTER_REQUESTS * seconds / 60)
    print(say("model.chapter_takes", requests=CHAPTER_REQUESTS, minutes=minutes))


def _save(changes: Changes) -> Path:
    found = env_file()
    own = found if found and found.parent == Path.cwd() else None
    path = (own or Path(".env")).resolve()
    # A file further up may be another project's. It is left alone, and what it set for the course is kept.
    inherited = {} if own else {name: value for name, value in file_settings().items() if name in NAMES}
    try:
        text = edited(own.read_bytes() if own else b"", inherited | changes)
        os.close(os.open(path, os.O_CREAT | os.O_WRONLY, 0o600))
        write_atomically(path, text.encode())
    except OSError as error:
        raise SetupError(say("model.cannot_write", path=path, detail=error.strerror)) from None
    return path
