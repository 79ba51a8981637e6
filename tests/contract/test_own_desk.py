"""The take-away files, run where the course cannot be imported, against stand-in servers."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from helpers import CourseError, check, connect, open_desk, run_alone, scripted
from helpers.base.paths import COURSE
from tests.support.chat import chat_error, chat_reply, local
from tests.support.server import KEY, gemini_error, gemini_reply


def plan(*kinds):
    return {"tasks": [{"task_type": kind, "instruction": "x"} for kind in kinds]}


def model(*kinds):
    """Plans these types, and answers a query with its first choice."""

    def answer(request):
        body = request.body
        schema = (
            body["response_format"]["json_schema"]["schema"]
            if "messages" in body
            else body["generationConfig"]["responseSchema"]
        )
        fields = schema["properties"]
        reply = plan(*kinds) if "tasks" in fields else {"choice": fields["choice"]["enum"][0]}
        return (chat_reply if "messages" in body else gemini_reply)(reply)

    return answer


EVERY = model("account", "device", "guide", "ticket")


def run(*words, **settings):
    code = "import runpy, sys; sys.modules['helpers'] = None; del sys.argv[0]; runpy.run_path(sys.argv[0], run_name='__main__')"
    command = [sys.executable, "-B", "-X", "utf8", "-c", code, "own_desk.py", *words]
    return subprocess.run(
        command, cwd=COURSE / "examples", env=os.environ | settings, capture_output=True, encoding="utf-8"
    )


@pytest.fixture
def direct(server, monkeypatch):
    """The file, sending through OpenAI's SDK as it does at work."""
    monkeypatch.setenv("DESK_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    desk, tests = open_desk()
    desk.SETTINGS["DESK_URL"] = f"{server.url}/v1"
    return desk, tests


def edit(module, old, new):
    file = Path(module.__file__)
    text = file.read_text(encoding="utf-8")
    assert old in text
    file.write_text(text.replace(old, new), encoding="utf-8")


def test_as_a_script_it_survives_a_worker_and_explains_a_refusal_without_the_key(server):
    gemini = {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": server.url}
    server.replies = [EVERY]
    stranger = run("E999", "VPN?", **gemini)
    assert "(failed): account" in stranger.stdout and "KB-11" in stranger.stdout
    server.replies = [gemini_error(400, "INVALID_ARGUMENT", f"API key not valid: {KEY}")]
    refused = run("E042", "VPN?", **gemini)
    assert refused.returncode == 1 and "API key not valid" in refused.stderr and KEY not in refused.stderr


def test_the_prompt_wraps_the_message_and_a_worker_sees_what_earlier_ones_found(direct, server):
    desk, _ = direct
    desk.PROMPT = "Mail: {question}"
    desk.WORKERS["device"] = lambda task, ctx: ctx.previous[0].upper()
    server.replies = [model("account", "device")]
    said = desk.answer("Locked out", "E042")
    assert "(locked)" in said and "(LOCKED)" in said
    assert "Mail: Locked out" in str(server.requests[0].body)


def test_a_server_that_holds_one_model_needs_no_model_name(direct, server):
    del direct[0].SETTINGS["DESK_MODEL"]
    server.replies = [model("account")]
    assert "(locked)" in direct[0].answer("?", "E042")


def test_another_server_is_shown_the_schema_and_sent_its_own_key_alone(direct, server):
    server.replies = [EVERY]
    assert direct[0].answer("VPN?", "E042").count("\n") == 3
    first = server.requests[0]
    assert "locked out" in first.body["messages"][0]["content"] and first.body["reasoning_effort"] == "none"
    assert first.headers["authorization"] == f"Bearer {KEY}"


def test_an_option_that_a_server_refuses_is_dropped_and_parts_are_read(direct, server):
    parts = [{"type": "thinking", "thinking": []}, {"type": "text", "text": json.dumps(plan("account"))}]
    server.replies = [chat_error(400, "Unsupported value: 'temperature'"), chat_reply(parts)]
    assert "(locked)" in direct[0].answer("?", "E042")
    assert [("temperature" in r.body, "max_tokens" in r.body) for r in server.requests] == [
        (True, True),
        (False, True),
    ]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (chat_error(401, f"{KEY} is revoked"), "is revoked"),
        ((200, {"choices": None, "error": {"message": "busy"}}), "busy"),
    ],
)
def test_a_servers_failure_gives_its_reason_and_is_never_scored(direct, server, reply, reason):
    server.replies = [reply]
    with pytest.raises(direct[0].ServerError, match=reason) as error:
        direct[1].wrong_plans()
    assert KEY not in str(error.getrepr(showlocals=False))


