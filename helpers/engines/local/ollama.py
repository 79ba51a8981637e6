"""Noticing that Ollama cut a prompt. It answers 200 all the same, from what was left.

A prompt that outgrows the context loses its earliest turns, and then its beginning, where the schema is.
The checks below make the model write one token at most. A server that does not understand them is trusted.
"""

from contextlib import suppress
from typing import Any

from ...base.errors import CourseError
from ..base import Json
from ..patience import TryAgain
from ..remote import RemoteEngine

_TEMPLATE_BYTES = 64  # more than any chat template puts around one turn
_KEPT_TOKENS = 8  # at most this many of a cut prompt's first tokens are kept as well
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
        read = reply["usage"]["prompt_tokens"]
        if 0 < context <= read:
            return context
        # Dropped turns leave no mark on the count. A token is at least a byte, so most prompts surely fit.
        turns = [message["content"] for message in chat["messages"] if message["role"] != "system"]
        size = sum(len(m["content"].encode(errors="replace")) + _TEMPLATE_BYTES for m in chat["messages"])
        if 0 < context < size and 0 <= read - context // 2 <= _KEPT_TOKENS:
            # Newer versions cut to half the context. Such a count stays the same when the prompt gets longer.
            *earlier, last = chat["messages"]
            longer = [*earlier, last | {"content": last["content"] + " and so on" * _KEPT_TOKENS}]
            again = ask("POST", "/v1/chat/completions", chat | {"max_tokens": 1, "messages": longer})
            if again["usage"]["prompt_tokens"] == read:
                return context
        if len(turns) > 1 and 0 < context < size:
            shown = ask("POST", "/v1/chat/completions", chat | {"max_tokens": 1, "_debug_render_only": True})
            if turns[0].strip() not in shown["_debug_info"]["rendered_template"]:
                return context
    return None
