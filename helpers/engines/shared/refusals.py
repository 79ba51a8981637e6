"""What a server's refusal means, and what to tell the learner: one table for every server."""

import json
import math
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass

from ...base.errors import CourseError, EngineError, QuotaError, Refused, SchemaError, SetupError
from ...base.messages import say
from .engine import Call, Json
from .schemas import get_field, given_schema, subschemas

_LARGE_ENUM = 40  # servers state no limit. Past this, size is the likeliest cause of a vague refusal


class RetryableError(Exception):
    """An error that may go away on a retry. The learner sees `error` if it does not."""

    def __init__(self, error: CourseError, delay: float | None = None) -> None:
        self.error, self.delay = error, delay


@dataclass(frozen=True)
class Refusal:
    server: str  # "gemini" or "local"
    status: int
    body: Json
    call: Call
    retry_after: str | None = None
    has_key: bool = True

    def says(self, pattern: str) -> bool:
        """Whether the message for people has this."""
        return bool(re.search(pattern, error_message(self.body), re.IGNORECASE))

    def holds(self, pattern: str) -> bool:
        """Whether any part of the error has this, its codes and details included."""
        return bool(re.search(pattern, json.dumps(error_of(self.body)), re.IGNORECASE))

    @property
    def is_vague(self) -> bool:
        return self.says(r"argument|^(bad|invalid) request|^$")

    @property
    def enum_values(self) -> int:
        schema = given_schema(self.call) or get_field(self.call.config, "response_schema")
        return sum(len(node.get("enum") or ()) for node in subschemas(schema))

    @property
    def may_be_the_schema(self) -> bool:
        return self.status in ((400,) if self.server == "gemini" else (400, 422, 500, 501))

    @property
    def delay(self) -> float | None:
        details = [item for item in error_of(self.body).get("details") or [] if isinstance(item, dict)]
        named = next((item["retryDelay"] for item in details if "retryDelay" in item), self.retry_after)
        try:
            seconds = float(str(named).removesuffix("s"))
        except ValueError:
            return None
        return seconds if math.isfinite(seconds) and seconds >= 0 else None


_SPENDING_CAP = (
    r"spend(ing)?[_ ](cap|limit)|billing[_ ](hard[_ ])?limit|budget.{0,20}exceeded|key limit exceeded"
)
_NO_CREDIT = (
    r"limit: 0(?![\d.]\d)|insufficient[_ ](quota|credit|balance)|credits? .{0,20}(depleted|too low)|no credit"
)
_NO_MEMORY = r"more system memory|out of memory|insufficient (system )?(memory|resources)"
_NO_SYSTEM = (
    r"(no|support.{0,12}) system (role|message|prompt)|system role not supported|developer instruction is not"
)
_NO_LOGPROBS = (
    r"log_?probs.{0,40}(not |un)(enabled|supported|allowed)|(not |un)(support|allow).{0,40}log_?probs"
)
_NO_MODEL = "model.*(not found|not exist)|invalid model"


def _lacks_schema_mode(r: Refusal) -> bool:
    mode = r.says(r"response.?format|json.?schema|json mode|structured.output")
    lacking = r.says(
        r"not (be )?(support|offer|availab|implement|enabled)|un(support|availab)|must be|should be"
    )
    return mode and lacking and not r.says(r"invalid (json.)?schema|propert|keyword|in context|\$ref|anyOf")


def _schema_too_large(r: Refusal) -> bool:
    if r.status == 400 and r.enum_values > _LARGE_ENUM and r.is_vague:
        return True
    return r.says(r"too many (states|enum)|enum values|schema.{0,40}too (large|complex|big)")


