"""Keeping the Korean up with the English: python -m tools.translations [--accept]

lessons/translations.json holds a digest of each English text and of its Korean. A translation is stale
when the English has changed since then and the Korean has not.
"""

import hashlib
import json
import sys

from helpers.base.messages import catalogue
from helpers.base.paths import COURSE
from helpers.course.lessons.source import lessons, read

LOCK = COURSE / "lessons" / "translations.json"
Digests = dict[str, str]


def pairs() -> dict[str, tuple[str, str]]:
    """Every text that has a Korean twin."""
    found = {}
    for lesson in lessons():
        for cell in read(lesson):
            if not cell.is_code:
                found[f"{lesson.stem}#{cell.id}"] = (cell.versions["en"], cell.versions["ko"])
    for path in sorted((COURSE / "helpers" / "base" / "messages").glob("*.toml")):
        for key, texts in catalogue(path.stem).items():
            found[f"{path.stem}.{key}"] = (texts["en"], texts.get("ko", ""))
    readmes = COURSE / "README.ko.md", COURSE / "examples" / "own_desk" / "README.ko.md"
    for twin in (*readmes, *sorted((COURSE / "docs").glob("*.ko.md"))):
        name = twin.relative_to(COURSE).as_posix().replace(".ko.md", ".md")
        found[name] = ((COURSE / name).read_text(encoding="utf-8"), twin.read_text(encoding="utf-8"))
    return found


def digests(texts: dict[str, tuple[str, str]]) -> Digests:
    return {
        name: " ".join(hashlib.sha256(text.encode()).hexdigest()[:8] for text in pair)
        for name, pair in texts.items()
    }


def recorded() -> Digests:
    return json.loads(LOCK.read_text(encoding="utf-8")) if LOCK.exists() else {}


def stale(before: Digests, now: Digests) -> list[str]:
    changed = [name for name in now if name in before and now[name] != before[name]]
    return [name for name in changed if now[name].split()[1] == before[name].split()[1]]


def main() -> int:
    now = digests(pairs())
    if (behind := stale(recorded(), now)) and "--accept" not in sys.argv:
        print("The English changed and the Korean did not. Update it, or pass --accept:", *behind, sep="\n  ")
        return 1
    LOCK.write_text(json.dumps(now, indent=0) + "\n", encoding="utf-8", newline="\n")
    return 0


if __name__ == "__main__":
    sys.exit(main())
