"""Where the course's files are, and how a learner's work is stored: one versioned SQLite file for each kind."""

import errno
import shutil
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager, suppress
from json import JSONDecodeError
from pathlib import Path
from uuid import uuid4

from .errors import SetupError
from .messages import say
from .runtime import INSTALLED
from .settings import setting

_PACKAGE = Path(__file__).resolve().parents[1]

# A wheel carries notebooks/, data/ and docs/ inside the package; a checkout has them beside it.
COURSE = _PACKAGE / "_course" if INSTALLED else _PACKAGE.parent
DATA = COURSE / "data"
NOTEBOOKS = COURSE / "notebooks"
STARTER = COURSE / "examples" / "own_desk"


def starter_files() -> list[Path]:
    """By name, so that no database or log comes along."""
    patterns = ("*.py", "pattern/*.py", "README*.md", "requirements.txt", "cases.jsonl")
    return [file for pattern in patterns for file in STARTER.glob(pattern)]


def is_course(folder: Path) -> bool:
    """Look for either of two lessons: a learner may delete one, and other projects have a notebooks/ too."""

    return any(
        (folder / "notebooks" / name).exists() for name in ("04_worker_mapping.ipynb", "ko/00_setup.ipynb")
    )


def course_folder() -> Path:
    """The learner's copy of the course, whichever of its subfolders the notebook is in."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if is_course(folder):
            return folder
    return here if INSTALLED else COURSE


def home(course: Path | None = None) -> Path:
    """The folder for tickets, trials and progress."""
    named = setting("HARU_HOME")
    return Path(named).expanduser() if named else (course or course_folder()) / ".haru"


def write_atomically(path: Path, data: bytes) -> None:
    """Write a temporary file and rename it, so that a crash or a full disk leaves the old file whole."""
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        if path.is_file():  # a private file stays private
            draft.touch(0o600)
            shutil.copymode(path, draft)
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        error.filename = str(path)
        raise


@contextmanager
def open_store(
    path: Path, *steps: str | Callable[[sqlite3.Connection], None]
) -> Iterator[sqlite3.Connection]:
    """One transaction on the file, safe beside other threads and kernels. Step N, SQL or a function, makes version N."""
    version = len(steps)
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(path, timeout=60)) as db, db:
            db.row_factory = sqlite3.Row
            db.execute("BEGIN IMMEDIATE")
            found = db.execute("PRAGMA user_version").fetchone()[0]
            if found > version:
                raise SetupError(say("core.store_newer", path=path, found=found, known=version))
            for number, step in enumerate(steps[found:], found + 1):
                if callable(step):
                    step(db)
                else:
                    for statement in step.split(";"):
                        db.execute(statement)
                db.execute(f"PRAGMA user_version = {number:d}")
            yield db
    except (OSError, sqlite3.DatabaseError, JSONDecodeError) as error:
        raise store_error(path, error) from error


def store_error(path: Path, error: Exception) -> SetupError:
    # SQLite reports some failed writes to a full disk as an I/O error.
    full = getattr(error, "sqlite_errorcode", 0) & 0xFF in (sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
    full = full or getattr(error, "errno", 0) in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
    return SetupError(say("core.store_full" if full else "core.store_unusable", path=path, detail=error))
