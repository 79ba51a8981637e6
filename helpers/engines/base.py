"""What an engine is: something that answers Gemini-shaped requests with Gemini-shaped replies."""

from dataclasses import dataclass
from typing import Any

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
    name: str
    real = False  # whether the replies are a language model's, and so evidence about one

    def send(self, call: Call) -> Json:
        """The reply's body. Raises CourseError, or TryAgain for a fault that may pass."""
        raise NotImplementedError

    def describe(self, model: str) -> str:
        """The line under a result that says what produced it."""
        raise NotImplementedError


def text_of(content: Json | None) -> str:
    parts = (content or {}).get("parts") or []
    return "".join(part.get("text") or "" for part in parts if not part.get("thought"))


def reply_text(reply: Json) -> str:
    return text_of((reply.get("candidates") or [{}])[0].get("content"))


def reply_body(parts: list[Json], model: str, finish: str = "STOP") -> Json:
    candidate = {"content": {"role": "model", "parts": parts}, "finishReason": finish}
    return {"candidates": [candidate], "modelVersion": model}
