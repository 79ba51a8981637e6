"""What the two engines that use the network share: sending one request, and turning its failures into errors."""

import json
import math
import os
import re
import ssl
import threading
import weakref
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import httpx2

from ...base.errors import EngineError, QuotaError, Refused, SchemaError, SetupError
from ...base.messages import say
from ...base.runtime import IN_BROWSER
from .engine import Call, Engine, Json
from .retries import RetryableError

_LONGEST_TIMEOUT = 86_400.0  # a socket refuses a huge one
# For a client that makes no TLS connection. It trusts no server, and reads no setting that could be stale.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_LARGE_ENUM = (
    40  # servers state no limit. Past this many values, size is the likeliest cause of a vague refusal
)
_ABOUT_A_FIELD = r"(?i)invalid (json.)?schema|propert|keyword|in context|\$ref|anyOf"
# Errors that a retry cannot fix, whatever their status. The first pattern that matches gives the advice.
_PERMANENT_ERRORS = [
    (
        r"spend(ing)?[_ ](cap|limit)|billing[_ ](hard[_ ])?limit|budget.{0,20}exceeded|key limit exceeded",
        QuotaError,
        "spending_cap",
    ),
    (
        r"limit: 0(?![\d.]\d)|insufficient[_ ](quota|credit|balance)|credits? .{0,20}(depleted|too low)|no credit",
        QuotaError,
        "no_credit",
    ),
    (r"reported as leaked", SetupError, "leaked_key"),
    (r"more system memory|out of memory|insufficient (system )?(memory|resources)", SetupError, "no_memory"),
    (
        r"(no|support.{0,12}) system (role|message|prompt)|system role not supported|developer instruction is not",
        SetupError,
        "no_system_role",
    ),
    (
        r"log_?probs.{0,40}(not |un)(enabled|supported|allowed)|(not |un)(support|allow).{0,40}log_?probs",
        Refused,
        "no_logprobs",
    ),
]


class RemoteEngine(Engine):
    real = live = True
    max_tokens: int | None = None
    unreachable: str  # the message for a server that cannot be reached

    def __init__(self, base_url: str, key: str, timeout: float, temperature: float | None = None) -> None:
        try:
            address = urlsplit(base_url)
            self.host = address.hostname or ""
            self.address = self.host + (f":{address.port}" if address.port else "")
            httpx2.URL(base_url)
            self.host.encode("idna")
        except (ValueError, httpx2.InvalidURL):
            raise SetupError(say("engine.bad_url")) from None
        if address.scheme not in ("http", "https") or not self.host:
            raise SetupError(say("engine.bad_url"))
        self.base_url = base_url.partition("?")[0].rstrip("/")
        self._query = address.query  # Azure's address has one
        self.timeout, self.key = timeout, key
        # JSON may write any of the key's marks as an escape.
        marks = (c if c.isalnum() else rf"(?:\\*{re.escape(c)}|\\+u(?i:{ord(c):04x}))" for c in key)
        self._key_pattern, self.temperature = re.compile("".join(marks)), temperature
        self.here = self.host in ("localhost", "127.0.0.1", "::1", "0.0.0.0")
        self._client: httpx2.Client | None = None
        self._lock = threading.Lock()

    def identity(self) -> list[Any]:
        return [self.max_tokens, *([] if self.temperature is None else [self.temperature])]

    def privacy_notice(self) -> list[str]:
        return [say("lab.goes_to_server", host=self.host)]

    def redact(self, text: str) -> str:
        # A short "key" is a dummy such as "ollama", and replacing it would garble ordinary words.
        return self._key_pattern.sub("***", text) if len(self.key) >= 8 else text

    def _http(self) -> httpx2.Client:
        with self._lock:  # made on first use: loading certificates would slow every notebook's first cell
            if self._client is None:
                # A company proxy cannot reach this laptop's own server.
                try:
                    verify = IN_BROWSER or self.base_url.startswith("https") or NO_TLS
                    self._client = httpx2.Client(trust_env=not self.here, verify=verify)
                except (ValueError, OSError, ImportError, httpx2.InvalidURL) as error:
                    # ImportError: a SOCKS proxy, without its package. The text may hold a proxy's password.
                    raise SetupError(
                        say("engine.bad_proxy", detail=_missing_certificate_paths() or type(error).__name__)
                    ) from None
                weakref.finalize(self, self._client.close)  # each connect() makes a new engine
            return self._client

    def request(
        self,
        method: str,
        path: str,
        headers: dict[str, str],
        body: Json | None,
        timeout: float | None = None,
        *,
        base_url: str = "",
    ) -> httpx2.Response:
        seconds = min(timeout or self.timeout, _LONGEST_TIMEOUT)
        # "replace": half an emoji, from text that was cut, has no UTF-8 form.
        content = None if body is None else json.dumps(body, ensure_ascii=False).encode(errors="replace")
        try:
            return self._http().request(
                method,
                (base_url or self.base_url) + path + f"?{self._query}" * bool(self._query),
                headers=headers | {"content-type": "application/json"},
                content=content,
                # A browser's fetch counts the whole wait for a reply as connecting.
                timeout=httpx2.Timeout(seconds, connect=seconds if IN_BROWSER else min(seconds, 10)),
            )
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            if IN_BROWSER:  # which does not tell a page why
                raise EngineError(say("engine.browser_blocked", address=self.address)) from None
            detail = self.redact(str(error) or type(error).__name__)
            raise EngineError(say(self.unreachable, address=self.address, detail=detail)) from None
        except httpx2.TimeoutException:
            raise EngineError(say("engine.timeout", address=self.address, seconds=f"{seconds:g}")) from None
        except httpx2.RequestError:
            raise RetryableError(EngineError(say("engine.dropped", address=self.address))) from None

    def read(self, response: httpx2.Response) -> Json:
        """The body as an object. An error page that is not JSON is given the shape of an error."""
        text = self.redact(response.text)
        try:
            body = json.loads(text)
        except (ValueError, RecursionError):
            body = None
        if isinstance(body, list) and body and response.status_code >= 400:
            body = body[0]  # Google's front end sometimes wraps an error in a list
        if isinstance(body, dict):
            return body
        page = text.lstrip().startswith("<")
        if (
            response.status_code < 400
            or response.status_code == 511
            or (page and response.status_code in (403, 407))
        ):
            raise EngineError(say("engine.login_page", address=self.address))
        return {"error": {"message": response.reason_phrase if page else text}}


