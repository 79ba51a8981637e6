"""The recording format: a folder with one readable JSON file for each exchange.

A file is written under a temporary name and then renamed, so a kill leaves no half of one, and its name is
unique, so kernels need no lock. The name starts with the request's key, so a lookup reads no other file.
A finished folder can be packed: the same entries, one a line, in one compressed file.

An entry of version 2 holds its request's key in place of the request, for text that is not ours to publish.
Every other entry is still written as version 1, which earlier releases can read.
"""

import gzip
import hashlib
import io
import json
import threading
import time
import uuid
import zlib
from collections import Counter
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any

from ...base.errors import SetupError
from ...base.messages import say
from ...base.paths import write_atomically
from .engine import Call, Engine, Json
from .scope import current_scope

FORMAT = "haru-recording"
VERSION = 2
PACK = "replies.jsonl.gz"
MAX_BYTES = 100 * 2**20  # unpacked. The largest recording that comes with the course is a fraction of this
MAX_DEPTH = 100
_FIELDS = {"model": str, "date": str, "response": dict}


def key_of(body: Json, sample: str) -> str:
    # Keys are not sorted: the order of a schema's fields is part of what the model is asked.
    return hashlib.sha256(json.dumps([body, sample]).encode("ascii")).hexdigest()[:20]


def _key(entry: Json) -> str:
    return (
        str(entry["request_digest"]) if entry["version"] == 2 else key_of(entry["request"], entry["sample"])
    )


def _without_request(entry: Json) -> Json:
    rest = {name: value for name, value in entry.items() if name != "request"}
    return rest | {"version": 2, "request_digest": _key(entry)}


def load(path: Path) -> Json:
    with _reading(path):
        return _checked(json.loads(_read(path, open)), path)


def _read(path: Path, opener: Callable[..., Any]) -> bytes:
    with opener(path, "rb") as file:
        data: bytes = file.read(
            MAX_BYTES + 1 if opener is gzip.open else min(path.stat().st_size, MAX_BYTES + 1)
        )
    if len(data) > MAX_BYTES:
        raise SetupError(say("engine.recording_too_large", path=path, limit=MAX_BYTES >> 20))
    return data


def _depth(value: Any) -> int:
    depth, level = 0, [value]
    while level := [v for v in level if isinstance(v, dict | list)]:
        depth, level = (
            depth + 1,
            [inner for v in level for inner in (v.values() if isinstance(v, dict) else v)],
        )
    return depth


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except (OSError, EOFError, zlib.error, ValueError, KeyError, TypeError, RecursionError) as error:
        raise SetupError(say("engine.recording_damaged", path=path, detail=error)) from None


def _checked(entry: Json, path: Path) -> Json:
    if entry["format"] == FORMAT and entry["version"] > VERSION:
        raise SetupError(say("core.store_newer", path=path, found=entry["version"], known=VERSION))
    fields = _FIELDS | ({"request_digest": str} if entry["version"] == 2 else {"request": dict})
    if entry["format"] != FORMAT or not all(isinstance(entry[name], kind) for name, kind in fields.items()):
        raise ValueError("not a recording")
    if _depth(entry) > MAX_DEPTH:
        raise ValueError(f"nested more than {MAX_DEPTH} deep")
    return entry


class Recordings:
    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()
        self._asking: dict[str, threading.Lock] = {}
        self._asked: Counter[str] = Counter()

    def files(self, key: str = "[0-9a-f]" * 20) -> list[Path]:
        """The unpacked recordings of one request, oldest first; with no key, all of them."""
        return sorted(self.folder.glob(f"{key}-*.json"))

    @cached_property
    def _packed(self) -> dict[str, list[Json]]:
        found: dict[str, list[Json]] = {}
        if (path := self.folder / PACK).exists():
            with _reading(path):
                for line in io.BytesIO(_read(path, gzip.open)):
                    entry = _checked(json.loads(line), path)
                    found.setdefault(_key(entry), []).append(entry)
        return found

    def entries(self) -> list[Json]:
        """All that can be read. One damaged file is reported when its request comes up."""
        found, files = [entry for entries in self._packed.values() for entry in entries], self.files()
        for path in files:
            with suppress(SetupError):
                found.append(load(path))
        return found or [load(path) for path in files]

    def find(self, call: Call) -> list[Json]:
        key = key_of(call.body, current_scope().sample)
        entries = [*self._packed.get(key, ()), *map(load, self.files(key))]
        return [entry for entry in entries if entry["model"] == call.model]

    def once(self, call: Call, engine: Engine, ask: Callable[[], Json]) -> Json:
        """The recorded reply, or else `ask`, which records one. Threads with the same request share a reply.

        A request that sets a temperature above 0 asks for chance, so each repeat gets a reply of its own.
        """
        key = key_of(call.body, current_scope().sample)
        with self._asking.setdefault(key, threading.Lock()):
            turn = self._asked[key] if call.config.get("temperature") else 0
            kept = [entry for entry in self.find(call) if entry.get("temperature") == engine.temperature]
            reply: Json = kept[turn]["response"] if turn < len(kept) else ask()
            self._asked[key] += 1
            return reply

    def pack(self, keys: Container[str] | None = None, *, digests_only: bool = False) -> None:
        """Make the folder one file. With `keys`, leave out the requests that nothing makes any more.

        With `digests_only`, keep each request's digest and none of its text.
        """
        files = self.files()
        entries = [*(entry for entries in self._packed.values() for entry in entries), *map(load, files)]
        kept = [e for e in entries if keys is None or _key(e) in keys]
        kept = [*map(_without_request, kept)] if digests_only else kept
        self._write(PACK, gzip.compress("".join(json.dumps(e) + "\n" for e in kept).encode(), mtime=0))
        for path in files:
            path.unlink()
        del self._packed

    def prepare(self) -> None:
        """Fail now, and not after a request has been spent on a reply that cannot be kept."""
        self._write(f".{uuid.uuid4().hex}", b"", keep=False)

    def save(self, call: Call, reply: Json, engine: Engine, date: str = "") -> None:
        sample = current_scope().sample
        entry = {
            "format": FORMAT,
            "version": 1,
            "engine": engine.name,
            "model": call.model,
            **({} if engine.temperature is None else {"temperature": engine.temperature}),
            **(
                {"temperature_used": False}
                if engine.temperature != engine.temperature_used(call.model)
                else {}
            ),
            "date": date or datetime.now(UTC).isoformat(timespec="seconds"),
            "sample": sample,
            "request": call.body,
            "status": 200,
            "response": reply,
        }
        name = f"{key_of(call.body, sample)}-{time.time_ns():x}{uuid.uuid4().hex[:4]}.json"
        text = engine.redact(json.dumps(entry, ensure_ascii=False, indent=1)) + "\n"
        self._write(name, text.encode("utf-8", "backslashreplace"))

    def _write(self, name: str, data: bytes, keep: bool = True) -> None:
        try:
            write_atomically(self.folder / name, data)
            if not keep:
                (self.folder / name).unlink()
        except OSError as error:
            raise SetupError(say("engine.cannot_record", path=self.folder, detail=error.strerror)) from None
