"""The take-away files, run as scripts where the course cannot be imported, against stand-in servers."""

import os
import shutil
import subprocess
import sys

import pytest

from helpers.base.paths import COURSE
from tests.support.chat import chat_reply
from tests.support.lessons import cells_of, run_cell, run_lesson
from tests.support.server import KEY, gemini_error, gemini_reply

PLAN = {"tasks": [{"task_type": "account", "instruction": "x"}, {"task_type": "guide", "instruction": "y"}]}


@pytest.fixture(params=["own_desk.py", "my_desk.py"])
def script(request, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copytree(COURSE / "examples", tmp_path, dirs_exist_ok=True)
    (tmp_path / "helpers.py").write_text("raise ImportError", encoding="utf-8")
    if request.param == "my_desk.py":
        save = (
            next(cell for cell in cells_of("14") if cell.id == "save")
            .versions["code"]
            .replace("= False\n", "= True\n")
        )
        run_cell(save, names := run_lesson("14"))
        with pytest.raises(FileExistsError):
            run_cell(save, names)
    return request.param


def run(*words, **settings):
    env = os.environ | {"PYTHONPATH": "", "DESK_URL": "", "PYTHONUTF8": "1"} | settings
    return subprocess.run([sys.executable, *words], env=env, capture_output=True, encoding="utf-8")


def test_it_answers_survives_a_worker_and_explains_a_refusal(script, server):
    gemini = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": server.url}
    server.replies = [gemini_reply(PLAN), gemini_error(400, "INVALID_ARGUMENT", "API key not valid")]
    stranger, refused = (run(script, "E999", "VPN?", **gemini) for _ in range(2))
    assert "(failed): account" in stranger.stdout and "KB-11" in stranger.stdout
    assert refused.returncode == 1 and "nothing was done" in refused.stderr and KEY not in refused.stderr
    assert "responseSchema" in server.requests[0].body["generationConfig"]


@pytest.mark.slow
def test_its_scorer_fails_a_planner_that_always_says_the_same(script, server):
    server.replies = [chat_reply(PLAN)]
    done = run(
        "-m",
        "pytest",
        "-p",
        "no:cacheprovider",
        f"test_{script}",
        DESK_URL=f"{server.url}/v1",
        DESK_MODEL="tiny",
    )
    assert "1 failed" in done.stdout and len(server.requests) == 20
    assert "locked out" in server.requests[0].body["messages"][0]["content"]
