"""What became of each request in a kernel, written where the process that started the kernel can read it."""

import json
import threading
from dataclasses import asdict, dataclass
from pathlib import Path

from ..engines import transport
from ..engines.base import Call, Engine
from ..engines.recordings import key_of
from ..engines.remote import RemoteEngine
from ..engines.replay import ReplayEngine
from ..engines.scope import current_scope
from ..errors import CourseError, StopError
from ..settings import setting


@dataclass(frozen=True)
class Request:
    key: str
    error: str
    stops: bool  # the next request would fail too


def keep(path: str) -> None:
    """Called in the kernel, before the notebook's first cell."""
    lock, ours = threading.Lock(), Path(setting("HARU_RECORDINGS")).resolve()

    def note(engine: Engine, call: Call, error: CourseError | None) -> None:
        # Scripts, the practice engine and the recordings that come with the course answer on any laptop.
        replayed = isinstance(engine, ReplayEngine) and engine.recordings.folder == ours
        if replayed or isinstance(engine, RemoteEngine):
            key = key_of(call.body, current_scope().sample)
            request = Request(key, str(error or ""), isinstance(error, StopError))
            with lock, Path(path).open("a", encoding="utf-8") as file:
                file.write(json.dumps(asdict(request)) + "\n")

    transport.watchers.append(note)


def read(path: Path) -> list[Request]:
    return [Request(**json.loads(line)) for line in path.read_text(encoding="utf-8").split("\n")[:-1]]
