"""What the loop by hand and LangChain's must both do, and where they differ."""

import json
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from pydantic import BaseModel

from helpers import (
    CourseError,
    ScriptedReply,
    connect,
    langchain_model,
    measure,
    requests_table,
    run_agent,
    run_langchain_agent,
    scripted,
)
from helpers.base.errors import InputError, QuotaError, SchemaError, SetupError, Stopped
from helpers.engines.shared.scope import scope
from tests.support.agents import FIELDS, QUESTION, calls, declared, gemini_turn, obeys_the_field
from tests.support.server import KEY, quota_error

ANSWER_TOOL = {run_agent: "final_answer", run_langchain_agent: "Answer"}
CHECK = calls("validate", expression=QUESTION, value=408)


@pytest.fixture(params=ANSWER_TOOL, ids=["loop", "langchain"])
def runner(request):
    return request.param


def test_the_three_causes_are_on_the_wire_for_the_tool_strategy_alone(runner, server):
    llm = server.gemini(obeys_the_field)
    runs = {name: runner(QUESTION, llm, strategy=name) for name in ("none", "tool", "provider")}
    rows = [
        (row["schema_tool"], row["forced"], row["ended"], row["response_schema"])
        for row in requests_table(runs).rows
    ]
    assert rows == [
        ("", 0, "no_call", False),
        (ANSWER_TOOL[runner], 2, "answer_tool", False),
        ("", 0, "no_call", True),
    ]
    assert [body for run in runs.values() for body in run.requests] == [r.body for r in server.requests]
    assert {r.headers["x-goog-api-key"] for r in server.requests} == {KEY}
    assert runs["none"].answer is None
    assert runs["tool"].answer.model_dump() == runs["provider"].answer.model_dump() == FIELDS


def test_unforced_drops_the_force_and_nothing_else(runner):
    forced, free = (
        runner(QUESTION, scripted("408"), strategy="tool", force=force).requests[0] for force in (True, False)
    )
    assert forced.pop("toolConfig")["functionCallingConfig"]["mode"] == "ANY"
    assert forced == free


@pytest.mark.parametrize(
    ("model", "chosen"),
    [("gemini-3.5-flash-lite", "provider"), ("gemini-2.5-flash", "tool"), ("qwen3.5:4b", "tool")],
)
def test_auto_goes_by_the_models_name(runner, model, chosen):
    llm = scripted(FIELDS)
    llm.model = model
    run = runner(QUESTION, llm, strategy="auto")
    assert run.strategy == chosen
    assert (ANSWER_TOOL[runner] in declared(run.requests[0])) == (chosen == "tool")
    assert "temperature" not in run.requests[0]["generationConfig"]


def test_the_thought_signature_and_call_id_go_back(runner, server):
    made = {"name": "multiply", "args": {"a": 12, "b": 34}, "id": "call-1"}
    first = gemini_turn({"functionCall": made, "thoughtSignature": "c2lnbmVkLXR1cm4="})
    last = gemini_turn({"text": json.dumps(FIELDS), "thoughtSignature": "bGFzdA=="})
    run = runner(QUESTION, server.gemini((200, first), (200, last)), strategy="provider")
    _, echoed, result = server.requests[1].body["contents"]
    assert echoed["parts"][0]["thoughtSignature"] == "c2lnbmVkLXR1cm4="
    assert list(result["parts"][0]["functionResponse"]["response"].values()) == [408]
    if runner is run_agent:
        assert echoed == first["candidates"][0]["content"]
        assert result["parts"][0]["functionResponse"]["id"] == "call-1"
    assert (run.answer.value, run.usage.tokens) == (408, 100)


def test_parallel_calls_are_all_answered_in_one_turn(runner):
    both = ScriptedReply(calls=[("add", {"a": 1, "b": 2}), ("multiply", {"a": 3, "b": 4})])
    run = runner(QUESTION, scripted(both, "done"))
    assert [call.result for call in run.turns[0].calls] == [3, 12]
    assert len(run.requests[1]["contents"][-1]["parts"]) == 2


