"""`haru record`, on a small course in a temporary folder. Every test but the refusals starts kernels."""

import os
import signal
import subprocess
import sys
import threading

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from benchmarks.requests import count_requests
from helpers import connect, make_plan
from helpers.commands.record import command as record
from helpers.engines.shared.recordings import Recordings
from tests.support.chat import PLAN
from tests.support.server import KEY, gemini_reply, quota_error

GOOD = gemini_reply(PLAN)
slow = pytest.mark.slow


@pytest.fixture
def course(tmp_path, server, monkeypatch):
    """An instructor's course folder, with the key in its .env."""
    folder = tmp_path / "내 강의"
    (folder / "notebooks").mkdir(parents=True)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    for name in ("GEMINI_API_KEY", "HARU_HOME", "HARU_RECORDINGS"):
        monkeypatch.delenv(name)
    (folder / ".env").write_text(f"GEMINI_API_KEY={KEY}\nHARU_RECORDINGS=class", encoding="utf-8")
    monkeypatch.chdir(folder)
    server.replies = [GOOD]
    return folder


def lesson(course, name, *cells):
    path = course / "notebooks" / f"{name}.ipynb"
    path.parent.mkdir(parents=True, exist_ok=True)
    cells = ["from helpers import CourseError, connect, make_plan, run_plan, scripted", *cells]
    nbformat.write(new_notebook(cells=[new_code_cell(cell) for cell in cells]), path)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@slow
def test_every_edition_is_recorded_once_and_the_course_is_untouched(course, server, tmp_path, capsys):
    saves = "from helpers.base.paths import home\nhome().mkdir()"
    lesson(course, "04_worker_mapping", "make_plan('하나')", saves, "make_plan('연습', connect('practice'))")
    lesson(
        course, "ko/04_worker_mapping", "make_plan('하나')", saves, "make_plan('연습', connect('practice'))"
    )
    lesson(course, "solutions/04_worker_mapping", "make_plan('하나')", "if connect().real: make_plan('둘')")
    before = contents(course)
    assert record.run(tmp_path / "kept", yes=True) == 0
    assert "About 2 requests" in capsys.readouterr().out
    assert len(server.requests) == 2
    assert contents(course) == before and not (course / ".haru").exists()
    assert make_plan("둘", connect(recordings=tmp_path / "kept")).tasks


@slow
def test_nothing_is_sent_or_written_without_a_yes(course, server, monkeypatch, capsys):
    lesson(course, "04_worker_mapping", "make_plan('하나'), make_plan('하나')")
    monkeypatch.setattr("builtins.input", lambda prompt: "")
    assert record.run(course / "class") == 1
    assert "Nothing was sent" in capsys.readouterr().out
    assert count_requests() == {"04_worker_mapping": 2}
    assert not server.requests and not (course / "class").exists()


@slow
def test_a_daily_quota_stops_it_even_when_a_lesson_catches_it_and_it_resumes(course, server, capsys):
    caught = "try: make_plan('둘')\nexcept CourseError: pass"
    lesson(course, "04_worker_mapping", "make_plan('하나')", caught, "make_plan('셋')")
    server.replies = [GOOD, quota_error("Day")]
    assert record.run(course / "class", yes=True) == 1
    assert "daily limit" in capsys.readouterr().out
    assert len(server.requests) == 2

    server.replies = [GOOD]
    assert record.run(course / "class", yes=True) == 0
    assert "About 2 requests" in capsys.readouterr().out
    assert len(server.requests) == 4


@slow
def test_a_reply_that_fails_a_cell_is_set_aside(course, server):
    lesson(course, "04_worker_mapping", "make_plan('하나')")
    server.replies = [gemini_reply('{"tas', "MAX_TOKENS"), GOOD]
    assert record.run(course / "class", yes=True) == 0
    assert len(Recordings(course / "class" / "unusable").files()) == 1
    assert make_plan("하나", connect(recordings=course / "class")).tasks


@slow
def test_a_broken_cell_is_not_blamed_on_the_reply(course, server, capsys):
    lesson(course, "04_worker_mapping", "make_plan('하나')", "1 / 0")
    assert record.run(course / "class", yes=True) == 1
    assert "NOT RECORDED: ZeroDivisionError" in capsys.readouterr().out
    assert len(server.requests) == len(Recordings(course / "class").files()) == 1


@slow
def test_a_request_that_differs_on_each_run_is_reported(course, capsys):
    lesson(course, "04_worker_mapping", "import uuid\nmake_plan(str(uuid.uuid4()))")
    assert record.run(course / "class", yes=True) == 1
    assert "do not replay: 04_worker_mapping.ipynb" in capsys.readouterr().out


@slow
@pytest.mark.skipif(os.name == "nt", reason="sends a POSIX signal")
def test_ctrl_c_stops_it_and_keeps_the_replies(course, server):
    lesson(course, "04_worker_mapping", "make_plan('하나')", "make_plan('둘')")
    asked = threading.Event()
    server.replies = [GOOD, lambda request: asked.set() or quota_error(delay="100s")]
    code = (
        "import signal; signal.signal(signal.SIGINT, signal.default_int_handler)\n"
        "from helpers.commands import record; raise SystemExit(record.run('class', yes=True))"
    )
    with subprocess.Popen(
        [sys.executable, "-c", code], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as process:
        assert asked.wait(200)
        process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=60)
    assert process.returncode == 130 and b"(1) are kept" in out and b"Traceback" not in err
    assert len(server.requests) == 2


def test_with_no_live_model(course, capsys):
    lesson(course, "04_worker_mapping")
    (course / ".env").unlink()
    assert record.run(course / "class", yes=True) == 1
    assert "Only a live model" in capsys.readouterr().out


def test_a_folder_of_another_model(course, server, capsys):
    lesson(course, "04_worker_mapping")
    make_plan("하나", server.gemini(model="older", record=course / "class"))
    assert record.run(course / "class", yes=True) == 1
    assert "recordings of older" in capsys.readouterr().out


def test_a_damaged_notebook(course, capsys):
    (course / "notebooks" / "04_worker_mapping.ipynb").write_text("{", encoding="utf-8")
    assert record.run(course / "class", yes=True) == 1
    assert "cannot be read as a notebook" in capsys.readouterr().out
