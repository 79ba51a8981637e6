"""Lesson 14's folder, run where the course cannot be imported, against stand-in servers."""

import json
import os
import re
import subprocess
import sys

import pytest

from helpers import evaluate, open_desk, run_alone, scripted
from tests.support.chat import chat_error, chat_reply, local
from tests.support.own_desk import FIRST, edit, plan, task
from tests.support.server import KEY, gemini_error, gemini_reply

MINE = plan(task("my_books"))
CASE = "Have you got Northern Meadow Lessons?"


def model(*kinds):
    """Plans these types, and picks the first row of a list."""

    def answer(request):
        tasks = [task(kind, book="Meadow" * ("Meadow" in str(request.body)), weeks=1) for kind in kinds]
        reply = FIRST if "Wanted:" in str(request.body) else plan(*tasks)
        return (chat_reply if "messages" in request.body else gemini_reply)(reply)

    return answer


EVERY = model("find_book", "my_books", "reserve", "cancel")
RENEWING = model("find_book", "my_books", "reserve", "renew"), EVERY


def run(*words, said="", **settings):
    """In a copy of the folder. PYTHONPATH is what lets other tests' processes import the course."""
    return subprocess.run(
        [sys.executable, "-B", *words],
        input=said,
        cwd=open_desk(llm=scripted()).folder,
        env=os.environ | {"PYTHONPATH": "", "DESK_URL": "", "PYTHONIOENCODING": "utf-8"} | settings,
        capture_output=True,
        encoding="utf-8",
    )


@pytest.fixture
def chat(server, monkeypatch):
    """A conversation through OpenAI's SDK, as at work."""
    settings = {"URL": f"{server.url}/v1", "MODEL": "tiny", "API_KEY": KEY, "TEMPERATURE": "0"}
    for name, value in settings.items():
        monkeypatch.setenv(f"DESK_{name}", value)
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    desk = open_desk(llm=scripted())
    with desk.conversation("M001", desk.pattern.connect(), desk.log) as conversation:
        yield conversation


def test_the_folder_imports_nothing_of_ours_and_its_own_tests_pass():
    folder = open_desk(llm=scripted()).folder
    assert not [path for path in folder.rglob("*.py") if "helpers" in path.read_text(encoding="utf-8")]
    assert re.search(r"\d+ passed, 1 skipped", run("-m", "pytest", "-q").stdout)


def test_one_command_makes_the_database_and_talks_whatever_the_console_and_vertex_settings(server):
    server.replies = [gemini_reply(plan(task("cancel", book=""))), gemini_reply(MINE)]
    settings = {
        "GEMINI_API_KEY": KEY,
        "GOOGLE_GEMINI_BASE_URL": server.url,
        "GOOGLE_GENAI_USE_ENTERPRISE": "True",
    }
    done = run(
        "chat.py", "M001", said="Cancel my hold\nyes\nMy books\n", PYTHONIOENCODING="cp1252", **settings
    )
    assert done.returncode == 0 and "Cancelled your hold" in done.stdout and "2027-03-24" in done.stdout
    assert server.requests[0].path.startswith("/v1beta/models/")
    assert "Set GEMINI_API_KEY" in run("chat.py", "M001").stderr


@pytest.mark.parametrize(
    ("refusal", "gone"),
    [
        (chat_error(400, "Unsupported value: 'temperature'"), "temperature"),
        (chat_error(400, "Use 'max_completion_tokens' instead"), "max_tokens"),
        (chat_error(400, "Reasoning is mandatory for this endpoint"), "reasoning_effort"),
        (chat_error(400, "Request contains an invalid argument."), "reasoning_effort"),
    ],
)
def test_an_option_that_a_server_refuses_is_dropped_and_parts_are_read(chat, server, refusal, gone):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": json.dumps(MINE)}]
    server.replies = [refusal, chat_reply(parts)]
    assert all("due on" in chat.send("My books") for _ in range(2)) and chat.turn["tokens"] == 49
    first, *later = server.requests
    assert [first.body.keys() - request.body.keys() for request in later] == [{gone}, {gone}]
    assert first.headers["authorization"] == f"Bearer {KEY}"


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (chat_error(401, f"{KEY} is revoked"), "is revoked"),
        (chat_error(400, "This model's maximum context length is 512 tokens"), "maximum context length"),
        (chat_error(400, "Request contains an invalid argument."), "invalid argument"),
        ((200, {"choices": None, "error": {"message": "busy"}}), "busy"),
        (chat_reply(None, "length", reasoning="Let me think."), "token limit"),
    ],
)
def test_a_failure_gives_its_reason_without_the_key_and_costs_no_option(chat, server, reply, reason):
    server.replies = [reply]
    assert "Nothing was changed" in chat.send("My books") and reason in chat.turn["errors"][0]
    assert KEY not in str(chat.turn) + chat.log.read_text(encoding="utf-8")
    server.replies = [chat_reply(MINE)]
    assert "due on" in chat.send("My books") and server.requests[-1].body == server.requests[0].body


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["gemini", "local"])
@pytest.mark.parametrize("temperature", [None, 0])
def test_the_notebook_the_lab_and_the_folder_send_the_same_requests(server, engine, temperature):
    def answer(request):
        return RENEWING["Meadow" in str(request.body)](request)

    llm = (server.gemini if engine == "gemini" else lambda *a, **k: local(server, *a, **k))(
        answer, temperature=temperature
    )
    desk = open_desk()
    assert run_alone(desk, "M001").title.startswith("✓") and llm.usage.requests == 0
    alone, server.requests = [request.body for request in server.requests], []
    desk.talk("M001", CASE)
    evaluate(desk.planner, [(CASE, ["find_book"])])
    *talked, scored = (request.body for request in server.requests)
    assert len(talked) > 1 and talked == alone[: len(talked)] and scored == alone[0]
    assert not list(desk.folder.glob("*.sqlite3"))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "replies", "words"),
    [
        ("    lines = []\n", "    import helpers\n", EVERY, "ModuleNotFoundError"),
        ("import Literal\n", "import Literal\nimport helpers\n", EVERY, "ModuleNotFoundError"),
        ('"cancel": cancel', '"cancels": cancel', EVERY, "KeyError"),
        ("", "", model("my_books"), "find_book, reserve, cancel, renew"),
        ("", "", gemini_error(400, "INVALID_ARGUMENT", f"bad key {KEY}"), "bad key"),
    ],
)
def test_no_tick_for_a_folder_that_does_not_work_alone(server, old, new, replies, words):
    server.gemini(replies)
    edit(open_desk(), old, new)
    shown = str(run_alone(open_desk(), "M001"))
    assert words in shown and "✓" not in shown and KEY not in shown


@pytest.mark.slow
@pytest.mark.parametrize(("kinds", "status"), [(["find_book"], 0), (["my_books"], 1)])
def test_its_live_test_holds_the_planner_to_the_bar(server, kinds, status):
    server.replies = [model(*kinds)]
    cases = json.dumps({"text": CASE, "label": ["find_book"]})
    (open_desk(llm=scripted()).folder / "cases.jsonl").write_text(cases, encoding="utf-8")
    done = run("-m", "pytest", "-s", "test_live.py", DESK_URL=f"{server.url}/v1", DESK_MODEL="tiny")
    assert done.returncode == status and f"{1 - status}/1" in done.stdout