@pytest.mark.parametrize(
    "mistake",
    [
        calls("power", a=2, b=8),
        calls("add", a="many", b=1),
        calls("add", a=1),
        calls("divide", a=1, b=0),
        calls("validate", expression="1 / 0", value=1),
        calls("validate", expression="print(1)", value=1),
    ],
)
def test_a_mistake_goes_back_to_the_model(runner, mistake):
    run = runner(QUESTION, scripted(mistake, "408"))
    error = run.turns[0].calls[0].error
    assert error in run.requests[1]["contents"][-1]["parts"][0]["functionResponse"]["response"].values()
    assert error
    assert (run.ended, run.text) == ("no_call", "408")


def test_an_answer_that_does_not_fit_is_asked_for_again(runner):
    name = ANSWER_TOOL[runner]
    run = runner(QUESTION, scripted(calls(name, value=408), calls(name, **FIELDS)), strategy="tool")
    assert "validation_result" in run.turns[0].calls[0].error
    assert (len(run.turns), run.answer.model_dump()) == (2, FIELDS)


def test_a_check_in_the_answers_own_turn_was_never_seen(runner):
    late = ScriptedReply(calls=[*CHECK.calls, (ANSWER_TOOL[runner], FIELDS)])
    run = runner(QUESTION, scripted(late), strategy="tool")
    assert (run.ended, run.seen("validate")) == ("answer_tool", [])
    assert "never shown" in str(run)


@pytest.mark.parametrize("stuck", ["work", "bad answer"])
def test_the_turn_limit_counts_requests(runner, stuck):
    llm = scripted(*[CHECK if stuck == "work" else calls(ANSWER_TOOL[runner])] * 9)
    run = runner(QUESTION, llm, strategy="tool", max_turns=3)
    assert (run.ended, len(run.turns), llm.usage.requests, run.answer) == ("turn_limit", 3, 3, None)


def test_an_answer_on_the_last_turn_is_an_answer(runner):
    assert runner(QUESTION, scripted(CHECK, "408"), max_turns=2).ended == "no_call"


@pytest.mark.parametrize("strategy", ["none", "provider"])
@pytest.mark.parametrize(
    ("body", "ended"),
    [
        ({"candidates": [{"content": {"role": "model"}, "finishReason": "MAX_TOKENS"}]}, "cut_off"),
        (gemini_turn({"text": '{"value": 4'}, finish="MAX_TOKENS"), "cut_off"),
        ({"candidates": [{"content": {}, "finishReason": "SAFETY"}]}, "blocked"),
        ({"promptFeedback": {"blockReason": "SAFETY"}}, "blocked"),
        ({"candidates": [{"finishReason": "MALFORMED_FUNCTION_CALL"}]}, "malformed"),
        (gemini_turn({"text": ""}), "empty"),
    ],
)
def test_an_unusable_reply_is_an_outcome(runner, strategy, body, ended):
    run = runner(QUESTION, scripted(ScriptedReply(body=body)), strategy=strategy)
    assert (run.ended, run.answered, len(run.turns)) == (ended, False, 1)


def test_json_outside_the_schema_is_an_outcome(runner):
    run = runner(QUESTION, scripted(CHECK, {"value": 408}), strategy="provider")
    assert (run.ended, run.answer, run.text) == ("invalid", None, '{"value": 408}')


def test_a_quota_error_keeps_the_turns_and_is_not_retried(runner, server):
    with pytest.raises(QuotaError) as caught:
        runner(QUESTION, server.gemini(obeys_the_field, quota_error("Day")), strategy="tool")
    assert [call.name for call in caught.value.run.turns[0].calls] == ["validate"]
    assert len(server.requests) == 2
    assert "During task" not in "".join(caught.value._render_traceback_())


def test_the_practice_engine_says_that_it_cannot(runner):
    with pytest.raises(SetupError, match="cannot choose tools"):
        runner(QUESTION, connect("practice"))


def test_stop_ends_the_run_before_the_next_request(runner):
    stop = threading.Event()
    llm = scripted(lambda body: stop.set() or CHECK, "408")
    with scope(stop=stop), pytest.raises(Stopped):
        runner(QUESTION, llm)
    assert llm.usage.requests == 1


