"""The local engine: any OpenAI-compatible server, such as Ollama or llama.cpp."""

import math
import re
from contextlib import suppress
from dataclasses import replace
from typing import Any

from ...base.errors import CourseError, EngineError, Refused, SetupError
from ...base.messages import say
from ...base.settings import setting
from ..shared.engine import Call, Json, Reply
from ..shared.options import Options, positive
from ..shared.refusals import Refusal, RetryableError, error_for, error_message, error_of
from ..shared.remote import RemoteEngine
from .quirks import Quirk, apply_quirks, is_wrapped, no_effort, no_temperature, quirks_from_error
from .translate import from_chat, to_chat

DEFAULT_MAX_TOKENS = 1024


class LocalEngine(RemoteEngine):
    unreachable = "engine.server_down"

    def __init__(
        self, model: str, base_url: str, key: str, timeout: float, temperature: float | None
    ) -> None:
        super().__init__("local", model, base_url, key, timeout, temperature)
        self.base_url = self.base_url.removesuffix("/chat/completions")
        self.max_tokens = math.ceil(positive("HARU_MAX_TOKENS") or DEFAULT_MAX_TOKENS)
        self.shows_schema = True  # the doctor hides it, so that only a server which enforces it passes
        self._quirks: frozenset[Quirk] = frozenset()
        self._doubts_effort = True  # until a request has shown whether the server takes it
        notice = say("lab.goes_to_server", host=self.host)
        self.info = replace(
            self.info,
            concurrency=2,
            seconds_per_reply=10.0,
            max_tokens=self.max_tokens,
            privacy_notice=notice,
        )

    def describe(self, model: str) -> str:
        return say("engine.by_local" if self.here else "engine.by_host", model=model, address=self.address)

    def send(self, call: Call) -> Reply:
        usual = to_chat(call, self.max_tokens, self.shows_schema)
        if self.info.temperature is not None:
            usual.setdefault("temperature", self.info.temperature)
        quirks = self._quirks
        chat = apply_quirks(quirks, usual, call)
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        response = self.request("POST", "/chat/completions", headers, chat, call.timeout)
        body, status = self.read(response), response.status_code
        if isinstance(written := error_of(body).get("failed_generation"), str):
            # Groq reports the model's bad JSON as an error. It is the model's answer, and has to be scored.
            body, status = {"choices": [{"message": {"content": written}}]}, 200
        if status == 200 and body.get("choices") and not body.get("error"):
            self._doubts_effort = False
            if context := context_overflow(self, headers, chat, body):
                raise Refused(say("engine.too_long", detail=say("engine.context_size", count=context)))
            try:
                return self.credited(from_chat(body, call, is_wrapped(chat)), call.model)
            except (AttributeError, LookupError, TypeError):
                raise EngineError(say("engine.not_chat_server", address=self.address)) from None
        refusal = Refusal("local", status, body, call, response.headers.get("retry-after"), bool(self.key))
        error = error_for(refusal, address=self.address)
        found = self._quirks | quirks_from_error(error_message(body))
        if status == 400 and refusal.is_vague and self._doubts_effort:
            # Gemini's OpenAI-style address refuses reasoning_effort without naming it. So try once without.
            if no_effort in quirks:
                self._quirks, self._doubts_effort = self._quirks - {no_effort}, False
                raise error
            found |= {no_effort}
        if (
            status in (400, 422)
            and isinstance(error, CourseError)
            and apply_quirks(found, usual, call) != chat
        ):
            self._quirks |= found
            self.info.temperature_ignored |= no_temperature in found
            raise RetryableError(error, delay=0)
        raise error


def open_engine(options: Options) -> LocalEngine:
    url, key = (
        options.base_url or setting("HARU_BASE_URL"),
        (options.api_key or setting("HARU_API_KEY")).strip(),
    )
    if not url:
        raise SetupError(say("engine.no_url"))
    if key and not re.fullmatch(r"[!-~]+", key):
        raise SetupError(say("engine.placeholder", name="HARU_API_KEY"))
    engine = LocalEngine(options.model, url, key, options.timeout or 300, options.temperature)
    if not options.model:
        raise SetupError(say("engine.no_model"))
    return engine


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
