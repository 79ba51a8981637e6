"""Advice has to work: each command in the message files, and faults whose usual remedy is wrong."""

import re
import shlex
import shutil
from importlib import import_module

import pytest

from helpers import CourseError, make_plan, run_agent, scripted
from helpers.base.messages import say
from helpers.base.paths import COURSE
from helpers.cli import main
from helpers.commands import doctor
from tests.support.chat import chat_error, chat_reply, local
from tests.support.commands import advised
from tests.support.server import gemini_error

VAGUE = (400, [{"error": {"code": 400, "message": "Request contains an invalid argument."}}])


def test_every_command_in_a_message_is_of_a_kind_that_is_tested():
    """The course's own are run below, and Ollama's in tests/server. `%pip` is the notebook's own."""
    assert {command.split()[0] for command in advised()} == {"{haru}", "ollama", "%pip"}


@pytest.mark.parametrize("command", [one for one in advised() if one.startswith("{haru}")])
def test_the_courses_commands_run_as_typed(command, monkeypatch):
    words, reached = shlex.split(command)[1:], []
    assert not any(re.fullmatch(r"[A-Z]{2,}", word) for word in words), "a placeholder cannot be typed"
    module = import_module(f"helpers.commands.{words[0]}")
    monkeypatch.setattr(module, "run", lambda **options: reached.append(options) or 0)
    assert main(words) == 0 and len(reached) == 1


def test_the_command_is_spelt_for_this_computer():
    python, script = re.search(r"`(\S+) (\S+) model`", say("engine.no_key")).groups()
    assert shutil.which(python) and (COURSE / script).is_file()


@pytest.mark.parametrize(
    "refusal",
    [
        gemini_error(
            401, "UNAUTHENTICATED", "Expected OAuth 2.", {"reason": "ACCESS_TOKEN_TYPE_UNSUPPORTED"}
        ),
        gemini_error(400, "INVALID_ARGUMENT", "API key not valid.", {"reason": "API_KEY_INVALID"}),
    ],
)
def test_a_retired_kind_of_key_has_to_be_made_anew(server, refusal):
    with pytest.raises(CourseError, match="make a new key there if yours begins AIza"):
        make_plan("Hi", server.gemini(refusal))


def test_an_effort_that_is_refused_without_its_name_is_left_out(server):
    llm = local(server, lambda request: VAGUE if "reasoning_effort" in request.body else chat_reply())
    assert make_plan("Hi", llm) == make_plan("Hi", llm)
    assert ["reasoning_effort" in request.body for request in server.requests] == [True, False, False]


def test_a_vague_refusal_of_something_else_does_not_turn_thinking_on(server):
    llm = local(server, VAGUE, VAGUE, chat_reply(), chat_error(400, "Bad request"), chat_reply())
    for _ in range(2):
        with pytest.raises(CourseError):
            make_plan("Hi", llm)
        make_plan("Hi", llm)
    assert ["reasoning_effort" in request.body for request in server.requests] == [
        True,
        False,
        True,
        True,
        True,
    ]


@pytest.mark.parametrize(
    ("reason", "advice"),
    [
        ("DLL load failed: An Application Control policy has blocked this file.", "will not help"),
        ("DLL load failed: 애플리케이션 제어 정책에서 이 파일을 차단했습니다.", "will not help"),
        ("No module named 'numpy'", "Delete the .venv"),
    ],
)
def test_the_doctor_gives_the_reason_that_a_package_does_not_load(reason, advice, monkeypatch):
    def load(name):
        if name == "numpy":
            raise ImportError(f"Please read this.\n\n{reason}\n")

    monkeypatch.setattr(doctor, "import_module", load)
    with pytest.raises(CourseError, match=advice) as raised:
        doctor.check_packages()
    assert reason in str(raised.value)


@pytest.mark.parametrize(
    ("model", "strategy"),
    [("gemini-4-flash", "provider"), ("gemini-flash-latest", "provider"), ("gemini-2.5-flash", "tool")],
)
def test_auto_takes_later_models_for_later(model, strategy):
    script = scripted("{}")
    script.model = model
    assert run_agent("1 + 1", script, strategy="auto", max_turns=1).strategy == strategy
