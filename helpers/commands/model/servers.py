"""Finding OpenAI-style servers, and asking each which models it has."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from urllib.parse import urlsplit

from ...base.errors import EngineError, SetupError
from ...base.messages import say
from ...engines.local import LocalEngine
from ...engines.shared.refusals import RetryableError, error_message

USUAL = {
    "http://127.0.0.1:11434/v1": "Ollama",
    "http://127.0.0.1:1234/v1": "LM Studio",
    "http://127.0.0.1:8080/v1": "llama.cpp",
}
_SECONDS = 5


@dataclass(frozen=True)
class Server:
    url: str
    name: str
    models: list[str]


def complete(address: str) -> str:
    """People leave out the scheme and the /v1."""
    url = (address if "://" in address else f"http://{address}").strip().rstrip("/")
    with suppress(ValueError):  # the engine says what is wrong with such an address
        return url if urlsplit(url).path else f"{url}/v1"
    return url


def find(urls: Sequence[str], key: str) -> tuple[list[Server], list[str]]:
    """The servers that answer, and why each of the others does not."""
    servers, reasons = [], []
    for url in urls:
        try:
            servers.append(_ask(url, key))
        except (EngineError, SetupError) as error:
            reasons.append(str(error))
        except RetryableError as dropped:
            reasons.append(str(dropped.error))
    return servers, reasons


def _ask(url: str, key: str) -> Server:
    engine = LocalEngine("", url, key, _SECONDS, None)
    response = engine.request("GET", "/models", {"authorization": f"Bearer {key}"} if key else {}, None)
    if response.status_code in (401, 403):
        raise SetupError(say("model.wants_key", address=engine.address))
    body = engine.read(response)
    listed = body.get("data", False) or []  # Ollama's is null when it has none
    if response.status_code != 200 or "data" not in body or not isinstance(listed, list):
        detail = error_message(body) or response.status_code
        raise EngineError(say("model.no_list", address=engine.address, detail=detail))
    names = [one["id"] for one in listed if isinstance(one, dict) and isinstance(one.get("id"), str)]
    talkers = [name for name in names if name.isprintable() and "embed" not in name.lower()]
    return Server(url, f"{USUAL.get(url, '')} {engine.address}".strip(), talkers)
