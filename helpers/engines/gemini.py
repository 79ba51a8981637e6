"""Google's API. The key lives here and is added as the request leaves, so the client never holds it."""

import re
from dataclasses import replace

from ..base.errors import EngineError, SchemaError, SetupError
from ..base.messages import say
from ..base.settings import setting
from .shared.engine import Call, Reply, finish_reason
from .shared.options import Options
from .shared.refusals import Refusal, error_for, error_message
from .shared.remote import RemoteEngine
from .shared.schemas import given_schema, subschemas

DEFAULT_MODEL = "gemini-3.5-flash-lite"
DEFAULT_URL = "https://generativelanguage.googleapis.com"
KEY_NAMES = ("GEMINI_API_KEY", "GOOGLE_API_KEY")
_PLACEHOLDER = re.compile(
    r"(?i)^(paste|put|enter|insert|replace|change)([-_ ]|me$)|[-_ ]here$|^[<\[{]|^x+$|\.\.\.|^(none|todo)$"
    r"|^((gemini|google)[-_])?api[-_]?key$|^placeholder$|^your|^my[-_]?(api[-_]?)?key$|x{12}|\*{3}"
)
_REPLY_FIELDS = {"candidates", "promptFeedback", "usageMetadata", "modelVersion", "responseId"}
# These decide a value's shape, and are not among the keywords that the SDK lists as supported.
_UNSUPPORTED = {"allOf", "not", "if", "patternProperties", "dependentSchemas", "dependencies", "$dynamicRef"}
ACCOUNT_LIMITED = "PUP_LIMITED_DISABLED"  # comes as a reply's finish reason, and is about the account


class GeminiEngine(RemoteEngine):
    unreachable = "engine.no_network"

    def __init__(
        self, model: str, base_url: str, key: str, timeout: float, temperature: float | None
    ) -> None:
        super().__init__("gemini", model, base_url, key, timeout, temperature)
        notice = say("lab.goes_to_google")
        self.info = replace(
            self.info, concurrency=4, seconds_per_reply=4.0, privacy_notice=notice, whole_api=True
        )

    def describe(self, model: str) -> str:
        key = "engine.by_gemini" if self.base_url == DEFAULT_URL else "engine.by_gemini_at"
        return say(key, model=model, address=self.address)

    def send(self, call: Call) -> Reply:
        if used := _UNSUPPORTED & {word for node in subschemas(given_schema(call)) for word in node}:
            raise SchemaError(say("engine.cannot_send", engine="gemini", names=", ".join(sorted(used))))
        body = call.body
        if self.info.temperature is not None and not call.route:
            body = body | {"generationConfig": {"temperature": self.info.temperature} | call.config}
        method, path = call.route or ("POST", f"/v1beta/models/{call.model}:generateContent")
        response = self.request(method, path, {"x-goog-api-key": self.key}, body or None, call.timeout)
        reply = self.read(response)
        if response.status_code != 200:
            refusal = Refusal(
                "gemini", response.status_code, reply, call, response.headers.get("retry-after")
            )
            raise error_for(refusal, default=DEFAULT_MODEL)
        # A gateway's own JSON would otherwise count, and be recorded, as an empty reply from the model.
        if not call.route and (reply.get("error") or (reply and not reply.keys() & _REPLY_FIELDS)):
            detail = error_message(reply) or ", ".join(reply)[:80]
            raise EngineError(say("engine.not_a_reply", address=self.address, detail=detail))
        if finish_reason(reply) == ACCOUNT_LIMITED:
            raise SetupError(say("engine.account_limited", reason=ACCOUNT_LIMITED))
        return self.credited(reply, call.model)


def open_engine(options: Options) -> GeminiEngine:
    key, notes = gemini_key(options.api_key)
    if not key:
        raise SetupError(" ".join([*notes, say("engine.no_key")]))
    url = options.base_url or setting("GOOGLE_GEMINI_BASE_URL") or DEFAULT_URL
    model = (options.model or DEFAULT_MODEL).removeprefix("models/")
    return GeminiEngine(model, url, key, options.timeout or 60, options.temperature)


def _usable(key: str) -> bool:
    return bool(re.fullmatch(r"[!-~]+", key)) and not _PLACEHOLDER.search(key)


def gemini_key(given: str | None) -> tuple[str, tuple[str, ...]]:
    """The key, and a note for each setting that holds something other than a key."""
    found = {"api_key": given.strip()} if given else {name: setting(name) for name in KEY_NAMES}
    notes = tuple(
        say("engine.placeholder", name=name) for name, key in found.items() if key and not _usable(key)
    )
    return next((key for key in found.values() if _usable(key)), ""), notes
