"""Tickets and progress saved by the first release open whole. The samples are never regenerated."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from helpers import CourseError, Shop, check, progress
from helpers.base.paths import COURSE, home


def restore(name):
    home().mkdir()
    return shutil.copyfile(COURSE / "tests" / "samples" / f"{name}-v1.sqlite3", home() / f"{name}.sqlite3")


def test_version_1_tickets():
    restore("tickets")
    stored = Shop().tickets("C001")
    ticket = Shop().file_ticket("C001", "운동화 환불해 주세요", "다른 메모")
    assert stored == [{"ticket_id": ticket, "inquiry": "운동화 환불해 주세요", "note": "환불 요청"}]
    assert Shop().tickets("C001") == [stored[0] | {"note": "환불 요청\n다른 메모"}]


def test_version_1_progress():
    restore("progress")
    assert "✓ 00a   ✗ 00b" in str(progress())


def test_a_newer_or_damaged_file_is_explained_and_left_alone():
    path = restore("tickets")
    with closing(sqlite3.connect(path)) as db:
        db.execute("PRAGMA user_version = 99")
    for content, words in (
        (path.read_bytes(), "newer release"),
        (b"not a database" * 99, "Nothing was deleted"),
    ):
        path.write_bytes(content)
        with pytest.raises(CourseError, match=words):
            Shop().file_ticket("C001", "문의", "")
        assert path.read_bytes() == content


def test_a_check_still_answers_when_progress_cannot_be_saved():
    home().write_text("a file in the folder's place", encoding="utf-8")
    verdict = check("00a", "local")
    assert verdict and "HARU_HOME" in verdict.message


def test_work_goes_to_the_course_folder_from_any_subfolder(tmp_path, monkeypatch):
    (tmp_path / "notebooks" / "ko" / "solutions").mkdir(parents=True)
    (tmp_path / "notebooks" / "04_worker_mapping.ipynb").touch()
    monkeypatch.setenv("HARU_HOME", "")
    monkeypatch.chdir(tmp_path / "notebooks" / "ko" / "solutions")
    assert home() == tmp_path / ".haru"
