"""Choosing an engine from arguments and settings."""

import re
from collections.abc import Callable
from pathlib import Path

from ..base.errors import InputError, SetupError
from ..base.messages import say
from ..base.paths import DATA
from ..base.settings import setting
from . import gemini, local
from .demo import DemoEngine
from .practice import PracticeEngine
from .replay import replay_folder
from .shared.client import LLM
from .shared.engine import Engine
from .shared.options import Options, folder_setting, positive, setting_without_key, temperature_setting
from .shared.recordings import Recordings

ENGINES: dict[str, Callable[[Options], Engine]] = {
    "demo": lambda _: DemoEngine(),
    "gemini": gemini.open_engine,
    "local": local.open_engine,
    "practice": lambda _: PracticeEngine(),
    "replay": lambda given: replay_folder(given.recordings or folder_setting("HARU_RECORDINGS"), given.model),
}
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
    temperature: float | None = None,
    default: str = "practice",
) -> LLM:
    """Choose what answers, and make it the default of `make_plan` and the rest. Sends no request.

    An argument wins, then HARU_ENGINE, then the first that is set of HARU_RECORDINGS (replay), HARU_BASE_URL
    (local) and GEMINI_API_KEY (gemini). With nothing set, the `default` engine answers.
    `record` names a folder in which to keep every exchange with a real model.
    `temperature`, from 0 to 2, goes to a live model with every call that sets none of its own.
    """
    global _last
    notes, usual = gemini.gemini_key(api_key)[1], engine_of_settings()
    name = setting_without_key("engine", engine or "") or _first(
        replay=recordings, local=base_url, gemini=api_key
    )
    name = (name or usual or setting_without_key("default", default)).lower()
    # HARU_MODEL was written for the engine that the settings choose. A local model means nothing to Gemini,
    # and neither means anything to a given folder.
    of_server = setting("HARU_BASE_URL") and not re.match("(models/)?gem(ini|ma)-", setting("HARU_MODEL"))
    foreign = recordings or (name == "gemini" and (usual == "local" or of_server))
    model = setting_without_key("model", model or "") or (
        "" if foreign else setting_without_key("HARU_MODEL")
    )
    timeout, temperature = positive("HARU_TIMEOUT", timeout), temperature_setting(temperature)
    if name not in ENGINES:
        raise SetupError(say("engine.unknown_engine", name=name[:20], names=", ".join(ENGINES)))
    answering = ENGINES[name](Options(model, api_key, base_url, recordings, timeout, temperature))
    model = answering.info.model
    if re.search(r"[\s?&#]|\.\.", model):
        raise SetupError(say("engine.bad_model_name", model=model))

    # `haru record` sets HARU_RECORD for the lessons' kernels. What is in the folder is then not asked again.
    resume = record is None and answering.info.live and bool(setting("HARU_RECORD"))
    folder = folder_setting("HARU_RECORD") if resume else record
    kept = None
    if folder is not None:
        if not answering.info.live:
            raise SetupError(say("engine.record_unreal", engine=name))
        kept = Recordings(folder)
        kept.prepare()
    notes = () if answering.info.real else notes
    _last = LLM(answering, rpm=positive("HARU_RPM", rpm), recordings=kept, resume=resume, notes=notes)
    return _last


def engine_of_settings(*, replay: bool = True) -> str:
    """The engine that the settings choose, or "". Without `replay`, the one that they would choose next."""
    named = setting_without_key("HARU_ENGINE").lower()
    if named and (replay or named != "replay"):
        return named
    folder = replay and setting("HARU_RECORDINGS")
    return _first(replay=folder, local=setting("HARU_BASE_URL"), gemini=gemini.gemini_key(None)[0])


def current(llm: LLM | None = None) -> LLM:
    """`llm`, or else the last `connect()`, or else a new one."""
    if llm is not None and not isinstance(llm, LLM):
        raise InputError(say("engine.not_an_llm", kind=type(llm).__name__))
    return llm or _last or connect()


def _first(**candidates: object) -> str:
    return next((name for name, value in candidates.items() if value), "")


def recorded(name: str) -> LLM:
    """An LLM that replays data/recordings/<name>. It does not replace the one from `connect()`."""
    names = sorted(path.name for path in (DATA / "recordings").glob("*") if path.is_dir())
    if name not in names:
        raise InputError(say("core.not_shipped", name=name, names=", ".join(names)))
    return LLM(replay_folder(DATA / "recordings" / name))
