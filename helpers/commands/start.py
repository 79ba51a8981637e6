"""`haru start`: copy the notebooks and open them. It saves where, so that other commands use the same files."""

import json
import os
import sys
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from ..base.errors import SetupError
from ..base.messages import language, say
from ..base.paths import COURSE, NOTEBOOKS, course_folder, home, is_course, starter_files, write_atomically


def run(
    folder: Path | None = None,
    *,
    lang: str | None = None,
    copy_only: bool = False,
    jupyter_options: Sequence[str] = (),
) -> int:
    if folder is None:
        folder = course_folder() if is_course(course_folder()) else Path("haru-course")
    folder = folder.expanduser().resolve()
    lang = lang or language()
    if folder != COURSE:
        copied, kept = copy_course(folder)
        print(say("start.laid_out", in_language=lang, path=folder, copied=copied, kept=kept))
    save_last_start(folder, lang)
    if copy_only:
        return 0

    first = f"notebooks/{'ko/' if lang == 'ko' else ''}00_setup.ipynb"
    options = [f"--LabApp.default_url=/lab/tree/{first}"]
    if hasattr(os, "geteuid") and os.geteuid() == 0:
        options.append("--allow-root")  # a container, usually
    print(say("start.opening", in_language=lang))
    os.chdir(folder)
    # This Python's kernel, not one installed for the user.
    os.environ.setdefault("JUPYTER_PREFER_ENV_PATH", "1")
    sys.argv = ["jupyter-lab", *options, *jupyter_options]
    from jupyterlab.labapp import main

    main()  # type: ignore[no-untyped-call]
    return 0


def copy_course(folder: Path) -> tuple[int, int]:
    """Copy the files that are missing, and count them and the ones left as they were."""
    notebooks = [
        path for path in NOTEBOOKS.rglob("[01][0-9]_*.ipynb") if ".ipynb_checkpoints" not in path.parts
    ]
    files = [
        *notebooks,
        *(COURSE / "docs").rglob("*.*"),
        *starter_files(),
        COURSE / ".env.example",
    ]
    copied = 0
    try:
        for source in files:
            target = folder / source.relative_to(COURSE)
            if not os.path.lexists(target):
                write_atomically(
                    target, source.read_bytes()
                )  # a half-copied file would look like the learner's own edit
                copied += 1
    except OSError as error:
        raise SetupError(say("start.cannot_write", path=folder, detail=error.strerror)) from None
    return copied, len(files) - copied


_FILE = "last-start.json"


def save_last_start(folder: Path, lang: str) -> None:
    data = json.dumps({"version": 1, "folder": str(folder), "lang": lang}).encode()
    with suppress(OSError):  # the course starts all the same
        for place in {home(), home(folder)}:
            write_atomically(place / _FILE, data)


def load_last_start() -> tuple[Path, str]:
    """The folder, and the edition or ""."""
    # A SetupError is a bad .env, which is the doctor's to name.
    with suppress(OSError, ValueError, LookupError, TypeError, SetupError):
        last = json.loads((home() / _FILE).read_bytes())
        if is_course(Path(last["folder"])) and last["lang"] in ("en", "ko"):
            return Path(last["folder"]), last["lang"]
    return course_folder(), ""
