"""The recording format: a folder with one readable JSON file for each exchange.

A file is written under a temporary name and then renamed, so a kill leaves no half of one, and its name is
unique, so kernels need no lock. The name starts with the request's key, so a lookup reads no other file.
"""

import hashlib
import json
import threading
import time
import uuid
from collections.abc import Callable
from contextlib import suppress
from datetime import UTC, datetime
from pathlib import Path

from ..errors import SetupError
from ..messages import say
from .base import Call, Json
from .scope import current_scope

FORMAT = "haru-recording"
VERSION = 1
_FIELDS = {"model": str, "date": str, "request": dict, "response": dict}


def key_of(body: Json, sample: str) -> str:
    # Keys are not sorted: the order of a schema's fields is part of what the model is asked.
    return hashlib.sha256(json.dumps([body, sample]).encode("ascii")).hexdigest()[:20]


def load(path: Path) -> Json:
    try:
        entry: Json = json.loads(path.read_text(encoding="utf-8-sig"))
        if entry["format"] == FORMAT and entry["version"] > VERSION:
            raise SetupError(say("core.store_newer", path=path, found=entry["version"], known=VERSION))
        if entry["format"] != FORMAT or not all(
            isinstance(entry[name], kind) for name, kind in _FIELDS.items()
        ):
            raise ValueError("not a recording")
    except (OSError, ValueError, KeyError, TypeError) as error:
        raise SetupError(say("engine.recording_damaged", path=path, detail=error)) from None
    return entry


class Recordings:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self._asking: dict[str, threading.Lock] = {}

    def files(self, key: str = "[0-9a-f]" * 20) -> list[Path]:
        """The recordings of one request, oldest first; with no key, all of them."""
        return sorted(self.folder.glob(f"{key}-*.json"))

    def find(self, call: Call) -> list[Json]:
        entries = map(load, self.files(key_of(call.body, current_scope().sample)))
        return [entry for entry in entries if entry["model"] == call.model]

    def once(self, call: Call, ask: Callable[[], Json]) -> Json:
        """The recorded reply, or else `ask`, which records one. Threads with the same request share a reply."""
        with self._asking.setdefault(key_of(call.body, current_scope().sample), threading.Lock()):
            kept = self.find(call)
            return kept[0]["response"] if kept else ask()

    def prepare(self) -> None:
        """Fail now, and not after a request has been spent on a reply that cannot be kept."""
        self._write(".probe", "", keep=False)

    def save(self, call: Call, reply: Json, engine: str, redact: Callable[[str], str]) -> None:
        sample = current_scope().sample
        entry = {
            "format": FORMAT,
            "version": VERSION,
            "engine": engine,
            "model": call.model,
            "date": datetime.now(UTC).isoformat(timespec="seconds"),
            "sample": sample,
            "request": call.body,
            "status": 200,
            "response": reply,
        }
        name = f"{key_of(call.body, sample)}-{time.time_ns():x}{uuid.uuid4().hex[:4]}.json"
        self._write(name, redact(json.dumps(entry, ensure_ascii=False, indent=1)) + "\n")

    def _write(self, name: str, text: str, keep: bool = True) -> None:
        draft = self.folder / f".{uuid.uuid4().hex}.tmp"
        try:
            self.folder.mkdir(parents=True, exist_ok=True)
            draft.write_text(text, encoding="utf-8", errors="backslashreplace", newline="\n")
            if keep:
                draft.replace(self.folder / name)
            else:
                draft.unlink()
        except OSError as error:
            with suppress(OSError):
                draft.unlink()
            raise SetupError(say("engine.cannot_record", path=self.folder, detail=error.strerror)) from None