def _missing_certificate_paths() -> str:
    """The certificate settings that name a place which is not there."""
    places = {
        name: Path(os.environ.get(name, "")) for name in ("SSL_CERT_FILE", "SSL_CERT_DIR", "SSLKEYLOGFILE")
    }
    places["SSLKEYLOGFILE"] = places["SSLKEYLOGFILE"].parent
    return ", ".join(say("engine.stale", name=name) for name, place in places.items() if not place.exists())


def error_of(body: Json) -> Json:
    error = body.get("error", body)
    return error if isinstance(error, dict) else {"message": error}


def error_message(body: Json) -> str:
    error = error_of(body)
    message = str(error.get("message") or error.get("detail") or "").strip()
    if isinstance(more := error.get("metadata"), dict) and more.get(
        "raw"
    ):  # OpenRouter's provider's own words
        raw = str(more["raw"])
        with suppress(ValueError, AttributeError, RecursionError):
            raw = error_message(json.loads(raw)) or raw
        message += f": {raw}"
    limit = re.search(r"limit: \d+(, model: \S+)?", message)  # Google says this last
    return (
        f"{message[: min(limit.start(), 120)]}… {limit[0]}" if limit and limit.end() > 300 else message[:300]
    )


def permanent_error(status: int, body: Json) -> Exception | None:
    said = json.dumps(error_of(body)) + " no credit" * (status == 402)
    for pattern, kind, key in _PERMANENT_ERRORS:
        if re.search(pattern, said, re.IGNORECASE):
            return kind(say(f"engine.{key}", detail=error_message(body)))
    return None


def seconds_in(value: object) -> float | None:
    """47.0 from "47s" or "47"; None from anything else."""
    try:
        seconds = float(str(value).removesuffix("s"))
    except ValueError:
        return None
    return seconds if math.isfinite(seconds) and seconds >= 0 else None


def schema_error(status: int, message: str, call: Call) -> Exception | None:
    """The refusals that are about the schema, each with the advice that fits it."""
    if status not in (400, 422, 500, 501):
        return None
    mode = r"(?i)response.?format|json.?schema|json mode|structured.output"
    lacking = r"(?i)not (be )?(support|offer|availab|implement|enabled)|un(support|availab)|must be|should be"
    if re.search(mode, message) and re.search(lacking, message) and not re.search(_ABOUT_A_FIELD, message):
        return SchemaError(say("engine.no_schema_mode", detail=message))
    count = _enum_values(call.config)
    vague = (
        count > _LARGE_ENUM
        and status == 400
        and re.search(r"(?i)argument|^(bad|invalid) request|^$", message)
    )
    if vague or re.search(
        r"(?i)too many (states|enum)|enum values|schema.{0,40}too (large|complex|big)", message
    ):
        return SchemaError(say("engine.schema_too_large", detail=message, count=count))
    if re.search(r"(?i)schema|grammar|response_format", message):
        return SchemaError(say("engine.schema_refused", detail=message))
    return None


def _enum_values(node: Any) -> int:
    if isinstance(node, dict):
        return sum(
            len(v) if k == "enum" and isinstance(v, list) else _enum_values(v) for k, v in node.items()
        )
    return sum(map(_enum_values, node)) if isinstance(node, list) else 0


def status_error(status: int, message: str, delay: float | None) -> Exception:
    """The errors that get the same message on every server."""
    if status == 429:
        return RetryableError(QuotaError(say("engine.quota", detail=message)), delay)
    if status in (408, 500, 502, 503, 504, 529):
        return RetryableError(EngineError(say("engine.busy", status=status, detail=message)))
    return Refused(say("engine.refused", status=status, detail=message))