@pytest.mark.parametrize("reply", [plan("account"), "{"])
def test_its_test_fails_a_planner_that_always_says_the_same_or_writes_no_plan(reply):
    _, tests = open_desk(llm=scripted(*[reply] * 20))
    with pytest.raises(AssertionError):
        tests.test_most_plans_are_right()
    _, tests = open_desk(llm=scripted(*(plan(*needed) for _, needed in tests.CASES)))
    tests.test_most_plans_are_right()


def test_an_edit_is_kept_and_is_what_gets_scored():
    desk, _ = open_desk()
    edit(desk, "IT help desk. Make", "HR help desk. Make")
    desk, tests = open_desk(llm=(llm := scripted(*[plan()] * 20)))
    assert len(tests.wrong_plans()) == 18 and "HR help desk" in str(llm.last.request)
    edit(desk, "GUIDES = {", "GUIDES = LOST | {")
    with pytest.raises(CourseError, match=r"own_desk.py cannot be imported. Line \d\d: NameError"):
        open_desk()


@pytest.mark.slow
@pytest.mark.parametrize("engine", ["gemini", "local"])
def test_a_tick_means_that_every_worker_ran_alone(server, engine):
    llm = server.gemini(EVERY) if engine == "gemini" else local(server, EVERY)
    assert run_alone(open_desk()[0], "E042").title.startswith("✓")
    assert len(server.requests) == 3 and llm.usage.requests == 0


@pytest.mark.slow
@pytest.mark.parametrize(
    ("old", "new", "replies", "words"),
    [
        ("    row = EMPLOYEES[ctx.customer]\n", "    import helpers\n", EVERY, "device: ModuleNotFoundError"),
        ("{row['laptop']}", "{LAPTOPS}", EVERY, "device: NameError"),
        ("import enum\n", "import enum\nimport helpers\n", EVERY, "ModuleNotFoundError"),
        ('"ticket": worker_ticket', '"tickets": worker_ticket', EVERY, "KeyError"),
        ("", "", model("account"), "device, guide, ticket"),
        ("", "", gemini_error(400, "INVALID_ARGUMENT", f"bad key {KEY}"), "bad key"),
    ],
)
def test_no_tick_for_a_file_that_does_not_work_alone(server, old, new, replies, words):
    server.gemini(replies)
    edit(open_desk()[0], old, new)
    shown = str(run_alone(open_desk()[0], "E042"))
    assert words in shown and "✓" not in shown and KEY not in shown


def test_with_no_model_it_says_what_was_not_run():
    connect("demo")
    shown = str(run_alone(open_desk()[0], "E042"))
    assert "were not run" in shown and "✓" not in shown


def test_the_exercises_read_the_files():
    desk, tests = open_desk()
    assert check("14c", desk).state == check("14d", desk, tests).state == "not_tried"
    for old, new, reason in [
        ('TICKET = "ticket"', 'TICKET = "repair"', "ex14.a_undefined"),
        ("    ticket: something", "    repair: something", "ex14.c_worker"),
        ('"ticket": worker', '"repair": worker', ""),
    ]:
        edit(desk, old, new)
        assert check("14c", open_desk()[0]).reason == reason
    edit(tests, "My screen is cracked", "My keyboard is cracked")
    assert check("14d", *open_desk()).reason == "ex14.b_unknown"
