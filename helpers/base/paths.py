"""Where the course's own files are, and where a learner's work goes."""

from contextlib import suppress
from pathlib import Path
from uuid import uuid4

from .settings import setting

_PACKAGE = Path(__file__).resolve().parents[1]
_INSTALLED = (_PACKAGE / "_course").is_dir()

# A wheel carries notebooks/, data/ and docs/ inside the package; a checkout has them beside it.
COURSE = _PACKAGE / "_course" if _INSTALLED else _PACKAGE.parent
DATA = COURSE / "data"
NOTEBOOKS = COURSE / "notebooks"


def is_course(folder: Path) -> bool:
    """By two lessons' names, so that one may be deleted and another project's notebooks/ is not mistaken for it."""

    return any(
        (folder / "notebooks" / name).exists() for name in ("04_worker_mapping.ipynb", "ko/00_setup.ipynb")
    )


def course_folder() -> Path:
    """The learner's copy of the course, whichever of its subfolders the notebook is in."""
    here = Path.cwd()
    for folder in (here, *here.parents):
        if is_course(folder):
            return folder
    return here if _INSTALLED else COURSE


def home(course: Path | None = None) -> Path:
    """The folder for tickets, trials and progress."""
    named = setting("HARU_HOME")
    return Path(named).expanduser() if named else (course or course_folder()) / ".haru"


def write_whole(path: Path, data: bytes) -> None:
    """Through a draft, so that a kill or a full disk leaves the old file and never half of a new one."""
    draft = path.with_name(f".{uuid4().hex}.tmp")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as error:
        with suppress(OSError):
            draft.unlink()
        error.filename = str(path)
        raise
