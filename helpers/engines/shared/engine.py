"""What an engine is: it answers requests in Gemini's shape with replies in Gemini's shape. Also its options."""

import math
import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ...base.errors import CourseError, SetupError
from ...base.messages import say
from ...base.paths import course_folder
from ...base.settings import setting

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """One generateContent request. It holds no headers, so it can hold no key."""

    model: str
    body: Json
    timeout: float | None = None

    @property
    def config(self) -> Json:
        return self.body.get("generationConfig") or {}

    @property
    def system(self) -> str:
        return text_of(self.body.get("systemInstruction"))

    @property
    def prompt(self) -> str:
        """The text of the last turn."""
        return text_of((self.body.get("contents") or [None])[-1])


class Engine:
    """The interface of every engine. Other code uses these members, and never checks an engine's class."""

    name: str
    real = False  # whether every reply is a language model's, and so evidence about one
    live = False  # whether a request goes to a server, and so costs something
    timed = True  # whether the time that a reply takes is its own
    concurrency = 1  # how many trials an experiment runs at once
    seconds_per_reply = 0.0  # a guess, for an estimate that has no earlier trials to go by
    temperature: float | None = None
    address = ""  # its server's host and port
    replays: Path | None = None  # the folder that its replies come from
    no_verdict = "verdict.scripted"  # why an experiment gives none, unless it is `real`

    def send(self, call: Call) -> Json:
        """The reply's body. Raises CourseError, or RetryableError if a retry may help."""
        raise NotImplementedError

    def describe(self, model: str) -> str:
        """The line under a result that says what produced it."""
        raise NotImplementedError

    def about(self) -> str:
        """What the card from `connect()` says."""
        return say(f"engine.about_{self.name}")

    def author(self, call: Call, reply: Json) -> str:
        """The model to credit with this reply."""
        return str(reply.get("modelVersion") or call.model)

    def by_model(self, reply: Json) -> bool:
        """Whether a language model gave this reply."""
        return self.real

    def temperature_used(self, model: str) -> float | None:
        """The temperature to report. None if none was set, or if this model ignores or refuses it."""
        return None if re.match(r"gemini-(3\.[5-9]|[4-9]|.*-latest)", model) else self.temperature

    def estimates_tokens(self, reply: Json) -> bool:
        return False

    def identity(self) -> list[Any]:
        """What it adds to a request: an output cap, a temperature. Saved trials are keyed by this."""
        return [None]

    def privacy_notice(self) -> list[str]:
        """What to say before a user's own text is sent."""
        return []

    def redact(self, text: str) -> str:
        return text

    def forward(self, method: str, path: str, call: Call) -> Json:
        """The rest of the API, such as listing models."""
        raise SetupError(say("engine.unsupported", feature=call.model, engine=self.name))


@dataclass(frozen=True)
class Exchange:
    """One request as it was sent and its reply as it came. A request that got none has an `error`."""

    model: str
    request: Json
    response: Json
    source: str
    engine: Engine | None = field(default=None, repr=False, compare=False)
    error: CourseError | None = field(default=None, repr=False)

    @property
    def text(self) -> str:
        return reply_text(self.response)


def text_of(content: Json | None) -> str:
    parts = (content or {}).get("parts") or []
    return "".join(part.get("text") or "" for part in parts if not part.get("thought"))


def reply_text(reply: Json) -> str:
    return text_of((reply.get("candidates") or [{}])[0].get("content"))


def reply_body(parts: list[Json], model: str, finish: str = "STOP") -> Json:
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": finish}
    return {"candidates": [candidate], "modelVersion": model}


HIGHEST_TEMPERATURE = 2  # on Gemini and OpenAI alike
_GOOGLE_KEY = re.compile(r"AIza[\w-]{20}|AQ\.[\w-]{20}")


@dataclass(frozen=True)
class Options:
    """What an engine's `open_engine` gets. It returns the engine and the model's name."""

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
