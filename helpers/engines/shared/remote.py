"""What the two engines that use the network share: sending one request and reading its body."""

import json
import os
import re
import ssl
import threading
import weakref
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

import httpx2

from ...base.errors import EngineError, SetupError
from ...base.messages import say
from ...base.runtime import IN_BROWSER
from .engine import EngineInfo, Json, Reply
from .refusals import RetryableError

_LONGEST_TIMEOUT = 86_400.0  # a socket refuses a huge one
# For a client that makes no TLS connection. It trusts no server, and reads no setting that could be stale.
NO_TLS = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
_IGNORES_TEMPERATURE = re.compile(r"(.*/)?gemini-(3\.[5-9]|[4-9]|.*-latest)")


class RemoteEngine:
    unreachable: str  # the message for a server that cannot be reached

    def __init__(
        self, name: str, model: str, base_url: str, key: str, timeout: float, temperature: float | None
    ) -> None:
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
        self.here = self.host in ("localhost", "127.0.0.1", "::1", "0.0.0.0")
        self._client: httpx2.Client | None = None
        self._lock = threading.Lock()
        self._sources: dict[str, str] = {}
        self.info = EngineInfo(
            name,
            model,
            self.describe(model),
            real=True,
            live=True,
            temperature=temperature,
            temperature_ignored=bool(_IGNORES_TEMPERATURE.match(model)),
            address=self.address,
            redact=_redactor(key),
        )

    def describe(self, model: str) -> str:
        raise NotImplementedError

    def credited(self, body: Json, asked: str) -> Reply:
        model = str(body.get("modelVersion") or asked)
        if model not in self._sources:  # making the text reads .env, which is too slow for every request
            self._sources[model] = self.describe(model)
        return Reply(body, self._sources[model])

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
                (base_url or self.base_url) + path + (f"?{self._query}" if self._query else ""),
                headers=headers | {"content-type": "application/json"},
                content=content,
                # A browser's fetch counts the whole wait for a reply as connecting.
                timeout=httpx2.Timeout(seconds, connect=seconds if IN_BROWSER else min(seconds, 10)),
            )
        except (httpx2.ConnectError, httpx2.ConnectTimeout, httpx2.ProxyError) as error:
            if IN_BROWSER:  # which does not tell a page why
                key = "engine.browser_no_gemini" if self.info.name == "gemini" else "engine.browser_blocked"
                raise EngineError(say(key, address=self.address)) from None
            detail = self.info.redact(str(error) or type(error).__name__)
            raise EngineError(say(self.unreachable, address=self.address, detail=detail)) from None
        except httpx2.TimeoutException:
            raise EngineError(say("engine.timeout", address=self.address, seconds=f"{seconds:g}")) from None
        except httpx2.RequestError:
            raise RetryableError(EngineError(say("engine.dropped", address=self.address))) from None

    def read(self, response: httpx2.Response) -> Json:
        """The body as an object. An error page that is not JSON is given the shape of an error."""
        text = self.info.redact(response.text)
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


def _redactor(key: str) -> Callable[[str], str]:
    if len(key) < 8:  # a dummy such as "ollama", and replacing it would garble ordinary words
        return str
    # JSON may write any of the key's marks as an escape.
    marks = (c if c.isalnum() else rf"(?:\\*{re.escape(c)}|\\+u(?i:{ord(c):04x}))" for c in key)
    return partial(re.compile("".join(marks)).sub, "***")
