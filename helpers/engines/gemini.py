"""Google's API. The key lives here and is added as the request leaves, so the client never holds it."""

from ..errors import EngineError, QuotaError, SchemaError, SetupError
from ..messages import say
from .base import Call, Json
from .remote import RemoteEngine, common_fault, error_message, error_of, seconds_in

DEFAULT_MODEL = "gemini-3.5-flash-lite"
DEFAULT_URL = "https://generativelanguage.googleapis.com"
_REPLY_FIELDS = {"candidates", "promptFeedback", "usageMetadata", "modelVersion", "responseId"}


class GeminiEngine(RemoteEngine):
    name = "gemini"
    unreachable = "engine.no_network"

    def describe(self, model: str) -> str:
        key = "engine.by_gemini" if self.base_url == DEFAULT_URL else "engine.by_gemini_at"
        return say(key, model=model, address=self.address)

    def send(self, call: Call) -> Json:
        reply = self.forward("POST", f"/v1beta/models/{call.model}:generateContent", call)
        # A gateway's own JSON would otherwise count, and be recorded, as an empty reply from the model.
        if reply and not reply.keys() & _REPLY_FIELDS:
            detail = error_message(reply) or ", ".join(reply)[:80]
            raise EngineError(say("engine.not_a_reply", address=self.address, detail=detail))
        return reply

    def forward(self, method: str, path: str, call: Call) -> Json:
        response = self.request(method, path, {"x-goog-api-key": self._key}, call.body or None, call.timeout)
        body = self.read(response)
        if response.status_code != 200:
            raise fault(response.status_code, body, call.model, response.headers.get("retry-after"))
        return body


def fault(status: int, body: Json, model: str, retry_after: str | None = None) -> Exception:
    message = error_message(body)
    details = [item for item in error_of(body).get("details") or [] if isinstance(item, dict)]
    about_key = "API key" in message or any("API_KEY" in str(item.get("reason")) for item in details)
    if status == 401 or (status in (400, 403) and about_key):
        return SetupError(say("engine.bad_key", detail=message))
    if status == 403 or error_of(body).get("status") == "FAILED_PRECONDITION":
        return SetupError(say("engine.forbidden", detail=message))
    if status == 404:
        return SetupError(say("engine.unknown_model", model=model, default=DEFAULT_MODEL))
    if status == 400 and "schema" in message.lower():
        return SchemaError(say("engine.schema_refused", detail=message))
    # A daily quota may name a short delay too, so its id decides and not the delay.
    if status == 429 and any("PerDay" in str(item.get("violations")) for item in details):
        return QuotaError(say("engine.quota_daily", model=model))
    delay = next((item["retryDelay"] for item in details if "retryDelay" in item), retry_after)
    return common_fault(status, message, seconds_in(delay))
