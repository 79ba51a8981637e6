"""Google's API. The key lives here and is added as the request leaves, so the client never holds it."""

import re
from dataclasses import replace

from ..base.errors import EngineError, QuotaError, SetupError
from ..base.messages import say
from ..base.settings import setting
from .shared.engine import Call, Json, Options
from .shared.remote import (
    RemoteEngine,
    error_message,
    error_of,
    permanent_error,
    schema_error,
    seconds_in,
    status_error,
)

DEFAULT_MODEL = "gemini-3.5-flash-lite"
DEFAULT_URL = "https://generativelanguage.googleapis.com"
KEY_NAMES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_PLACEHOLDER = re.compile(
    r"(?i)^(paste|put|enter|insert|replace|change)([-_ ]|me$)|[-_ ]here$|^[<\[{]|^x+$|\.\.\.|^(none|todo)$"
    r"|^((gemini|google)[-_])?api[-_]?key$|^placeholder$|^your|^my[-_]?(api[-_]?)?key$|x{12}|\*{3}"
)
_REPLY_FIELDS = {"candidates", "promptFeedback", "usageMetadata", "modelVersion", "responseId"}


class GeminiEngine(RemoteEngine):
    name = "gemini"
    unreachable = "engine.no_network"
    concurrency = 4
    seconds_per_reply = 4.0

    def privacy_notice(self) -> list[str]:
        return [say("lab.goes_to_google")]

    def describe(self, model: str) -> str:
        key = "engine.by_gemini" if self.base_url == DEFAULT_URL else "engine.by_gemini_at"
        return say(key, model=model, address=self.address)

    def send(self, call: Call) -> Json:
        if self.temperature is not None:
            config = {"temperature": self.temperature} | call.config
            call = replace(call, body=call.body | {"generationConfig": config})
        reply = self.forward("POST", f"/v1beta/models/{call.model}:generateContent", call)
        # A gateway's own JSON would otherwise count, and be recorded, as an empty reply from the model.
        if reply.get("error") or (reply and not reply.keys() & _REPLY_FIELDS):
            detail = error_message(reply) or ", ".join(reply)[:80]
            raise EngineError(say("engine.not_a_reply", address=self.address, detail=detail))
        return reply

    def forward(self, method: str, path: str, call: Call) -> Json:
        response = self.request(method, path, {"x-goog-api-key": self.key}, call.body or None, call.timeout)
        body = self.read(response)
        if response.status_code != 200:
            raise gemini_error(response.status_code, body, call, response.headers.get("retry-after"))
        return body


def open_engine(options: Options) -> tuple[GeminiEngine, str]:
    key, notes = gemini_key(options.api_key)
    if not key:
        raise SetupError(" ".join([*notes, say("engine.no_key")]))
    url = options.base_url or setting("GOOGLE_GEMINI_BASE_URL") or DEFAULT_URL
    engine = GeminiEngine(url, key, options.timeout or 60, options.temperature)
    return engine, (options.model or DEFAULT_MODEL).removeprefix("models/")


def _usable(key: str) -> bool:
    return bool(re.fullmatch(r"[!-~]+", key)) and not _PLACEHOLDER.search(key)


def gemini_key(given: str | None) -> tuple[str, tuple[str, ...]]:
    """The key, and a note for each setting that holds something other than a key."""
    found = {"api_key": given.strip()} if given else {name: setting(name) for name in KEY_NAMES}
    notes = tuple(
        say("engine.placeholder", name=name) for name, key in found.items() if key and not _usable(key)
    )
    return next((key for key in found.values() if _usable(key)), ""), notes


def gemini_error(status: int, body: Json, call: Call, retry_after: str | None = None) -> Exception:
    if lasting := permanent_error(status, body):
        return lasting
    message = error_message(body)
    details = [item for item in error_of(body).get("details") or [] if isinstance(item, dict)]
    about_key = "API key" in message or any("API_KEY" in str(item.get("reason")) for item in details)
    if status == 401 or (status in (400, 403) and about_key):
        return SetupError(say("engine.bad_key", detail=message))
    if status == 403 or error_of(body).get("status") == "FAILED_PRECONDITION":
        return SetupError(say("engine.forbidden", detail=message))
    if status == 404:
        return SetupError(say("engine.unknown_model", model=call.model, default=DEFAULT_MODEL))
    if status == 400 and (about_schema := schema_error(status, message, call)):
        return about_schema
    # A daily quota may name a short delay too, so its id decides and not the delay.
    if status == 429 and any("PerDay" in str(item.get("violations")) for item in details):
        return QuotaError(say("engine.quota_daily", model=call.model, detail=message))
    delay = next((item["retryDelay"] for item in details if "retryDelay" in item), retry_after)
    return status_error(status, message, seconds_in(delay))
