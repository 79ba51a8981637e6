"""`open_desk`: the learner's folder, imported as it is saved now."""

import importlib
import linecache
import logging
import shutil
import sys
import tempfile
import threading
import traceback
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ...base.cards import Block, Card, Code, Displayable, Table, Text
from ...base.errors import CourseError, InputError, SetupError, describe_error
from ...base.messages import say
from ...base.paths import STARTER, home, starter_files
from ...base.runtime import IN_BROWSER
from ...base.settings import setting
from ...engines import LLM, current
from ...engines.shared.scope import measure
from ...lab.files.export import write_file
from ...lab.variants.edits import Variant
from .copies import on_copies

_NEEDED = ("DATABASE", "create", "USER", "OWNERS", "Plan", "SYSTEM", "HELP", "WORKERS")
_opened: set[Path] = set()
# A check that ran out of time may still be inside a desk. Two sets of patches undone out of order would stay for good.
_one_at_a_time = threading.RLock()


class OwnDesk(Displayable):
    """`.domain` is domain.py, `.db` a read-only copy of its database, and `.planner` a Variant for the lab."""

    def __init__(self, folder: Path, llm: LLM) -> None:
        self.folder, self.llm, self.log = folder, llm, folder / "turns.jsonl"
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        _forget_modules(folder)
        with self._inside(Path(self._scratch.name)), _with_its_line(folder):
            self.pattern: Any = importlib.import_module("pattern")
            self.domain: Any = importlib.import_module("domain")
            domain = self.domain
            if lacking := [name for name in _NEEDED if not hasattr(domain, name)]:
                raise InputError(say("ex14.lacks", names=", ".join(lacking)))
            self.db = self.pattern.database.open_database(domain.DATABASE, domain.create, domain.OWNERS, "")
            self.schema = self.pattern.model.schema_of(domain.Plan)

    @property
    def planner(self) -> Variant:
        return Variant(self.schema, system=self.domain.SYSTEM, prompt="{question}")

    def talk(self, user: Any, *messages: str) -> Card:
        """A conversation on a fresh copy of the database. Each turn is added to the folder's log."""
        rows, errors, stopped = [], [], list[CourseError]()
        gemini = self.pattern.servers.Gemini(self.llm.client, self.llm.model)

        def send(request: Any) -> Any:
            try:
                reply = gemini(request)
                if not self.llm.real and self.llm.last.response.get("modelVersion") == "practice":
                    raise SetupError(say("ex14.not_recorded"))
            except CourseError as error:  # the desk would apologise and go on; a learner needs the reason
                stopped.append(error)
                raise
            return reply

        with measure() as cost, self.conversation(user, self.pattern.Model(send), self.log) as chat:
            for message in messages:
                before = chat.db.total_changes
                reply = chat.send(str(message))
                if stopped:
                    raise stopped[0]
                changed = chat.db.total_changes - before if chat.turn["done"] else 0
                rows.append([message, reply, chat.turn["requests"], changed])
                errors += chat.turn["errors"]
        headers = [str(user), say("ex14.desk"), say("view.requests"), say("ex14.changed")]
        blocks: list[Block] = [Table(headers, rows), *map(Code, errors)]
        return Card("", blocks, cost.source, "warn" if errors else "plain")

    @contextmanager
    def conversation(self, user: Any, model: Any, log: Path | None = None) -> Iterator[Any]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
            shutil.copytree(self._scratch.name, scratch, dirs_exist_ok=True)
            with self._inside(Path(scratch)), patch.object(logging.getLogger("desk"), "disabled", True):
                try:
                    chat = self.pattern.Conversation(self.domain, user, model, log)
                except Exception as error:
                    raise InputError(say("ex14.no_user", detail=describe_error(error))) from None
                with closing(chat.db):
                    yield chat

    @contextmanager
    def _inside(self, scratch: Path) -> Iterator[None]:
        if not _one_at_a_time.acquire(timeout=30):
            raise InputError(say("ex14.still_running"))
        try:
            # No bytecode: its cache misses an edit that is saved within a second and keeps the file's size.
            with (
                patch.object(sys, "path", [str(self.folder), *sys.path]),
                patch.object(sys, "dont_write_bytecode", True),
                on_copies(scratch, home().resolve()),
            ):
                yield
        finally:
            _one_at_a_time.release()

    def tables(self) -> list[str]:
        sql = "SELECT name FROM sqlite_master WHERE type = 'table' AND name NOT LIKE 'sqlite_%'"
        return [name for (name,) in self.db.execute(sql)]

    def card(self) -> Card:
        rows = [
            [name, f"{self.db.execute(f'SELECT count(*) FROM [{name}]').fetchone()[0]:,}"]
            for name in self.tables()
        ]
        types = Text(", ".join(self.domain.WORKERS))
        return Card(self.folder.name, [types, Table([say("ex14.table"), say("ex14.rows")], rows)])


def open_desk(folder: str | Path = "my_desk", llm: LLM | None = None) -> OwnDesk:
    """Import a desk's folder as it is saved now. A file of the starter's that is missing is written first.

    The folder is beside the notebook, or in HARU_HOME if that is set. The desk's requests go to `llm`.
    """
    place = (home() if setting("HARU_HOME") and not IN_BROWSER else Path.cwd()) / Path(folder).expanduser()
    # A learner who has a domain.py may well have deleted the library's other files.
    unwanted = ("seed.py", "test_domain.py") if (place / "domain.py").exists() else ()
    for file in starter_files():
        if file.name not in unwanted and not (copy := place / file.relative_to(STARTER)).exists():
            write_file(copy, file.read_bytes())
    return OwnDesk(place.resolve(), current(llm))


def _forget_modules(folder: Path) -> None:
    """Those of every desk so far, since each has a `domain` and a `pattern` of its own."""
    _opened.add(folder)
    places = tuple(map(str, _opened))
    for name, module in [*sys.modules.items()]:
        file = getattr(module, "__dict__", {}).get("__file__")
        if file and file.startswith(places):  # first, since a path for every module and desk is slow
            top = name.partition(".")[0]
            if any(file.startswith(str(place / top)) for place in _opened):
                del sys.modules[name]
    importlib.invalidate_caches()
    linecache.checkcache()


@contextmanager
def _with_its_line(folder: Path) -> Iterator[None]:
    """Report a failure at the last line of the learner's own that it went through."""
    try:
        yield
    except CourseError:
        raise
    except Exception as error:
        places = [(Path(frame.filename), frame.lineno) for frame in traceback.extract_tb(error.__traceback__)]
        if isinstance(error, SyntaxError):
            places.append((Path(error.filename or ""), error.lineno))
        own = [
            f"{path.relative_to(folder).as_posix()}:{line}"
            for path, line in places
            if path.is_relative_to(folder) and path.parent.name != "pattern"
        ]
        place = own[-1] if own else "domain.py"
        raise InputError(say("ex14.broken", place=place, detail=describe_error(error))) from None
