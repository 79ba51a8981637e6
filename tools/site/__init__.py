"""The course as a static site. It runs in .venv-site, so it reads the course's files and imports no `helpers`."""

import re
import subprocess
import tomllib
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LANGUAGES = ("en", "ko")
WORDS = tomllib.loads((HERE / "words.toml").read_text(encoding="utf-8"))


class BuildFailed(Exception):
    """Says what to do next."""


def notebooks(language: str) -> list[Path]:
    """The lessons and then their solutions, from ROOT. A learner's scratch notebooks are never published."""
    folder = Path("notebooks", "ko" if language == "ko" else "")
    names = [f"{lesson.stem}.ipynb" for lesson in sorted((ROOT / "lessons").glob("[0-9][0-9]_*.md"))]
    return [place / name for place in (folder, folder / "solutions") for name in names]


def published(path: Path) -> str:
    """A text file of the course's. A key that was pasted into it stops the build."""
    try:
        text = (ROOT / path).read_text(encoding="utf-8")
    except (OSError, UnicodeError) as error:
        raise BuildFailed(WORDS["errors"]["unreadable"].format(path=path, detail=error)) from None
    if re.search(r"AIza[\w-]{30}|AQ\.[\w-]{30}|\bsk-[\w-]{30}", text):
        raise BuildFailed(WORDS["errors"]["key"].format(path=path))
    return text


def call(*command: str | Path, folder: Path | None = None) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise BuildFailed(f"{(done.stdout + done.stderr)[-3000:]}\n{WORDS['errors']['step']}")


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