# The message, the server that it is for ("" for any), the error, and when it applies. The first that applies wins.
_RULES: list[tuple[str, str, type[CourseError], Callable[[Refusal], bool]]] = [
    ("spending_cap", "", QuotaError, lambda r: r.holds(_SPENDING_CAP)),
    ("no_credit", "", QuotaError, lambda r: r.status == 402 or r.holds(_NO_CREDIT)),
    ("leaked_key", "", SetupError, lambda r: r.holds("reported as leaked")),
    ("no_memory", "", SetupError, lambda r: r.holds(_NO_MEMORY)),
    ("no_system_role", "", SetupError, lambda r: r.holds(_NO_SYSTEM)),
    ("no_logprobs", "", Refused, lambda r: r.holds(_NO_LOGPROBS)),
    ("bad_key", "gemini", SetupError, lambda r: r.status == 401),
    ("bad_key", "gemini", SetupError, lambda r: r.status in (400, 403) and r.holds("API[ _]key")),
    ("forbidden", "gemini", SetupError, lambda r: r.status == 403 or r.holds('"FAILED_PRECONDITION"')),
    ("unknown_model", "gemini", SetupError, lambda r: r.status == 404),
    # A daily quota may name a short delay too, so its id decides and not the delay.
    ("quota_daily", "gemini", QuotaError, lambda r: r.status == 429 and r.holds('"violations".*PerDay')),
    (
        "local_forbidden",
        "local",
        SetupError,
        lambda r: r.status == 403 and r.has_key and not r.says("key|token"),
    ),
    ("local_key", "local", SetupError, lambda r: r.status in (401, 403)),
    ("local_daily", "local", QuotaError, lambda r: r.status == 429 and r.says("per.day|daily")),
    ("local_model", "local", SetupError, lambda r: r.status in (400, 404) and r.says(_NO_MODEL)),
    ("not_chat_server", "local", SetupError, lambda r: r.status in (404, 405)),
    ("not_a_reply", "local", EngineError, lambda r: r.status == 200),
    (
        "too_long",
        "local",
        Refused,
        lambda r: r.status in (400, 413) and r.says("context (size|length|window)"),
    ),
    ("no_schema_mode", "", SchemaError, lambda r: r.may_be_the_schema and _lacks_schema_mode(r)),
    ("schema_too_large", "", SchemaError, lambda r: r.may_be_the_schema and _schema_too_large(r)),
    (
        "schema_refused",
        "",
        SchemaError,
        lambda r: r.may_be_the_schema and r.says("schema|grammar|response_format"),
    ),
    ("quota", "", QuotaError, lambda r: r.status == 429),
    ("busy", "", EngineError, lambda r: r.status in (408, 500, 502, 503, 504, 529)),
    ("refused", "", Refused, lambda r: True),
]


def error_for(refusal: Refusal, **words: object) -> CourseError | RetryableError:
    """`words` are what only the engine knows, for its own messages."""
    key, kind = next(
        (key, kind)
        for key, server, kind, applies in _RULES
        if server in ("", refusal.server) and applies(refusal)
    )
    detail = error_message(refusal.body) or "–"
    figures = {"status": refusal.status, "model": refusal.call.model, "count": refusal.enum_values}
    error = kind(say(f"engine.{key}", in_language="", detail=detail, **figures, **words))
    if key == "quota":
        return RetryableError(error, refusal.delay)
    return RetryableError(error) if key == "busy" else error


def error_of(body: Json) -> Json:
    error = body.get("error", body)
    return error if isinstance(error, dict) else {"message": error}


def error_message(body: Json) -> str:
    error = error_of(body)
    message = str(error.get("message") or error.get("detail") or "").strip()
    more = error.get("metadata")
    if isinstance(more, dict) and more.get("raw"):  # OpenRouter's provider's own words
        raw = str(more["raw"])
        with suppress(ValueError, AttributeError, RecursionError):
            raw = error_message(json.loads(raw)) or raw
        message += f": {raw}"
    limit = re.search(r"limit: \d+(, model: \S+)?", message)  # Google says this last
    return (
        f"{message[: min(limit.start(), 120)]}… {limit[0]}" if limit and limit.end() > 300 else message[:300]
    )
