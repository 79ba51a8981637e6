"""An OpenAI-compatible server, such as Ollama or llama.cpp."""

import math
import re

from ...base.errors import EngineError, QuotaError, Refused, SetupError
from ...base.messages import say
from ...base.settings import setting
from ..base import Call, Json
from ..options import Options, positive
from ..remote import (
    RemoteEngine,
    common_fault,
    error_message,
    error_of,
    lasting_fault,
    schema_fault,
    seconds_in,
)
from ..scope import current_scope
from .ollama import outgrown_context
from .quirks import Quirk, allowing_for, is_wrapped, no_temperature, quirks_in
from .translate import from_chat, to_chat

DEFAULT_MAX_TOKENS = 1024


class LocalEngine(RemoteEngine):
    name = "local"
    unreachable = "engine.server_down"
    concurrency = 2
    seconds_a_reply = 10.0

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
        chat = allowing_for(quirks, usual)
        headers = {"authorization": f"Bearer {self.key}"} if self.key else {}
        response = self.request("POST", "/chat/completions", headers, chat, call.timeout)
        body, status = self.read(response), response.status_code
        if isinstance(written := error_of(body).get("failed_generation"), str):
            # Groq reports the model's bad JSON as an error. It is the model's answer, and has to be scored.
            body, status = {"choices": [{"message": {"content": written}}]}, 200
        if status == 200 and body.get("choices") and not body.get("error"):
            if context := outgrown_context(self, headers, chat, body):
                raise Refused(say("engine.too_long", detail=say("engine.context_size", count=context)))
            try:
                return from_chat(body, call, is_wrapped(chat))
            except (AttributeError, LookupError, TypeError):
                raise EngineError(say("engine.not_chat_server", address=self.address)) from None
        message = error_message(body)
        if status in (400, 422) and allowing_for(found := quirks | quirks_in(message), usual) != chat:
            self._quirks |= found
            around = current_scope()  # the second try is a request too, and counts against any ceiling
            if around.before_send:
                around.before_send()
            for meter in around.meters:
                meter.count_request(0.0)
            return self.send(call)
        retry_after = response.headers.get("retry-after")
        raise lasting_fault(status, body) or self._fault(status, message, call, retry_after)

    def _fault(self, status: int, message: str, call: Call, retry_after: str | None) -> Exception:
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
        return schema_fault(status, message, call) or common_fault(status, message, seconds_in(retry_after))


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
