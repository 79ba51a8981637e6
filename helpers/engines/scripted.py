"""Replies written out in a cell, to stage a failure or walk through a loop. Never evidence about a model."""

import json
import threading
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel

from ..base.errors import StopError
from ..base.messages import say
from .gemini import DEFAULT_MODEL
from .shared.client import LLM
from .shared.engine import Call, EngineInfo, Json, Reply, reply_body
from .shared.refusals import Refusal, RetryableError, error_for


@dataclass(frozen=True)
class ScriptedReply:
    """A reply that is more than text: tool calls, another finish reason, an HTTP error, or a whole body."""

    text: str = ""
    finish: str = "STOP"
    calls: Sequence[tuple[str, Json]] = ()
    status: int = 200
    body: Json | None = None


Line = str | BaseModel | Json | list[Any] | ScriptedReply
Script = Line | Callable[[Json], Line]


class ScriptedEngine:
    def __init__(self, replies: Iterable[Script]) -> None:
        self.info = EngineInfo("scripted", "scripted", say("engine.by_script"))
        self._replies = iter(replies)
        self._lock = threading.Lock()
        self.calls: list[Call] = []

    def send(self, call: Call) -> Reply:
        with self._lock:
            self.calls.append(call)
            line = next(self._replies, None)
        if line is None:
            raise StopError(say("engine.script_over", count=len(self.calls)))
        reply = _as_reply(line(call.body) if callable(line) else line)
        if reply.status != 200:
            body = reply.body or {"error": {"message": reply.text}}
            error = error_for(Refusal("gemini", reply.status, body, call), default=DEFAULT_MODEL)
            raise error.error if isinstance(error, RetryableError) else error  # waiting cannot mend a script
        parts: list[Json] = [{"text": reply.text}] if reply.text else []
        parts += [{"functionCall": {"name": name, "args": args}} for name, args in reply.calls]
        body = reply_body(parts, "scripted", reply.finish) if reply.body is None else reply.body
        return Reply(body, self.info.source, by_model=False)


def _as_reply(line: Line) -> ScriptedReply:
    if isinstance(line, ScriptedReply):
        return line
    if isinstance(line, BaseModel):
        return ScriptedReply(line.model_dump_json(by_alias=True))
    return ScriptedReply(line if isinstance(line, str) else json.dumps(line, ensure_ascii=False))


def scripted(*replies: Script) -> LLM:
    """An LLM that gives these replies in order. It does not replace the one from `connect()`.

    A reply is text, a model instance or dict (sent as JSON), a ScriptedReply, or a function that takes the
    request's body and returns one of those.
    """
    return LLM(ScriptedEngine(replies))
