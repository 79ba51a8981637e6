"""The local engine: any OpenAI-compatible server, such as Ollama or llama.cpp."""

import math
import re
from contextlib import suppress
from typing import Any

from ...base.errors import CourseError, EngineError, QuotaError, Refused, SetupError
from ...base.messages import say
from ...base.settings import setting
from ..shared.engine import Call, Json, Options, positive
from ..shared.remote import (
    RemoteEngine,
    error_message,
    error_of,
    permanent_error,
    schema_error,
    seconds_in,
    status_error,
)
from ..shared.retries import RetryableError
from ..shared.scope import current_scope
from .translate import Quirk, apply_quirks, from_chat, is_wrapped, no_temperature, quirks_from_error, to_chat

DEFAULT_MAX_TOKENS = 1024


class LocalEngine(RemoteEngine):
    name = "local"
    unreachable = "engine.server_down"
    concurrency = 2
    seconds_per_reply = 10.0

    def __init__(self, base_url: str, key: str, timeout: float, temperature: float | None = None) -> None:
        super().__init__(base_url, key, timeout, temperature)
        self.base_url = self.base_url.removesuffix("/chat/completions")
        self.max_tokens: int = math.ceil(positive("HARU_MAX_TOKENS") or DEFAULT_MAX_TOKENS)
        self._quirks: frozenset[Quirk] = frozenset()

    def describe(self, model: str) -> str:
        return say("engine.by_local" if self.here else "engine.by_host", model=model, address=self.address)

    def temperature_used(self, model: str) -> float | None:
        return None if no_temperature in self._quirks else super().temperature_used(model.rpartition("/")[2])

    def send(self, call: Call) -> Json:
        usual = to_chat(call, self.max_tokens)
        if self.temperature is not None:
            usual.setdefault("temperature", self.temperature)
        quirks = self._quirks
        chat = apply_quirks(quirks, usual)
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        response = self.request("POST", "/chat/completions", headers, chat, call.timeout)
        body, status = self.read(response), response.status_code
        if isinstance(written := error_of(body).get("failed_generation"), str):
            # Groq reports the model's bad JSON as an error. It is the model's answer, and has to be scored.
            body, status = {"choices": [{"message": {"content": written}}]}, 200
        if status == 200 and body.get("choices") and not body.get("error"):
            if context := context_overflow(self, headers, chat, body):
                raise Refused(say("engine.too_long", detail=say("engine.context_size", count=context)))
            try:
                return from_chat(body, call, is_wrapped(chat))
            except (AttributeError, LookupError, TypeError):
                raise EngineError(say("engine.not_chat_server", address=self.address)) from None
        message = error_message(body)
        if status in (400, 422) and apply_quirks(found := quirks | quirks_from_error(message), usual) != chat:
            self._quirks |= found
            around = current_scope()  # the second try is a request too, and counts against any ceiling
            if around.before_send:
                around.before_send()
            for meter in around.meters:
                meter.count_request(0.0)
            return self.send(call)
        retry_after = response.headers.get("retry-after")
        raise permanent_error(status, body) or self._error_for(status, message, call, retry_after)

    def _error_for(self, status: int, message: str, call: Call, retry_after: str | None) -> Exception:
        if status == 403 and self.key and not re.search("(?i)key|token", message):
            return SetupError(say("engine.local_forbidden", address=self.address, detail=message))
        if status in (401, 403):
            return SetupError(say("engine.local_key", address=self.address))
        if status == 429 and re.search("(?i)per.day|daily", message):
            return QuotaError(say("engine.local_daily", detail=message))
        if status in (400, 404) and re.search("(?i)model.*(not found|not exist)|invalid model", message):
            return SetupError(say("engine.local_model", model=call.model, address=self.address))
        if status in (404, 405):
            return SetupError(say("engine.not_chat_server", address=self.address))
        if status == 200:
            return EngineError(say("engine.not_a_reply", address=self.address, detail=message or "JSON"))
        if status in (400, 413) and re.search("(?i)context (size|length|window)", message):
            return Refused(say("engine.too_long", detail=message))
        return schema_error(status, message, call) or status_error(status, message, seconds_in(retry_after))


def open_engine(options: Options) -> tuple[LocalEngine, str]:
    url, key = (
        options.base_url or setting("HARU_BASE_URL"),
        (options.api_key or setting("HARU_API_KEY")).strip(),
    )
    if not url:
        raise SetupError(say("engine.no_url"))
    if key and not re.fullmatch(r"[!-~]+", key):
        raise SetupError(say("engine.placeholder", name="HARU_API_KEY"))
    engine = LocalEngine(url, key, options.timeout or 300, options.temperature)
    if not options.model:
        raise SetupError(say("engine.no_model"))
    return engine, options.model


_TEMPLATE_BYTES = 64  # more than any chat template puts around one turn
_KEPT_TOKENS = 8  # at most this many of a cut prompt's first tokens are kept as well
_NO_ANSWER = (CourseError, RetryableError, LookupError, TypeError, AttributeError)


def context_overflow(engine: RemoteEngine, headers: dict[str, str], chat: Json, reply: Json) -> int | None:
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
        # The token count does not show dropped turns. A token is at least a byte, so most prompts surely fit.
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
