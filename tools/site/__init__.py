"""The course as a static site. It runs in .venv-site, so it reads the course's files and imports no `helpers`."""

import hashlib
import re
import shutil
import subprocess
import tomllib
import zipfile
from pathlib import Path

HERE = Path(__file__).resolve().parent
ROOT = HERE.parents[1]
LANGUAGES = ("en", "ko")
HOMES = {"en": "", "ko": "ko/"}
READ_ONLY = ("08", "10")  # the lessons that a browser cannot run
STARTER = "examples/own_desk"  # lesson 14's folder. By name, so that no database or log is published
STARTER_FILES = ("*.py", "pattern/*.py", "README*.md", "requirements.txt", "cases.jsonl")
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


def starter_files() -> list[Path]:
    return sorted(path.relative_to(ROOT) for names in STARTER_FILES for path in (ROOT / STARTER).glob(names))


def zip_starter(target: Path) -> None:
    target.parent.mkdir(parents=True, exist_ok=True)
    with zipfile.ZipFile(target, "w", zipfile.ZIP_DEFLATED) as archive:
        for path in starter_files():
            archive.writestr(path.relative_to("examples").as_posix(), published(path))


def messages(area: str) -> dict[str, dict[str, str]]:
    """One file of the course's own messages."""
    return tomllib.loads(published(Path(f"helpers/base/messages/{area}.toml")))


def call(*command: str | Path, folder: Path | None = None) -> None:
    done = subprocess.run(command, cwd=folder, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise BuildFailed(f"{(done.stdout + done.stderr)[-3000:]}\n{WORDS['errors']['step']}")


def tool(name: str) -> str:
    if not (found := shutil.which(name)):
        raise BuildFailed(WORDS["errors"]["no_npm"])
    return found


def npm_package(name: str, version: str, sha256: str, scratch: Path) -> Path:
    """The unpacked files of exactly this release."""
    scratch.mkdir(parents=True, exist_ok=True)
    call(tool("npm"), "pack", "--prefer-offline", f"{name}@{version}", folder=scratch)
    archive = scratch / f"{name}-{version}.tgz"
    if hashlib.sha256(archive.read_bytes()).hexdigest() != sha256:
        raise BuildFailed(WORDS["errors"]["checksum"].format(name=name))
    shutil.unpack_archive(archive, scratch)
    return scratch / "package"


def write(path: Path, text: str) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text, encoding="utf-8", newline="\n")
