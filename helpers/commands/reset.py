"""`haru reset`: a fresh notebook or shop. The old one is renamed, never deleted."""

import itertools
from datetime import datetime
from pathlib import Path

from ..base.errors import InputError, SetupError
from ..base.messages import language, say
from ..base.paths import course_folder, home, is_course
from ..course.lessons.editions import assemble, save
from ..course.lessons.source import lessons
from ..shop import tickets


def run(what: str, *, lang: str | None = None) -> int:
    lang = lang or language()
    try:
        print(_reset_shop(lang) if what == "shop" else _reset_lesson(what, lang))
    except OSError as error:
        raise SetupError(
            say("start.cannot_write", in_language=lang, path=error.filename, detail=error.strerror)
        ) from None
    return 0


def _reset_shop(lang: str) -> str:
    # Orders and stock are read-only, so tickets are all that a learner can have changed.
    kept = _set_aside(home() / tickets.FILE)
    return say("start.shop_reset" if kept else "start.shop_fresh", in_language=lang, kept=kept)


def _reset_lesson(what: str, lang: str) -> str:
    found = lessons([f"{what.zfill(2)}_"]) if what.isdigit() else []
    if not found:
        raise InputError(
            say("start.unknown_lesson", in_language=lang, what=what, last=lessons()[-1].name[:2])
        )
    if not is_course(course_folder()):
        raise InputError(say("start.not_in_course", in_language=lang))
    edition = "ko" if lang == "ko" else ""
    path = course_folder() / "notebooks" / edition / f"{found[0].stem}.ipynb"
    fresh = assemble(found[0], edition)
    kept = _set_aside(path)
    path.parent.mkdir(parents=True, exist_ok=True)
    save(fresh, path)
    return say(
        "start.lesson_reset" if kept else "start.lesson_restored", in_language=lang, path=path, kept=kept
    )


def _set_aside(path: Path) -> Path | None:
    if not path.exists():
        return None
    names = (
        path.with_name(f"old-{datetime.now():%Y%m%d}-{number}-{path.name}") for number in itertools.count(1)
    )
    return path.rename(next(name for name in names if not name.exists()))
