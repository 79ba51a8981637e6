"""Waiting. A loaded machine makes everything later, so these assert only that nothing came too early."""

import _thread
import asyncio
import threading
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from helpers import make_plan, measure
from helpers.base.errors import EngineError, QuotaError, Stopped
from helpers.engines.shared import retries
from helpers.engines.shared.scope import scope
from tests.support.chat import PLAN, QUESTION, chat_error, chat_reply, local
from tests.support.server import gemini_error, gemini_reply, quota_error

GOOD = gemini_reply(PLAN)
BUSY = gemini_error(503, "UNAVAILABLE", "Overloaded.")


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(retries, "BACKOFF", [delay / 100 for delay in retries.BACKOFF])
    monkeypatch.setattr(retries, "UNNAMED_DELAYS", [delay / 1000 for delay in retries.UNNAMED_DELAYS])


def test_the_named_delay_is_waited_with_a_countdown(server, capsys):
    server.gemini(quota_error(delay="1.9s"), GOOD)
    started = time.monotonic()
    assert make_plan(QUESTION).tasks
    assert time.monotonic() - started >= 1.9
    *lines, wiped, last = capsys.readouterr().err.split("\r")
    assert "again in 1 s" in lines[-1]
    assert len(wiped) >= len(lines[-1]) and not wiped.strip() and not last


def test_one_429_holds_back_every_thread(server):
    arrivals, waiting = [], threading.Event()

    def good(request):
        arrivals.append(time.monotonic())
        return GOOD

    def plan(first):
        assert first or waiting.wait(30)
        with scope(on_wait=lambda line: waiting.set()):
            return make_plan(QUESTION, llm)

    llm = server.gemini(quota_error(delay="0.6s"), good)
    started = time.monotonic()
    with ThreadPoolExecutor(6) as pool:
        assert len(list(pool.map(plan, [True] + [False] * 5))) == 6
    assert min(arrivals) - started >= 0.6
    assert len(server.requests) == llm.usage.requests == 7


def test_an_interrupt_ends_the_wait_and_the_next_call_still_respects_it(server):
    server.gemini(quota_error(delay="100s"), GOOD)
    for _ in range(2):
        with scope(on_wait=lambda line: line and _thread.interrupt_main()), pytest.raises(KeyboardInterrupt):
            make_plan(QUESTION)
    assert len(server.requests) == 1


def test_a_stop_button_ends_the_wait(server):
    server.gemini(quota_error(delay="100s"), GOOD)
    stop = threading.Event()
    with scope(stop=stop, on_wait=lambda line: stop.set()), pytest.raises(Stopped):
        make_plan(QUESTION)
    assert len(server.requests) == 1


def test_a_cancelled_task_spends_nothing_later(server):
    llm = server.gemini(quota_error(delay="100s"), GOOD)
    waiting = threading.Event()

    async def cancel():
        with scope(on_wait=lambda line: waiting.set()):
            task = asyncio.create_task(llm.client.aio.models.generate_content(model="m", contents=QUESTION))
        await asyncio.to_thread(waiting.wait, 30)
        task.cancel()

    asyncio.run(cancel())  # returns once the waiting thread has ended
    assert len(server.requests) == 1


@pytest.mark.parametrize(
    ("reply", "kind", "words", "tries"),
    [
        (BUSY, EngineError, "overloaded.*503", 4),
        ((502, "<html>Bad gateway</html>"), EngineError, "502", 4),
        (None, EngineError, "keeps dropping", 4),
        (gemini_error(429, "RESOURCE_EXHAUSTED", "Too many for this API key."), QuotaError, "HARU_RPM", 4),
        (quota_error(delay="nan"), QuotaError, "HARU_RPM", 4),
        (quota_error(delay="0s"), QuotaError, "HARU_RPM", 16),
        (quota_error(delay="7200s"), QuotaError, "HARU_RPM", 1),
        (quota_error("Day", "0.1s"), QuotaError, "daily", 1),
    ],
)
def test_tries_are_bounded(server, reply, kind, words, tries):
    server.gemini(reply)
    with pytest.raises(kind, match=words):
        make_plan(QUESTION)
    assert len(server.requests) == tries


def test_passing_faults_pass_and_every_try_is_counted(server):
    llm = server.gemini(BUSY, None, quota_error(delay="0s"), GOOD)
    make_plan(QUESTION)
    with measure() as cost:
        make_plan(QUESTION)
    assert (llm.usage.requests, llm.usage.tokens) == (5, 36)
    assert (cost.requests, cost.tokens) == (1, 18)
    assert "36" in str(llm.usage)


def test_thinking_counts_as_output(server):
    counts = {"promptTokenCount": 10, "candidatesTokenCount": 5, "thoughtsTokenCount": 100}
    llm = server.gemini((200, GOOD[1] | {"usageMetadata": counts}))
    make_plan(QUESTION)
    assert llm.usage.output_tokens == 105


def test_a_local_servers_retry_after_header(server):
    local(server, (*chat_error(429, "Slow down."), {"retry-after": "0.4"}), chat_reply())
    started = time.monotonic()
    assert make_plan(QUESTION).tasks
    assert time.monotonic() - started >= 0.4


def test_rpm_paces_all_threads(server, monkeypatch):
    monkeypatch.setenv("HARU_RPM", "300")
    arrivals = [time.monotonic()]
    llm = server.gemini(lambda request: arrivals.append(time.monotonic()) or GOOD)
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(lambda _: make_plan(QUESTION, llm), range(4)))
    assert [at - arrivals[0] >= turn * 0.2 for turn, at in enumerate(sorted(arrivals[1:]))] == [True] * 4
