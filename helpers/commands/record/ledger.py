"""What became of each request in a kernel, written where the process that started the kernel can read it."""

import json
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

from ...base.errors import StopError
from ...base.settings import setting
from ...engines.connect import ENGINES
from ...engines.shared.engine import Exchange
from ...engines.shared.recordings import key_of
from ...engines.shared.scope import global_listeners
from .counting import CountingEngine


@dataclass(frozen=True)
class Request:
    key: str
    error: str
    stops: bool  # the next request would fail too


def keep(path: str) -> None:
    """Called in the kernel, before the notebook's first cell."""
    lock, ours = threading.Lock(), Path(setting("HARU_RECORDINGS")).resolve()

    def note(exchange: Exchange) -> None:
        # Scripts, the practice engine and the recordings that come with the course answer on any laptop.
        if exchange.info.live or exchange.info.replays == ours:
            key = key_of(exchange.request, exchange.call.sample)
            request = Request(key, str(exchange.error or ""), isinstance(exchange.error, StopError))
            with lock, Path(path).open("a", encoding="utf-8") as file:
                file.write(json.dumps(asdict(request)) + "\n")

    global_listeners.append(note)
    ENGINES["counting"] = CountingEngine


def read(path: Path) -> list[Request]:
    return [Request(**json.loads(line)) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]
