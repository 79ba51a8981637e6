"""The recording format: a folder with one readable JSON file for each exchange.

A file is written under a temporary name and then renamed, so a kill leaves no half of one, and its name is
unique, so kernels need no lock. The name starts with the request's key, so a lookup reads no other file.
A finished folder can be packed: the same entries, one a line, in one compressed file.

An entry of version 2 holds its request's key in place of the request, for text that is not ours to publish.
Every other entry is version 1. The lab's saved trials hold their replies as the same entries.
"""

import gzip
import hashlib
import io
import json
import time
import uuid
import zlib
from collections.abc import Callable, Container, Iterable, Iterator
from contextlib import contextmanager, suppress
from datetime import UTC, datetime
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel

from ...base.errors import SetupError
from ...base.messages import say
from ...base.paths import write_atomically
from .engine import Call, EngineInfo, Json

FORMAT = "haru-recording"
VERSION = 2
PACK = "replies.jsonl.gz"
MAX_BYTES = 100 * 2**20  # unpacked. The largest recording that comes with the course is a fraction of this
MAX_DEPTH = 100


class _Entry(BaseModel, strict=True):
    format: Literal["haru-recording"]
    model: str
    date: str
    response: Json


def key_of(body: Json, sample: str) -> str:
    # Keys are not sorted: the order of a schema's fields is part of what the model is asked.
    return hashlib.sha256(json.dumps([body, sample]).encode("ascii")).hexdigest()[:20]


def _key(entry: Json) -> str:
    return (
        str(entry["request_digest"]) if entry["version"] == 2 else key_of(entry["request"], entry["sample"])
    )


def entry_of(call: Call, response: Json, info: EngineInfo) -> Json:
    entry: Json = {"format": FORMAT, "version": 1, "engine": info.name, "model": call.model}
    if info.temperature is not None:
        entry["temperature"] = info.temperature
        if info.temperature_ignored:
            entry["temperature_used"] = False
    entry["date"] = datetime.now(UTC).isoformat(timespec="seconds")
    return entry | {"sample": call.sample, "request": call.body, "status": 200, "response": response}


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
    _Entry.model_validate(entry)
    _key(entry)
    if _depth(entry) > MAX_DEPTH:
        raise ValueError(f"nested more than {MAX_DEPTH} deep")
    return entry


class Replies:
    """Entries, found by their request."""

    def __init__(self, entries: Iterable[Json]) -> None:
        self._by_key: dict[str, list[Json]] = {}
        for entry in entries:
            self._by_key.setdefault(_key(entry), []).append(entry)

    def entries(self) -> list[Json]:
        return [entry for entries in self._by_key.values() for entry in entries]

    def find(self, call: Call) -> list[Json]:
        return self._by_key.get(key_of(call.body, call.sample), [])


class Recordings(Replies):
    """The entries in a folder."""

    def __init__(self, folder: str | Path) -> None:
        self.folder = Path(folder).expanduser().resolve()

    def files(self, key: str = "[0-9a-f]" * 20) -> list[Path]:
        """The unpacked recordings of one request, oldest first; with no key, all of them."""
        return sorted(self.folder.glob(f"{key}-*.json"))

    @cached_property
    def _packed(self) -> Replies:
        if not (path := self.folder / PACK).exists():
            return Replies(())
        with _reading(path):
            return Replies(_checked(json.loads(line), path) for line in io.BytesIO(_read(path, gzip.open)))

    def entries(self) -> list[Json]:
        """All that can be read. One damaged file is reported when its request comes up."""
        found, files = self._packed.entries(), self.files()
        for path in files:
            with suppress(SetupError):
                found.append(load(path))
        return found or [load(path) for path in files]

    def find(self, call: Call) -> list[Json]:
        entries = [*self._packed.find(call), *map(load, self.files(key_of(call.body, call.sample)))]
        return [entry for entry in entries if entry["model"] == call.model]

    def pack(self, keys: Container[str] | None = None, *, digests_only: bool = False) -> None:
        """Make the folder one file. With `keys`, leave out the requests that nothing makes any more.

        With `digests_only`, keep each request's digest and none of its text.
        """
        files = self.files()
        entries = [*self._packed.entries(), *map(load, files)]
        kept = [e for e in entries if keys is None or _key(e) in keys]
        kept = [*map(_without_request, kept)] if digests_only else kept
        self._write(PACK, gzip.compress("".join(json.dumps(e) + "\n" for e in kept).encode(), mtime=0))
        for path in files:
            path.unlink()
        del self._packed

    def prepare(self) -> None:
        """Fail now, and not after a request has been spent on a reply that cannot be kept."""
        self._write(f".{uuid.uuid4().hex}", b"", keep=False)

    def add(self, entry: Json, redact: Callable[[str], str]) -> None:
        name = f"{_key(entry)}-{time.time_ns():x}{uuid.uuid4().hex[:4]}.json"
        text = redact(json.dumps(entry, ensure_ascii=False, indent=1)) + "\n"
        self._write(name, text.encode("utf-8", "backslashreplace"))

    def _write(self, name: str, data: bytes, keep: bool = True) -> None:
        try:
            write_atomically(self.folder / name, data)
            if not keep:
                (self.folder / name).unlink()
        except OSError as error:
            raise SetupError(say("engine.cannot_record", path=self.folder, detail=error.strerror)) from None
