"""The local engine on a real server. The model may be weak, so these assert only what a server guarantees."""

import os
import shutil
import subprocess

import pytest
from pydantic import BaseModel, Field

from helpers import TaskType, connect, make_plan
from helpers.base.errors import EngineError, ReplyError, SetupError
from helpers.base.settings import NAMES
from helpers.cli import main
from tests.support.chat import generate
from tests.support.commands import advised

URL, MODEL = os.environ.get("HARU_TEST_BASE_URL"), os.environ.get("HARU_TEST_MODEL")
pytestmark = [
    pytest.mark.server,
    pytest.mark.skipif(
        not (URL and MODEL), reason="no model server: set HARU_TEST_BASE_URL and HARU_TEST_MODEL"
    ),
]
JSON = {"response_mime_type": "application/json"}


class Task(BaseModel):
    task_type: TaskType


class Short(BaseModel):
    tasks: list[Task] = Field(min_length=2, max_length=2)


@pytest.fixture
def llm():
    return connect("local", base_url=URL, model=MODEL, timeout=900)


def test_the_enum_and_the_bounds_hold_and_the_reply_replays(tmp_path):
    llm = connect("local", base_url=URL, model=MODEL, timeout=900, record=tmp_path / "kept")
    plan = make_plan("Refund me.", schema=Short, system=None, prompt="{question}")
    assert len(plan.tasks) == 2
    assert llm.usage.input_tokens > 0 and llm.usage.output_tokens > 0
    connect(recordings=tmp_path / "kept")
    assert make_plan("Refund me.", schema=Short, system=None, prompt="{question}") == plan


def test_the_other_dialect_holds(llm):
    assert generate(llm, "Hi", response_json_schema=Task.model_json_schema(), **JSON).parsed["task_type"] in [
        *TaskType
    ]


def test_a_description_reaches_the_model(llm):
    def read(description):
        schema = {"type": "object", "description": description}
        reply = generate(llm, "Hi", response_json_schema=schema, max_output_tokens=1, **JSON)
        return reply.usage_metadata.prompt_token_count

    assert read("one " * 30) >= read("one") + 25


def test_runaway_output_is_cut_off(monkeypatch):
    monkeypatch.setenv("HARU_MAX_TOKENS", "3")
    llm = connect("local", base_url=URL, model=MODEL, timeout=900)
    with pytest.raises(ReplyError, match="MAX_TOKENS"):
        make_plan("Hi", schema=Short, system=None, prompt="{question}")
    assert llm.usage.output_tokens == 3


def test_a_forced_call_is_forced_on_every_turn(llm):
    size = {"type": "object", "properties": {"size": {"enum": ["270"]}}, "required": ["size"]}
    tool = {"name": "stock", "parameters_json_schema": size | {"additionalProperties": False}}
    config = {
        "tools": [{"function_declarations": [tool]}],
        "tool_config": {"function_calling_config": {"mode": "ANY"}},
    }
    contents = ["Call no tool. Just say hello."]
    for _ in range(2):
        reply = generate(llm, contents, **config)
        assert [(call.name, call.args) for call in reply.function_calls] == [("stock", {"size": "270"})]
        result = {"function_response": {"name": "stock", "response": {"left": 3}}}
        contents += [reply.candidates[0].content, {"role": "user", "parts": [result]}]


def test_a_missing_model_is_an_error_or_the_one_that_answered_is_named():
    llm = connect("local", base_url=URL, model="no-such-model", timeout=900)
    try:
        generate(llm, "Hi", max_output_tokens=1)
    except SetupError as error:
        assert "no model called no-such-model" in str(error)
    else:  # llama.cpp serves its one model under any name
        assert "no-such-model" not in llm.last.source


@pytest.mark.parametrize("later_turns", [0, 2])
def test_a_prompt_past_the_context_is_an_error(llm, later_turns):
    later = [{"role": role, "parts": [{"text": "Hi"}]} for role in ("model", "user")]
    with pytest.raises(EngineError, match="does not fit"):
        generate(llm, ["cat " * 40_000, *later[:later_turns]], max_output_tokens=1)


def test_the_model_command_finds_the_model_and_connects_it(tmp_path, monkeypatch, capsys):
    for name in set(NAMES) - {"HARU_HOME"}:
        monkeypatch.delenv(name, raising=False)
    assert main(["start", str(tmp_path / "course"), "--copy-only"]) == 0
    assert main(["model", "--url", URL, "--model", MODEL]) == 0
    assert "keeps to the schema" in capsys.readouterr().out
    monkeypatch.chdir(tmp_path / "course" / "notebooks")
    assert connect().model.removesuffix(":latest") == MODEL.removesuffix(":latest")


@pytest.mark.skipif(not shutil.which("ollama"), reason="Ollama is not installed")
@pytest.mark.parametrize("command", [one for one in advised() if one.startswith("ollama")])
def test_ollama_has_the_commands_that_messages_advise(command):
    words = command.format(model=MODEL).split()
    usage = subprocess.run([*words, "--help"], capture_output=True, text=True, check=True).stdout
    assert f"ollama {words[1]} " in usage
