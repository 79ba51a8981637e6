"""Rules for the project as a whole."""

import os
import re
import shutil
import subprocess
import sys
from collections import Counter

import pytest

import helpers
from helpers.base.paths import COURSE, NOTEBOOKS
from helpers.course.lessons.source import lessons, read
from tools.pictures import FOLDER, pictures

DOCS = [*COURSE.glob("README*.md"), *(COURSE / "docs").rglob("*.md")]
BOOKS = [path for path in NOTEBOOKS.rglob("[01][0-9]_*.ipynb") if ".ipynb_checkpoints" not in path.parts]


def test_every_public_name_exists_and_is_documented():
    reference = (COURSE / "docs" / "reference.md").read_text(encoding="utf-8")
    for name in helpers.__all__:
        assert getattr(helpers, name) is not None
        assert re.search(rf"`{name}[`(]", reference), name


@pytest.mark.parametrize(
    ("module", "line", "broken"),
    [
        ("base/errors.py", "", ""),
        ("base/errors.py", "from .. import ui", "Imports point one way BROKEN"),
        ("planning/planner.py", "from .executor import run_plan", "The Planner only plans BROKEN"),
        ("planning/steps.py", "def late():\n    from .executor import run_plan", "included BROKEN"),
    ],
)
def test_the_import_contracts_hold_and_catch_a_breach(module, line, broken, tmp_path):
    shutil.copytree(COURSE / "helpers", tmp_path / "helpers", ignore=shutil.ignore_patterns("__pycache__"))
    shutil.copy(COURSE / "pyproject.toml", tmp_path)
    with (tmp_path / "helpers" / module).open("a", encoding="utf-8") as file:
        file.write(f"\n{line}\n")
    code = "from importlinter.cli import lint_imports_command as run; run()"
    done = subprocess.run(
        [sys.executable, "-X", "utf8", "-c", code, "--no-cache"],
        cwd=tmp_path,
        capture_output=True,
        encoding="utf-8",
    )
    assert done.returncode == bool(broken) and broken in done.stdout, done.stdout


def test_no_folder_but_the_exercises_is_crowded():
    sizes = Counter(
        path.parent.name for path in (COURSE / "helpers").rglob("*.py") if path.stem != "__init__"
    )
    assert {name for name, size in sizes.items() if size > 16} <= {"exercises"}


def test_the_pictures_are_the_ones_that_the_tool_draws():
    assert {path.name: path.read_text(encoding="utf-8") for path in FOLDER.iterdir()} == pictures()


def test_each_recording_is_one_small_file():
    files = [path for path in (COURSE / "data" / "recordings").rglob("*") if path.is_file()]
    assert {path.name for path in files} == {"replies.jsonl.gz"}
    assert sum(path.stat().st_size for path in files) < 10_000_000


def test_connecting_loads_nothing_heavy():
    code = "import sys, helpers; helpers.connect(); print(*{'pandas', 'matplotlib', 'ipywidgets', 'langchain'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == ""


def test_a_key_in_dot_env_cannot_be_spent_by_a_test(tmp_path):
    (tmp_path / ".env").write_text("GEMINI_API_KEY=test-key-0123456789\nHARU_ENGINE=gemini", encoding="utf-8")
    command = [sys.executable, "-c", "import helpers; print(helpers.connect().engine)"]
    unguarded = {
        name: value for name, value in os.environ.items() if name not in ("GEMINI_API_KEY", "HARU_ENGINE")
    }
    engines = [
        subprocess.check_output(command, cwd=tmp_path, env=env, text=True).strip()
        for env in (unguarded, None)
    ]
    assert engines == ["gemini", "practice"]


@pytest.mark.parametrize("path", DOCS + BOOKS, ids=lambda path: path.relative_to(COURSE).as_posix())
def test_links_lead_somewhere_and_no_local_path_is_saved(path):
    text = path.read_text(encoding="utf-8")
    links = re.findall(r"\]\((?!https?:|#)([\w./-]+)(?:#[\w-]+)?\)", text)
    assert [link for link in links if not (path.parent / link).exists()] == []
    assert not re.search(r"/(tmp|root|work|Users)/|site-packages", text)


def test_no_two_tildes_strike_out_the_words_between_them():
    """Korean writes a range as 1~4. Jupyter and GitHub take two of those in a paragraph for a strikethrough."""
    texts = [path.read_text(encoding="utf-8") for path in DOCS]
    texts += [
        text
        for lesson in lessons()
        for cell in read(lesson)
        if not cell.is_code
        for text in cell.versions.values()
    ]
    blocks = [
        block for text in texts for block in re.split(r"\n\n|\n[-#]|\|", re.sub(r"(?s)(`+).+?\1", "", text))
    ]
    assert [block for block in blocks if block.count("~") > 1] == []
