"""`haru reset`: a fresh notebook or shop. The old one is renamed, never deleted."""

import itertools
import json
from datetime import datetime
from pathlib import Path
from typing import Any

from ..base.errors import InputError, SetupError
from ..base.messages import language, say
from ..base.paths import course_folder, home, is_course
from ..course.lessons.editions import assemble, save
from ..course.lessons.source import lessons
from ..shop import TICKETS_FILE
from .start import load_last_start


def run(what: str, *, lang: str | None = None, folder: Path | None = None) -> int:
    last, edition = load_last_start()
    folders = [folder.expanduser().resolve()] if folder else [*dict.fromkeys([last, course_folder()])]
    langs = [lang] if lang else [*dict.fromkeys([edition or language(), "en", "ko"])]
    try:
        print(_reset_shop(folders[0], langs[0]) if what == "shop" else _reset_lesson(what, folders, langs))
    except OSError as error:
        raise SetupError(
            say("start.cannot_write", in_language=langs[0], path=error.filename, detail=error.strerror)
        ) from None
    return 0


def _reset_shop(folder: Path, lang: str) -> str:
    # Orders and stock are read-only, so tickets are all that a learner can have changed.
    kept = _move_aside(home(folder) / TICKETS_FILE)
    return say("start.shop_reset" if kept else "start.shop_fresh", in_language=lang, kept=kept)


def _reset_lesson(what: str, folders: list[Path], langs: list[str]) -> str:
    """The edition that the learner changed, or else the one last started. Several changed is an error."""
    lang, found = langs[0], lessons([f"{what.zfill(2)}_"]) if what.isdigit() else []
    if not found:
        raise InputError(
            say("start.unknown_lesson", in_language=lang, what=what, last=lessons()[-1].name[:2])
        )
    copies = {
        folder / "notebooks" / edition / f"{found[0].stem}.ipynb": assemble(found[0], edition)
        for folder in filter(is_course, folders)
        for edition in ("ko" if name == "ko" else "" for name in langs)
    }
    if not copies:
        raise InputError(say("start.not_in_course", in_language=lang))
    path, *others = [path for path, fresh in copies.items() if _changed(path, fresh)] or [*copies][:1]
    if others:
        raise InputError(
            say("start.which_copy", in_language=lang, paths="\n".join(map(str, [path, *others])))
        )
    draft = path.with_name(f".{path.name}.new")
    try:
        save(copies[path], draft)  # first, so that a full disk changes nothing
    except OSError as error:
        error.filename = path
        raise
    kept = _move_aside(path)
    draft.replace(path)
    return say(
        "start.lesson_reset" if kept else "start.lesson_restored", in_language=lang, path=path, kept=kept
    )


def _changed(path: Path, fresh: Any) -> bool:
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells] != [cell.source for cell in fresh.cells]
    except (OSError, ValueError, LookupError, TypeError):
        return path.parent.is_dir()


def _move_aside(path: Path) -> Path | None:
    if not path.exists():
        return None
    names = (
        path.with_name(f"old-{datetime.now():%Y%m%d}-{number}-{path.name}") for number in itertools.count(1)
    )
    return path.rename(next(name for name in names if not name.exists()))
