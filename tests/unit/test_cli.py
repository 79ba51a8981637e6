import re
import shutil
from pathlib import Path

import nbformat
import pytest

from helpers import Shop, check, progress
from helpers.base.paths import COURSE, home
from helpers.cli import main
from helpers.commands.start import load_last_start


@pytest.fixture
def course(tmp_path, monkeypatch):
    folder = tmp_path / "내 강의"
    assert main(["start", str(folder), "--copy-only"]) == 0
    monkeypatch.chdir(folder)
    return folder


def test_start_fills_gaps_and_never_overwrites(course):
    edited, deleted = (
        course / "notebooks" / "01_free_text_plan.ipynb",
        course / "notebooks" / "ko" / "00_setup.ipynb",
    )
    edited.write_text("내 풀이", encoding="utf-8")
    deleted.unlink()
    assert main(["start", "--copy-only"]) == 0
    assert edited.read_text(encoding="utf-8") == "내 풀이" and deleted.exists()
    assert (course / ".env.example").exists() and not (course / "haru-course").exists()


def test_reset_keeps_every_old_notebook(course):
    path = course / "notebooks" / "ko" / "05_sequential_execution.ipynb"
    for work in ("첫 풀이", "둘째 풀이"):
        path.write_text(work, encoding="utf-8")
        assert main(["reset", "5", "--lang", "ko"]) == 0
    assert [old.read_text(encoding="utf-8") for old in sorted(path.parent.glob("old-*"))] == [
        "첫 풀이",
        "둘째 풀이",
    ]
    assert "순서대로" in nbformat.read(path, as_version=4).cells[0].source


def test_reset_shop_keeps_the_old_tickets_and_the_progress(capsys):
    Shop().file_ticket("C001", "환불해 주세요", "")
    check("00a", "local")
    assert main(["reset", "shop"]) == main(["progress"]) == 0
    assert Shop().tickets("C001") == [] and "✓ 00a" in capsys.readouterr().out
    assert "환불해 주세요".encode() in next(home().glob("old-*")).read_bytes()


def test_bad_input_is_explained(course, capsys):
    assert main(["reset", "77"]) == main(["start", str(course / ".env.example"), "--copy-only"]) == 1
    errors = capsys.readouterr().err
    assert "from 00 to" in errors and "Cannot write" in errors


def test_reset_finds_the_copy_that_was_started_in_korean(tmp_path, capsys):
    assert main(["start", str(tmp_path / "mine"), "--lang", "ko", "--copy-only"]) == 0
    path = tmp_path / "mine" / "notebooks" / "ko" / "08_using_dependencies.ipynb"
    path.write_text("내 풀이", encoding="utf-8")
    assert main(["reset", "08"]) == 0
    assert str(path) in capsys.readouterr().out and len([*path.parent.glob("old-*")]) == 1


def test_version_1_of_the_last_start_opens(course):
    shutil.copy(COURSE / "tests" / "samples" / "last-start-v1.json", home() / "last-start.json")
    assert load_last_start() == (Path(), "ko")


def test_a_port_is_not_taken_for_a_folder(monkeypatch):
    seen = {}
    monkeypatch.setattr("helpers.commands.start.run", lambda **options: seen.update(options) or 0)
    main(["start", "--port", "8899"])
    assert (seen["folder"], seen["jupyter_options"]) == (None, ["--port=8899"])


def test_a_copy_of_the_course_has_the_starter_that_its_pages_link_to(tmp_path):
    assert main(["start", str(tmp_path / "copy"), "--copy-only"]) == 0
    starter = tmp_path / "copy" / "examples" / "own_desk"
    assert (starter / "README.md").is_file() and (starter / "pattern" / "search.py").is_file()


@pytest.mark.parametrize(
    "words",
    [["progress"], ["start", "--copy-only"], ["eval", "none.py:T", "rows.csv"], ["model", "--ask-key"]],
    ids=lambda words: words[0],
)
def test_every_command_speaks_the_edition_that_was_last_started(course, words, capsys, monkeypatch):
    def is_korean():
        capsys.readouterr()
        main(words)
        return bool(re.search("[가-힣]", "".join(capsys.readouterr()).replace(course.name, "")))

    assert not is_korean()
    main(["start", "--lang", "ko", "--copy-only"])
    assert is_korean() and is_korean() and load_last_start()[1] == "ko"
    assert "Exercises" in str(progress())  # and only while the command runs
    monkeypatch.setenv("HARU_LANG", "en")
    assert not is_korean()
