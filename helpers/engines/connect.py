"""Choosing an engine from arguments and settings."""

import math
import re
from pathlib import Path

from ..errors import InputError, SetupError
from ..messages import say
from ..paths import course_folder
from ..settings import setting
from .base import Engine
from .gemini import DEFAULT_MODEL, DEFAULT_URL, GeminiEngine
from .llm import LLM
from .local import DEFAULT_MAX_TOKENS, LocalEngine
from .practice import PracticeEngine
from .recordings import Recordings
from .remote import RemoteEngine
from .replay import ReplayEngine

ENGINES = ("gemini", "local", "replay", "practice")
KEY_NAMES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_PLACEHOLDER = re.compile(
    r"(?i)^(paste|put|enter|insert|replace|change)([-_ ]|me$)|[-_ ]here$|^[<\[{]|^x+$|\.\.\.|^(none|todo)$"
    r"|^((gemini|google)[-_])?api[-_]?key$|^placeholder$|^your|^my[-_]?(api[-_]?)?key$|x{12}|\*{3}"
)
_GOOGLE_KEY = re.compile(r"AIza[\w-]{20}|AQ\.[\w-]{20}")
_last: LLM | None = None


def connect(
    engine: str | None = None,
    *,
    model: str | None = None,
    api_key: str | None = None,
    base_url: str | None = None,
    recordings: str | Path | None = None,
    record: str | Path | None = None,
    rpm: float | None = None,
    timeout: float | None = None,
) -> LLM:
    """Choose what answers, and make it the default of `make_plan` and the rest. Sends no request.

    An argument wins, then HARU_ENGINE, then the first that is set of HARU_RECORDINGS (replay), HARU_BASE_URL
    (local) and GEMINI_API_KEY (gemini). With nothing set, the practice engine answers.
    `record` names a folder in which to keep every exchange with a real model.
    """
    global _last
    key, notes = _gemini_key(api_key)
    usual = _plain("HARU_ENGINE").lower()
    usual = usual or _first(replay=setting("HARU_RECORDINGS"), local=setting("HARU_BASE_URL"), gemini=key)
    name = _plain("engine", engine or "") or _first(replay=recordings, local=base_url, gemini=api_key)
    name = (name or usual or "practice").lower()
    # HARU_MODEL was written for the engine that the settings choose. A local model means nothing to Gemini,
    # and neither means anything to a given folder.
    foreign = recordings or (name, usual) == ("gemini", "local")
    model = _plain("model", model or "") or ("" if foreign else _plain("HARU_MODEL"))
    timeout = _number("HARU_TIMEOUT", timeout)

    answering: Engine
    if name == "gemini":
        if not key:
            raise SetupError(" ".join([*notes, say("engine.no_key")]))
        answering = GeminiEngine(
            base_url or setting("GOOGLE_GEMINI_BASE_URL") or DEFAULT_URL, key, timeout or 60
        )
        model = (model or DEFAULT_MODEL).removeprefix("models/")
    elif name == "local":
        answering = _local(base_url, api_key, timeout)
        if not model:
            raise SetupError(say("engine.no_model"))
    elif name == "replay":
        answering = ReplayEngine(recordings or _folder("HARU_RECORDINGS"), model)
        model = answering.model
    elif name == "practice":
        answering, model = PracticeEngine(), "practice"
    else:
        raise SetupError(say("engine.unknown_engine", name=name[:20], names=", ".join(ENGINES)))
    if re.search(r"[\s?&#]|\.\.", model):
        raise SetupError(say("engine.bad_model_name", model=model))

    # `haru record` sets HARU_RECORD for the lessons' kernels. What is in the folder is then not asked again.
    resume = record is None and isinstance(answering, RemoteEngine) and bool(setting("HARU_RECORD"))
    folder = _folder("HARU_RECORD") if resume else record
    kept = None
    if folder is not None:
        if not isinstance(answering, RemoteEngine):
            raise SetupError(say("engine.record_unreal", engine=name))
        kept = Recordings(folder)
        kept.prepare()
    notes = notes if name == "practice" else ()
    _last = LLM(answering, model, rpm=_number("HARU_RPM", rpm), recordings=kept, resume=resume, notes=notes)
    return _last


def live_engine() -> str:
    """The engine that the settings choose when HARU_RECORDINGS is left aside."""
    named = _plain("HARU_ENGINE").lower()
    if named not in ("", "replay"):
        return named
    return _first(local=setting("HARU_BASE_URL"), gemini=_gemini_key(None)[0]) or "practice"


def current(llm: LLM | None = None) -> LLM:
    """`llm`, or else the last `connect()`, or else a new one."""
    if llm is not None and not isinstance(llm, LLM):
        raise InputError(say("engine.not_an_llm", kind=type(llm).__name__))
    return llm or _last or connect()


def _first(**candidates: object) -> str:
    return next((name for name, value in candidates.items() if value), "")


def _plain(name: str, given: object = None) -> str:
    """An argument or setting that outputs and errors repeat, so it must not be a key in the wrong place."""
    value = setting(name) if given is None else str(given).strip()
    if _GOOGLE_KEY.search(value):
        raise SetupError(say("engine.key_misplaced", name=name))
    return value


def _usable(key: str) -> bool:
    return bool(re.fullmatch(r"[!-~]+", key)) and not _PLACEHOLDER.search(key)


def _gemini_key(given: str | None) -> tuple[str, tuple[str, ...]]:
    """The key, and a note for each setting that holds something other than a key."""
    found = {"api_key": given.strip()} if given else {name: setting(name) for name in KEY_NAMES}
    notes = tuple(
        say("engine.placeholder", name=name) for name, key in found.items() if key and not _usable(key)
    )
    return next((key for key in found.values() if _usable(key)), ""), notes


def _local(base_url: str | None, api_key: str | None, timeout: float | None) -> LocalEngine:
    url, key = base_url or setting("HARU_BASE_URL"), (api_key or setting("HARU_API_KEY")).strip()
    if not url:
        raise SetupError(say("engine.no_url"))
    if key and not re.fullmatch(r"[!-~]+", key):
        raise SetupError(say("engine.placeholder", name="HARU_API_KEY"))
    return LocalEngine(url, key, timeout or 300, math.ceil(_number("HARU_MAX_TOKENS") or DEFAULT_MAX_TOKENS))


def _folder(name: str) -> Path:
    if not setting(name):
        raise SetupError(say("engine.no_folder"))
    # Relative to the course, so that one .env serves notebooks/, notebooks/ko/ and the rest alike.
    path = Path(_plain(name)).expanduser()
    return path if path.exists() else course_folder() / path


def _number(name: str, given: float | None = None) -> float | None:
    value = _plain(name, given)
    if value == "":
        return None
    try:
        if 0 < float(value) < math.inf:
            return float(value)
    except ValueError:
        pass
    raise SetupError(say("engine.bad_number", name=name, value=value))
