"""An OpenAI-compatible server, such as Ollama or llama.cpp."""

from ..errors import EngineError, SetupError
from ..messages import say
from .base import Call, Json
from .remote import RemoteEngine, common_fault, error_message, seconds_in
from .translate import from_chat, to_chat

DEFAULT_MAX_TOKENS = 1024


class LocalEngine(RemoteEngine):
    name = "local"
    unreachable = "engine.server_down"

    def __init__(self, base_url: str, key: str, timeout: float, max_tokens: int = DEFAULT_MAX_TOKENS) -> None:
        super().__init__(base_url, key, timeout)
        if not self.base_url.endswith("/v1"):
            raise SetupError(say("engine.no_v1", address=self.address))
        self.max_tokens = max_tokens
        self._knows_effort = True

    def describe(self, model: str) -> str:
        return say("engine.by_local", model=model)

    def send(self, call: Call) -> Json:
        chat = to_chat(call, self.max_tokens)
        if not self._knows_effort:
            chat.pop("reasoning_effort", None)
        headers = {"authorization": f"Bearer {self._key}"} if self._key else {}
        response = self.request("POST", "/chat/completions", headers, chat, call.timeout)
        body, status = self.read(response), response.status_code
        if status == 200 and "choices" in body:
            return from_chat(body, call)
        message = error_message(body)
        if (
            status in (400, 422)
            and "reasoning_effort" in chat
            and ("reason" in message or "think" in message)
        ):
            self._knows_effort = False
            return self.send(call)
        if status in (401, 403):
            raise SetupError(say("engine.local_key", address=self.address))
        if status == 404:
            key = "engine.local_model" if "model" in message.lower() else "engine.not_chat_server"
            raise SetupError(say(key, model=call.model, address=self.address))
        if status == 200:
            raise EngineError(say("engine.not_chat_server", address=self.address))
        raise common_fault(status, message, seconds_in(response.headers.get("retry-after")))
