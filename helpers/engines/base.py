"""What an engine is: something that answers Gemini-shaped requests with Gemini-shaped replies."""

import re
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from ..base.errors import CourseError, SetupError
from ..base.messages import say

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
    """Other code asks an engine these things, and never which engine it is."""

    name: str
    real = False  # whether every reply is a language model's, and so evidence about one
    live = False  # whether a request goes to a server, and so costs something
    timed = True  # whether the time that a reply takes is its own
    concurrency = 1  # how many trials an experiment runs at once
    seconds_a_reply = 0.0  # a guess, for an estimate that has no earlier trials to go by
    temperature: float | None = None
    address = ""  # its server's host and port
    replays: Path | None = None  # the folder that its replies come from
    no_verdict = "verdict.scripted"  # why an experiment gives none, unless it is `real`

    def send(self, call: Call) -> Json:
        """The reply's body. Raises CourseError, or TryAgain for a fault that may pass."""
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