def test_threads_keep_their_own_sample_meter_and_requests(runner, server, tmp_path):
    llm = server.gemini(obeys_the_field, record=tmp_path / "kept")

    def job(number):
        with scope(sample=f"{number} + 1"), measure() as cost:
            run = runner(f"{number} + 1", llm, strategy="tool")
        return cost.requests, [body["contents"][0]["parts"][0]["text"] for body in run.requests]

    with ThreadPoolExecutor(3) as pool:
        assert list(pool.map(job, range(3))) == [(2, [f"{n} + 1"] * 2) for n in range(3)]
    kept = [json.loads(path.read_text(encoding="utf-8")) for path in (tmp_path / "kept").glob("*.json")]
    assert [e["sample"] == e["request"]["contents"][0]["parts"][0]["text"] for e in kept] == [True] * 6
    llm = connect(recordings=tmp_path / "kept")
    assert job(1) == (2, ["1 + 1"] * 2)


def test_your_own_tools_and_schema(runner):
    class Stock(BaseModel):
        count: int

    def look_up(item: str) -> dict:
        """How many are left."""
        return {"left": len(item)}

    llm = scripted(calls("look_up", item="운동화"), {"count": 3})
    run = runner("몇 개?", llm, strategy="provider", schema=Stock, tools=[look_up], system=None)
    assert (run.turns[0].calls[0].result, run.answer) == ({"left": 3}, Stock(count=3))
    assert list(declared(run.requests[0])) == ["look_up"]


def unsendable_error(lock: threading.Thread) -> str:
    """Its parameter has no JSON form."""


@pytest.mark.parametrize(
    ("options", "error"),
    [
        ({"question": " "}, InputError),
        ({"question": 12}, InputError),
        ({"strategy": "Tool"}, InputError),
        ({"max_turns": 0}, InputError),
        ({"max_turns": "3"}, InputError),
        ({"system": 3}, InputError),
        ({"tools": [lambda: 1]}, InputError),
        ({"tools": unsendable_error}, InputError),
        ({"tools": [unsendable_error, unsendable_error]}, InputError),
        ({"tools": [unsendable_error]}, SchemaError),
        ({"schema": dict}, SchemaError),
    ],
)
def test_bad_arguments_spend_nothing(runner, options, error):
    llm = scripted("408")
    with pytest.raises(error):
        runner(**{"question": QUESTION, "llm": llm} | options)
    assert llm.usage.requests == 0


def test_plain_create_agent_has_the_defaults_that_lesson_10_states():
    from langchain.agents import create_agent

    assert create_agent(langchain_model(scripted())).config["recursion_limit"] == 9999


def test_a_vertex_setting_does_not_take_langchain_off_the_engine(monkeypatch):
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    assert langchain_model(scripted("hello")).invoke("hi").text == "hello"


def test_requests_table_wants_runs():
    with pytest.raises(CourseError, match="run_agent"):
        requests_table([{"contents": []}])


TRACED = """
import langsmith
from langchain_core.tracers.langchain import wait_for_all_tracers
from langchain_core.runnables import RunnableLambda
from helpers import run_langchain_agent, scripted

run_langchain_agent("private question", scripted("408"))
langsmith.configure(enabled=True)
RunnableLambda(str).invoke("control question")
wait_for_all_tracers()
"""


@pytest.mark.slow
def test_nothing_goes_to_langsmith_even_with_tracing_switched_on(monkeypatch):
    from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

    received = []

    class Sink(BaseHTTPRequestHandler):
        def do_POST(self):
            received.append(self.rfile.read(int(self.headers.get("content-length", 0))))
            self.send_response(200)
            self.end_headers()
            self.wfile.write(b"{}")

        do_GET = do_PATCH = do_POST

    with ThreadingHTTPServer(("127.0.0.1", 0), Sink) as sink:
        threading.Thread(target=sink.serve_forever, daemon=True).start()
        monkeypatch.setenv("LANGSMITH_TRACING", "true")
        monkeypatch.setenv("LANGSMITH_API_KEY", "test-key")
        monkeypatch.setenv("LANGSMITH_DISABLE_RUN_COMPRESSION", "true")
        monkeypatch.setenv("LANGSMITH_ENDPOINT", f"http://127.0.0.1:{sink.server_port}")
        subprocess.run([sys.executable, "-c", TRACED], check=True, timeout=120)
        sink.shutdown()
    assert b"control question" in b"".join(received)
    assert b"private question" not in b"".join(received)
