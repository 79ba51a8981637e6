"""What `connect` passes to an engine, and reading those settings."""

import math
import re
from dataclasses import dataclass
from pathlib import Path

from ...base.errors import SetupError
from ...base.messages import say
from ...base.paths import course_folder
from ...base.settings import setting

HIGHEST_TEMPERATURE = 2  # on Gemini and OpenAI alike
_GOOGLE_KEY = re.compile(r"AIza[\w-]{20}|AQ\.[\w-]{20}")


@dataclass(frozen=True)
class Options:
    """What an engine's `open_engine` gets."""

    model: str = ""
    api_key: str | None = None
    base_url: str | None = None
    recordings: str | Path | None = None
    timeout: float | None = None
    temperature: float | None = None


def setting_without_key(name: str, given: object = None) -> str:
    """An argument or setting that outputs and errors repeat, so it must not be a key in the wrong place."""
    value = setting(name) if given is None else str(given).strip()
    if _GOOGLE_KEY.search(value):
        raise SetupError(say("engine.key_misplaced", name=name))
    return value


def folder_setting(name: str) -> Path:
    if not setting(name):
        raise SetupError(say("engine.no_folder"))
    # Relative to the course, so that one .env serves notebooks/, notebooks/ko/ and the rest alike.
    path = Path(setting_without_key(name)).expanduser()
    return path if path.exists() else course_folder() / path


def positive(name: str, given: float | None = None) -> float | None:
    value = setting_without_key(name, given)
    if value and not 0 < _float(value) < math.inf:
        raise SetupError(say("engine.bad_number", name=name, value=value))
    return float(value) if value else None


def temperature_setting(given: float | None) -> float | None:
    value = setting_without_key("HARU_TEMPERATURE", given)
    if value and not 0 <= _float(value) <= HIGHEST_TEMPERATURE:
        name = "HARU_TEMPERATURE" if given is None else "temperature"
        raise SetupError(say("engine.bad_temperature", name=name, value=value[:20], most=HIGHEST_TEMPERATURE))
    return abs(float(value)) if value else None


def _float(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
