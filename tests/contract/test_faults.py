"""The gemini engine, on every way of calling the SDK, against a stand-in server."""

import asyncio
import threading
import traceback

import pytest

from helpers import CourseError, Plan, connect, make_plan
from helpers.base.errors import EngineError, QuotaError, SetupError
from tests.support.chat import PLAN, QUESTION, closed_url, generate
from tests.support.server import KEY, gemini_error, gemini_reply, quota_error

CONFIG = {"response_mime_type": "application/json", "response_schema": Plan}


def plain(llm):
    return llm.client.models.generate_content(model=llm.model, contents=QUESTION, config=CONFIG)


def streamed(llm):
    return list(llm.client.models.generate_content_stream(model=llm.model, contents=QUESTION, config=CONFIG))[
        -1
    ]


def awaited(llm):
    return asyncio.run(
        llm.client.aio.models.generate_content(model=llm.model, contents=QUESTION, config=CONFIG)
    )


def awaited_stream(llm):
    async def read():
        stream = llm.client.aio.models.generate_content_stream(
            model=llm.model, contents=QUESTION, config=CONFIG
        )
        return [chunk async for chunk in await stream][-1]

    return asyncio.run(read())


every_way = pytest.mark.parametrize("call", [plain, streamed, awaited, awaited_stream])
LOGIN = "<!doctype html><title>Guest Wi-Fi</title>"
BAD_KEY = gemini_error(400, "INVALID_ARGUMENT", "Not valid.", {"reason": "API_KEY_INVALID"})
FAULTS = {
    "bad key": (BAD_KEY, SetupError, "key was refused.*GEMINI_API_KEY"),
    "bad key in a list": ((400, [BAD_KEY[1]]), SetupError, "key was refused"),
    "401": (gemini_error(401, "UNAUTHENTICATED", "No credentials."), SetupError, "key was refused"),
    "403": (gemini_error(403, "PERMISSION_DENIED", "Disabled."), SetupError, "may not use"),
    "region": (gemini_error(400, "FAILED_PRECONDITION", "Location."), SetupError, "region"),
    "unknown model": (gemini_error(404, "NOT_FOUND", "Not found."), SetupError, "retired.*HARU_MODEL"),
    "daily quota": (quota_error("Day", "1s"), QuotaError, "daily.*HARU_BASE_URL.*HARU_RECORDINGS.*practice"),
    "other 400": (gemini_error(400, "INVALID_ARGUMENT", "No signature."), EngineError, "No signature"),
    "login page": ((200, LOGIN), EngineError, "Wi-Fi login"),
    "login redirect": ((302, "", {"location": "/login"}), EngineError, "Wi-Fi login"),
    "login required": ((511, LOGIN), EngineError, "Wi-Fi login"),
    "firewall page": ((403, LOGIN), EngineError, "proxy"),
    "a gateway's JSON": ((200, {"captive": True}), EngineError, "not a model's reply.*captive"),
    "an error under 200": ((200, {"error": {"message": "Sign in"}}), EngineError, "Sign in"),
}


@pytest.mark.parametrize(("reply", "kind", "words"), FAULTS.values(), ids=FAULTS)
def test_a_fault_is_explained_after_one_request(server, reply, kind, words):
    llm = server.gemini(reply)
    for call in (plain, streamed, awaited, awaited_stream, lambda llm: make_plan(QUESTION)):
        server.requests.clear()
        with pytest.raises(kind, match=words):
            call(llm)
        assert len(server.requests) == 1


@every_way
def test_a_reply_arrives_parsed_and_counted(server, call):
    llm = server.gemini(gemini_reply(PLAN))
    assert call(llm).parsed == Plan(**PLAN)
    (request,) = server.requests
    assert request.path == "/v1beta/models/gemini-3.5-flash-lite:generateContent"
    assert request.headers["x-goog-api-key"] == KEY
    assert request.body == llm.last.request
    assert (llm.usage.requests, llm.usage.input_tokens, llm.usage.output_tokens) == (1, 11, 7)
    assert "mock-001" in llm.last.source


@every_way
def test_the_practice_engine_answers_too(call):
    assert call(connect()).parsed.tasks


@every_way
def test_a_hang_ends_at_the_timeout_and_is_not_retried(server, call):
    over = threading.Event()
    llm = server.gemini(lambda request: over.wait(30) and None, timeout=0.1)
    with pytest.raises(EngineError, match=r"0\.1 seconds.*HARU_TIMEOUT"):
        call(llm)
    over.set()
    assert llm.usage.requests == 1


def test_no_network():
    connect("gemini", api_key=KEY, base_url=closed_url())
    with pytest.raises(EngineError, match="Cannot connect.*practice"):
        make_plan(QUESTION)


def test_a_proxy_is_not_used_for_this_computer(server, monkeypatch):
    for name, value in {"http_proxy": closed_url(), "no_proxy": ""}.items():
        monkeypatch.setenv(name, value)
        monkeypatch.setenv(name.upper(), value)
    server.gemini(gemini_reply(PLAN))
    assert make_plan(QUESTION) == Plan(**PLAN)


def test_a_thought_signature_goes_back_unchanged(server):
    part = {"functionCall": {"name": "stock", "args": {}, "id": "a1"}, "thoughtSignature": "c2lnbmVk"}
    llm = server.gemini((200, {"candidates": [{"content": {"role": "model", "parts": [part]}}]}))
    generate(llm, [QUESTION, generate(llm).candidates[0].content])
    assert server.requests[1].body["contents"][1]["parts"] == [part]


def test_half_an_emoji_does_not_stop_a_request(server):
    generate(server.gemini(gemini_reply("ok")), "배송 \ud83d")
    assert server.requests[0].body["contents"][0]["parts"] == [{"text": "배송 ?"}]


def test_the_rest_of_the_api_works_on_gemini_alone(server):
    llm = server.gemini((200, {"models": [{"name": "models/mock"}]}))
    assert [model.name for model in llm.client.models.list()] == ["models/mock"]
    with pytest.raises(SetupError, match="practice engine does not support"):
        connect("practice").client.models.list()


@pytest.mark.parametrize("status", [200, 400, 403, 418])
def test_a_key_that_the_server_repeats_reaches_no_error(server, status):
    llm = server.gemini((status, {"error": {"message": f"Consumer api_key:{KEY} is suspended."}}))
    with pytest.raises(CourseError, match="suspended") as caught:
        make_plan(QUESTION)
    shown = [
        traceback.format_exception(caught.value),
        llm,
        llm.card(),
        vars(llm),
        vars(llm.client._api_client),
    ]
    assert KEY not in repr(shown)


def test_a_password_in_the_address_is_not_shown():
    llm = connect("gemini", api_key=KEY, base_url=closed_url().replace("//", "//me:hunter2@"))
    with pytest.raises(EngineError) as caught:
        make_plan(QUESTION)
    assert "hunter2" not in str(caught.value) + llm.source
