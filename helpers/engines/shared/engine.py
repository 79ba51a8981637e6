"""What an engine is: it answers a request in Gemini's shape with a reply in Gemini's shape."""

from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Protocol

from ...base.errors import CourseError

Json = dict[str, Any]


@dataclass(frozen=True)
class Call:
    """One request. It holds no headers, so it can hold no key."""

    model: str
    body: Json
    timeout: float | None = None
    sample: str = ""  # tells an experiment's repeats of one request apart
    route: tuple[str, str] | None = None  # the method and the path, for anything but generateContent
    tries: list[float] = field(default_factory=list, compare=False)  # the seconds that each try took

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


@dataclass(frozen=True)
class Reply:
    body: Json
    source: str  # the line under a result that says what produced it
    by_model: bool = True
    estimated: bool = False  # its token counts are guesses


@dataclass
class EngineInfo:
    """All that other code needs to know of an engine."""

    name: str
    model: str
    source: str
    real: bool = False  # whether every reply is a language model's, and so evidence about one
    live: bool = False  # whether a request goes to a server, and so costs something
    concurrency: int = 1  # how many trials an experiment runs at once
    seconds_per_reply: float = 0.0  # a guess, for an estimate that has no earlier trials to go by
    temperature: float | None = None
    temperature_ignored: bool = False
    max_tokens: int | None = None  # the output cap that it adds to a request
    address: str = ""  # its server's host and port
    privacy_notice: str = ""  # what to say before a user's own text is sent
    whole_api: bool = False  # whether it takes a Call with a `route`
    replays: Path | None = None  # the folder that its replies come from
    redact: Callable[[str], str] = field(default=str, repr=False)  # takes its key out of a text

    @property
    def temperature_used(self) -> float | None:
        return None if self.temperature_ignored else self.temperature

    @property
    def identity(self) -> list[Any]:
        """The settings that decide a reply. Saved trials are keyed by exactly this list."""
        settings: list[Any] = [self.name, self.model, self.max_tokens]
        return settings if self.temperature is None else [*settings, self.temperature]


class Engine(Protocol):
    info: EngineInfo

    def send(self, call: Call) -> Reply:
        """Raises CourseError, or RetryableError if another try may help."""


@dataclass(frozen=True, repr=False)
class Exchange:
    """One request as it was sent and its reply as it came. A request that got none has an `error`."""

    call: Call
    reply: Reply
    info: EngineInfo
    error: CourseError | None = None

    @property
    def request(self) -> Json:
        return self.call.body

    @property
    def response(self) -> Json:
        return self.reply.body

    @property
    def model(self) -> str:
        return self.call.model

    @property
    def source(self) -> str:
        return self.reply.source

    @property
    def text(self) -> str:
        return reply_text(self.response)

    def __repr__(self) -> str:
        return f"Exchange(request={self.request!r}, response={self.response!r})"


def text_of(content: Json | None) -> str:
    parts = (content or {}).get("parts") or []
    return "".join(part.get("text") or "" for part in parts if not part.get("thought"))


def reply_text(reply: Json) -> str:
    return text_of((reply.get("candidates") or [{}])[0].get("content"))


def finish_reason(reply: Json) -> str:
    """Why the reply ended, or why the prompt was blocked."""
    blocked = (reply.get("promptFeedback") or {}).get("blockReason")
    return str(blocked or (reply.get("candidates") or [{}])[0].get("finishReason") or "STOP")


def reply_body(parts: list[Json], model: str, finish: str = "STOP") -> Json:
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": finish}
    return {"candidates": [candidate], "modelVersion": model}
