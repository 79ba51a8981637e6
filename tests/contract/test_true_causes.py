"""A server's reply gets its true cause, against stand-ins that follow each server's published rules."""

import json
import sys

import pytest

from helpers import CourseError, Plan, answer_inquiry, compare, connect, make_plan, measure_fence, run_agent
from helpers.commands.doctor import check_engine
from helpers.engines.practice import PracticeEngine
from helpers.engines.shared.engine import Call, reply_text
from tests.support.chat import PLAN, QUESTION, chat_error, chat_reply, local
from tests.support.lessons import run_lesson
from tests.support.server import gemini_error, gemini_reply


@pytest.mark.parametrize(
    ("status", "said", "advice"),
    [
        (402, "Payment required", "billing"),
        (429, "Quota exceeded. " + "x" * 400 + " limit: 0, model: big", "limit: 0, model: big"),
        (429, "Your prepayment credits are depleted.", "billing"),
        (429, "insufficient_quota", "billing"),
        (403, "Your API key was reported as leaked.", "new"),
        (500, "model requires more system memory than is available", "smaller"),
        (500, "System role not supported", "system"),
        (400, "Logprobs is not enabled for this model", "token probabilities"),
    ],
)
@pytest.mark.parametrize("engine", ["gemini", "local"])
def test_a_lasting_fault_costs_one_request(server, engine, status, said, advice):
    llm = (
        server.gemini(gemini_error(status, "X", said))
        if engine == "gemini"
        else local(server, chat_error(status, said))
    )
    with pytest.raises(CourseError, match=advice):
        answer_inquiry(QUESTION, llm)
    assert len(server.requests) == 1


def test_a_plan_in_the_reasoning_field_is_the_plan(server):
    assert make_plan(QUESTION, local(server, chat_reply("", reasoning_content=json.dumps(PLAN)))) == Plan(
        **PLAN
    )


def test_a_providers_error_inside_a_200_is_a_missing_trial(server):
    result = compare(
        {"A": Plan, "B": Plan}, ["q"], local(server, chat_reply(), chat_reply("", "error")), concurrency=1
    )
    assert sorted(row["status"] for row in result.rows) == ["missing", "ok"]


@pytest.mark.parametrize("finish", ["MALFORMED_RESPONSE", "MISSING_THOUGHT_SIGNATURE", "TOO_MANY_TOOL_CALLS"])
@pytest.mark.filterwarnings("ignore:.*not a valid FinishReason")
def test_other_endings_are_not_called_blocked(server, finish):
    with pytest.raises(CourseError) as raised:
        make_plan(QUESTION, server.gemini(gemini_reply("", finish)))
    assert finish in str(raised.value) and raised.value.cause != "blocked"


def test_the_fence_says_when_thinking_used_the_cap(server):
    llm = local(server, chat_reply("", "length", reasoning="Let me think"))
    assert "think" in " ".join(measure_fence([QUESTION], llm).notes)


def test_the_doctor_notices_a_schema_that_is_not_enforced(server, monkeypatch):
    monkeypatch.setenv("HARU_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("HARU_MODEL", "tiny")
    server.replies = [chat_reply("Yes")]
    with pytest.raises(CourseError, match="0.31.2"):
        check_engine()


@pytest.mark.parametrize("name", ["SSL_CERT_FILE", "SSLKEYLOGFILE"])
def test_a_stale_certificate_setting_stops_only_an_engine_that_needs_it(server, name, monkeypatch, tmp_path):
    if name == "SSLKEYLOGFILE" and sys.platform == "win32":
        pytest.skip("there the handshake goes ahead without that file")
    monkeypatch.setenv(name, str(tmp_path / "gone" / "file"))
    assert make_plan(QUESTION, connect("practice")).tasks and make_plan(QUESTION, local(server)).tasks
    llm = connect("local", base_url=server.url.replace("http", "https") + "/v1", model="m")
    llm.answering.here = False  # a server on this computer is reached without these settings
    with pytest.raises(CourseError, match=name):
        make_plan(QUESTION, llm)


def closed(schema):
    inner = [
        *schema.get("properties", {}).values(),
        *schema.get("anyOf", []),
        *filter(None, [schema.get("items")]),
    ]
    whole = (
        schema.get("additionalProperties") is False and schema.get("required") == [*schema["properties"]]
        if "properties" in schema
        else True
    )
    return whole and all(map(closed, inner))


def by_openais_rules(request):
    body = request.body
    shape = body.get("response_format", {}).get("json_schema", {})
    if "max_tokens" in body:
        return chat_error(400, "Unsupported parameter: 'max_tokens'. Use 'max_completion_tokens' instead.")
    if shape and (shape["schema"].get("type") != "object" or not closed(shape["schema"])):
        return chat_error(400, "Invalid schema for response_format")
    if not shape.get("strict"):
        return chat_reply("Sure!")
    asked = {
        "contents": [{"parts": [{"text": QUESTION}]}],
        "generationConfig": {"responseJsonSchema": shape["schema"]},
    }
    return chat_reply(reply_text(PracticeEngine().send(Call("m", asked)).body))


def test_a_forced_call_works_under_openais_rules(server):
    run = run_agent("1 + 1", local(server, by_openais_rules), strategy="tool", max_turns=2)
    assert [call.name for turn in run.turns for call in turn.calls] == ["add", "add"]


@pytest.mark.parametrize("number", ["06", "09"])
@pytest.mark.slow
def test_the_lesson_runs_under_openais_rules(server, number, monkeypatch):
    server.replies = [by_openais_rules]
    monkeypatch.setenv("HARU_BASE_URL", f"{server.url}/v1")
    monkeypatch.setenv("HARU_MODEL", "tiny")
    llm = run_lesson(number)["llm"]
    assert llm.exchanges and all(exchange.error is None for exchange in llm.exchanges)


def test_a_server_elsewhere_is_named():
    assert (
        "models.example.com" in connect("local", base_url="https://models.example.com/v1", model="m").source
    )
