"""Rules for the project as a whole."""

import ast
import os
import re
import subprocess
import sys

import pytest

import helpers
from helpers.base.paths import COURSE, NOTEBOOKS

SOURCES = sorted((COURSE / "helpers").rglob("*.py"))
DOCS = [*COURSE.glob("README*.md"), *(COURSE / "docs").rglob("*.md")]
BOOKS = [path for path in NOTEBOOKS.rglob("[01][0-9]_*.ipynb") if ".ipynb_checkpoints" not in path.parts]
LAYERS = [
    "cards charts errors messages paths settings store",
    "engines schema shop",
    "agent concurrency executor inquiry lessons planner prose reply steps structured views workers",
    "lab",
    "exercises ui",
    "cli commands",
]


def test_every_public_name_exists_and_is_documented():
    reference = (COURSE / "docs" / "reference.md").read_text(encoding="utf-8")
    for name in helpers.__all__:
        assert getattr(helpers, name) is not None
        assert f"`{name}" in reference


def test_editors_see_the_same_names():
    tree = ast.parse((COURSE / "helpers" / "__init__.py").read_text(encoding="utf-8"))
    typed = [node for node in ast.walk(tree) if isinstance(node, ast.ImportFrom) and node.level]
    assert {alias.name: node.module for node in typed for alias in node.names} == helpers._MODULE_OF


def test_imports_point_one_way():
    level = {name: number for number, names in enumerate(LAYERS) for name in names.split()}
    for path in SOURCES:
        parts = path.relative_to(COURSE / "helpers").with_suffix("").parts
        for node in ast.walk(ast.parse(path.read_text(encoding="utf-8"))):
            if (
                parts != ("__init__",)
                and isinstance(node, ast.ImportFrom)
                and node.level == len(parts)
                and node.module
            ):
                assert level[node.module.split(".")[0]] <= level[parts[0]], f"{path} imports {node.module}"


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
