"""Servers other than the usual ones: whose fault a failure is, and the advice that it gets."""

import gzip
import json
import sqlite3
import threading
import time
from typing import Literal

import pytest
from pydantic import create_model

from helpers import CourseError, Plan, connect, evaluate, make_plan
from helpers.base.paths import store_error
from helpers.engines.shared import recordings, waiting
from helpers.engines.shared.scope import scope
from tests.support.chat import QUESTION, chat_error, chat_reply, local
from tests.support.server import KEY, gemini_error

CASE = [(QUESTION, ["주문조회"])]


def refusal(llm, **options):
    with pytest.raises(CourseError) as error:
        make_plan(QUESTION, llm, **options)
    return str(error.value)


@pytest.mark.parametrize(
    "body",
    [
        {"choices": None, "error": {"code": 429, "message": "busy"}},
        {"choices": []},
        {"choices": [{}]},
        {"choices": [{"message": None, "finish_reason": "stop"}]},
        chat_reply("", finish="abort")[1],
        chat_reply("")[1] | {"error": {"message": "upstream went away"}},
    ],
)
def test_a_servers_failure_is_neither_scored_nor_saved(server, body):
    llm = local(server, (200, body), chat_reply())
    with pytest.raises(CourseError):
        evaluate(Plan, CASE, llm)
    assert evaluate(Plan, CASE, llm).passed == 1


def test_bad_json_that_a_server_reports_as_an_error_is_the_models_wrong_answer(server):
    error = {
        "code": "json_validate_failed",
        "message": "Failed to generate JSON",
        "failed_generation": '{"tasks": [',
    }
    report = evaluate(Plan, CASE, local(server, (400, {"error": error})))
    assert (report.passed, report.total, report.rows[0]["reply"]) == (0, 1, '{"tasks": [')


@pytest.mark.parametrize(
    ("given", "asked"),
    [
        ("/v1beta/openai/", "/v1beta/openai/chat/completions"),
        ("", "/chat/completions"),
        ("/v1/chat/completions", "/v1/chat/completions"),
        ("/openai/deployments/x?api-version=1", "/openai/deployments/x/chat/completions?api-version=1"),
    ],
)
def test_any_openai_style_address(server, given, asked):
    server.replies = [chat_reply()]
    assert make_plan(QUESTION, connect("local", base_url=server.url + given, model="tiny")).tasks
    assert [request.path for request in server.requests] == [asked]


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (chat_error(400, "This response_format type is unavailable now"), "cannot enforce a JSON Schema"),
        (chat_error(400, "This model does not support response format `json_schema`"), "cannot enforce"),
        (chat_error(400, "Expected at most 500 enum values in total"), "size of the schema"),
        (chat_error(429, "You have exceeded your monthly spending cap"), "Raise the cap"),
        (chat_error(429, "Rate limit exceeded: free-models-per-day"), "Go on tomorrow"),
        (chat_error(403, "Not available in your country"), "in your country"),
        (
            (
                400,
                {
                    "error": {
                        "message": "Provider error",
                        "metadata": {"raw": json.dumps({"error": "retired"})},
                    }
                },
            ),
            "retired",
        ),
    ],
)
def test_each_refusal_gets_advice_that_fits_after_one_request(server, reply, advice):
    assert advice in refusal(local(server, reply, api_key=KEY)) and len(server.requests) == 1


def test_a_vague_refusal_of_a_large_enum_names_its_size(server):
    llm = server.gemini(gemini_error(400, "INVALID_ARGUMENT", "Request contains an invalid argument."))
    schema = create_model("Mail", topic=(Literal[*map(str, range(150))], ...))
    assert "150 enum values" in refusal(llm, schema=schema) and "enum" not in refusal(llm)


@pytest.mark.parametrize(
    ("named", "asked"), [("gemma3:4b", "gemini-3.5-flash-lite"), ("gemini-x", "gemini-x")]
)
def test_gemini_is_not_asked_for_a_local_servers_model(monkeypatch, named, asked):
    settings = {
        "HARU_ENGINE": "gemini",
        "GEMINI_API_KEY": KEY,
        "HARU_BASE_URL": "http://127.0.0.1:9/v1",
        "HARU_MODEL": named,
    }
    for name, value in settings.items():
        monkeypatch.setenv(name, value)
    assert connect().model == asked


@pytest.mark.parametrize(("words", "cut"), [(2050, False), (4200, True)])
def test_a_prompt_that_ollama_cut_to_half_is_told_from_one_of_that_length(server, words, cut):
    def ollama(request):
        if request.path == "/api/ps":
            return 200, {"models": [{"name": "tiny", "context_length": 4096}]}
        tokens = words + 3 * str(request.body).count("and so on")
        usage = {"prompt_tokens": tokens if tokens < 4096 else 2050}
        return 200, chat_reply()[1] | {"system_fingerprint": "fp_ollama", "usage": usage}

    llm, system = local(server, ollama), "word " * words
    assert "context" in refusal(llm, system=system) if cut else make_plan(QUESTION, llm, system=system).tasks


def test_a_temperature_that_is_ignored_or_refused_is_not_reported(server, tmp_path):
    ignoring = server.gemini(temperature=0.5, record=tmp_path / "tape")
    assert evaluate(Plan, CASE, ignoring).rows[0]["temperature"] is None
    assert "ignores the temperature" in str(ignoring) and "0.5" not in str(ignoring)
    assert connect(recordings=tmp_path / "tape").temperature is None
    refusing = local(server, chat_error(400, "Unsupported value: 'temperature'"), chat_reply(), temperature=0)
    assert refusing.temperature == 0
    assert evaluate(Plan, CASE, refusing).rows[0]["temperature"] is None
    assert "temperature" not in server.requests[-1].body


def test_a_second_hang_gets_its_notice_while_the_first_still_hangs(server, monkeypatch):
    monkeypatch.setattr(waiting, "SLOW", 0.05)
    over, stop, first, second = threading.Event(), threading.Event(), [], []
    llm = local(server, lambda _: (over.wait(20), chat_reply())[1])

    def ask(lines, button):
        with scope(on_wait=lines.append, stop=button):
            make_plan(QUESTION, llm)

    threads = [threading.Thread(target=ask, args=given) for given in ((first, stop), (second, None))]
    for thread, lines in zip(threads, (first, second), strict=True):
        thread.start()
        deadline = time.monotonic() + 10
        while not lines and time.monotonic() < deadline:
            time.sleep(0.02)
        stop.set()
    shown = second[:]
    over.set()
    for thread in threads:
        thread.join()
    assert "Waiting for the model" in shown[0]


@pytest.mark.parametrize(
    ("content", "reason"),
    [(b" " * 2**21, "over 1 MB"), (b"[" * 200_000, "Cannot read")],
    ids=["large", "deep"],
)
def test_a_packed_recording_has_limits(tmp_path, monkeypatch, content, reason):
    monkeypatch.setattr(recordings, "MAX_BYTES", 2**20)
    (tmp_path / "replies.jsonl.gz").write_bytes(gzip.compress(content))
    with pytest.raises(CourseError, match=reason):
        connect(recordings=tmp_path)


def test_a_full_disk_is_not_called_damage(tmp_path):
    db = sqlite3.connect(":memory:")
    db.execute("PRAGMA max_page_count = 1")
    with pytest.raises(sqlite3.Error) as full:
        db.execute("CREATE TABLE t (a)")
    advice = str(store_error(tmp_path, full.value))
    assert "free some space" in advice and "damaged" not in advice
