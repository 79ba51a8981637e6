"""`haru start`: lay out the notebooks and open them."""

import os
import sys
from collections.abc import Sequence
from pathlib import Path

from ..base.errors import SetupError
from ..base.messages import language, say
from ..base.paths import COURSE, NOTEBOOKS, course_folder, is_course, write_whole
from .last_start import remember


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
        copied, kept = lay_out(folder)
        print(say("start.laid_out", in_language=lang, path=folder, copied=copied, kept=kept))
    remember(folder, lang)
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


def lay_out(folder: Path) -> tuple[int, int]:
    """Copy the files that are missing, and count them and the ones left as they were."""
    notebooks = [
        path for path in NOTEBOOKS.rglob("[01][0-9]_*.ipynb") if ".ipynb_checkpoints" not in path.parts
    ]
    files = [
        *notebooks,
        *(COURSE / "docs").rglob("*.*"),
        *(COURSE / "examples").glob("*.py"),
        COURSE / ".env.example",
    ]
    copied = 0
    try:
        for source in files:
            target = folder / source.relative_to(COURSE)
            if not os.path.lexists(target):
                write_whole(target, source.read_bytes())  # half a file would pass for the learner's own
                copied += 1
    except OSError as error:
        raise SetupError(say("start.cannot_write", path=folder, detail=error.strerror)) from None
    return copied, len(files) - copied
