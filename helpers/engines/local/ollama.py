"""Noticing that Ollama cut a prompt. It answers 200 all the same, from what was left.

A prompt that outgrows the context loses its earliest turns, and then its beginning, where the schema is.
Neither question below makes the model write, and a server that does not understand one is believed.
"""

from contextlib import suppress
from typing import Any

from ...base.errors import CourseError
from ..base import Json
from ..patience import TryAgain
from ..remote import RemoteEngine

_TEMPLATE_BYTES = 64  # more than any chat template puts around one turn
_NO_ANSWER = (CourseError, TryAgain, LookupError, TypeError, AttributeError)


def outgrown_context(engine: RemoteEngine, headers: dict[str, str], chat: Json, reply: Json) -> int | None:
    """The size of the context in tokens, if this prompt did not fit in it."""
    if reply.get("system_fingerprint") != "fp_ollama":
        return None

    def ask(method: str, path: str, body: Json | None = None) -> Any:
        url = engine.base_url.removesuffix("/v1")
        return engine.read(engine.request(method, path, headers, body, base_url=url))

    with suppress(*_NO_ANSWER):
        names = {chat["model"].lower(), chat["model"].lower() + ":latest"}
        loaded = ask("GET", "/api/ps")["models"]
        context: int = [model["context_length"] for model in loaded if model["name"].lower() in names][0]
        if 0 < context <= reply["usage"]["prompt_tokens"]:
            return context
        # Dropped turns leave no mark on the count. A token is at least a byte, so most prompts surely fit.
        turns = [message["content"] for message in chat["messages"] if message["role"] != "system"]
        size = sum(len(m["content"].encode(errors="replace")) + _TEMPLATE_BYTES for m in chat["messages"])
        if len(turns) > 1 and 0 < context < size:
            shown = ask("POST", "/v1/chat/completions", chat | {"max_tokens": 1, "_debug_render_only": True})
            if turns[0].strip() not in shown["_debug_info"]["rendered_template"]:
                return context
    return None
