"""measure_fence, against a stand-in server. Its replies are written here, and say nothing about any model."""

import json

import pytest

from helpers import CourseError, connect, load_inquiries, measure_fence, scripted
from helpers.lab.fence.replies import TESTS, read_reply
from helpers.lab.files.inquiries import Inquiry
from tests.support.server import gemini_reply, quota_error

STOCK = Inquiry("재고 있나요", frozenset({"재고확인"}), frozenset({"주문조회"}))
THANKS = Inquiry("감사합니다", frozenset(), frozenset({"티켓생성"}))


def plan(*kinds):
    tasks = [{"task_type": kind, "instruction": "x", "depends_on_previous": False} for kind in kinds]
    return json.dumps({"tasks": tasks}, ensure_ascii=False)


@pytest.mark.parametrize(
    ("text", "finish", "form", "passed"),
    [
        (plan("재고확인"), "STOP", "plan", "valid inside in_range correct"),
        (plan("재고확인") + " \t ", "MAX_TOKENS", "plan", "valid inside in_range correct"),
        (f"Here:\n```json\n{plan('재고확인')}\n```", "STOP", "code_block", "valid inside in_range correct"),
        (plan(*["재고확인"] * 4), "STOP", "plan", "valid inside in_range correct"),
        (plan(*["재고확인"] * 5), "STOP", "plan", "valid inside correct"),
        (plan("재고확인", "환불실행"), "STOP", "plan", "valid in_range"),
        (plan("주문조회"), "STOP", "plan", "valid inside in_range"),
        (plan(), "STOP", "plan", "valid inside"),
        (plan("재고확인")[:-3], "MAX_TOKENS", "cut_off", ""),
        ('{"tasks": ["재고확인"]}', "STOP", "other_shape", ""),
        ("```json\n[]\n```", "STOP", "other_shape", ""),
        ("재고를 확인합니다", "STOP", "not_json", ""),
        ("", "SAFETY", "not_json", ""),
    ],
)
def test_scoring(text, finish, form, passed):
    reply = read_reply(STOCK, "prompt", text, finish)
    assert reply.form == form
    assert [test for test in TESTS if reply.passes(test)] == passed.split()


def test_the_arms_differ_only_in_what_is_enforced(server):
    measure_fence([STOCK], server.gemini(gemini_reply(plan())), max_tokens=123)
    bodies = sorted((request.body for request in server.requests), key=lambda body: len(json.dumps(body)))
    prompt, as_json, as_str, as_enum = (body.pop("generationConfig") for body in bodies)
    assert all(body == bodies[0] for body in bodies)
    told = bodies[0]["systemInstruction"]["parts"][0]["text"]
    assert all(word in told for word in ("주문조회", "정책확인", "재고확인", "티켓생성", "1 to 4", '"tasks"'))
    assert prompt == {"maxOutputTokens": 123}
    assert as_json == prompt | {"responseMimeType": "application/json"}
    kinds = [
        config["responseSchema"]["properties"]["tasks"]["items"]["properties"].pop("task_type")
        for config in (as_str, as_enum)
    ]
    assert ["enum" in kind for kind in kinds] == [False, True]
    assert as_str == as_enum == as_json | {"responseSchema": as_enum["responseSchema"]}


@pytest.mark.parametrize("make", [connect, lambda: scripted(plan("재고확인"))])
def test_only_a_model_is_measured(make):
    llm = make()
    result = measure_fence(load_inquiries()[:3], llm)
    assert llm.usage.requests == 0 and result.rate("enum", "valid") is None and result.to_frame().empty
    for shown in (result, result.chart(), result.read("enum")):
        assert "Cannot measure" in str(shown) and "%" not in str(shown)


def test_inquiries_that_need_no_task_are_counted_apart(server):
    result = measure_fence([STOCK, THANKS, STOCK], server.gemini(gemini_reply(plan())))
    assert len(server.requests) == 8
    assert str(result.rate("enum", "correct")) == "0/1 (0–79%)"
    assert "counted apart: 1" in str(result)
    assert list(result.to_frame().query("not needs_task").correct) == [True] * 4


def test_without_labels_nothing_is_called_correct(server):
    result = measure_fence(["<b>내 문의</b>"], server.gemini(gemini_reply(plan("<script>"))))
    assert result.rate("str", "correct") is None and result.rate("str", "valid").passed == 1
    assert "Correct" not in result.chart().alt
    assert "<script>" not in result.read("str").html() and "<b>" not in result.read("str").html()


def test_a_quota_leaves_whole_inquiries_and_the_same_call_resumes(server):
    inquiries, reply = load_inquiries()[:2], gemini_reply(plan("티켓생성"))
    llm = server.gemini(*[reply] * 6, quota_error("Day", "0s"))
    partial = measure_fence(inquiries, llm, concurrency=1)
    assert len(partial.replies) == 4 and "2 of 8" in str(partial)
    server.requests.clear()
    assert len(measure_fence(inquiries, server.gemini(reply)).replies) == 8
    assert len(server.requests) == 2


def test_a_budget_of_zero_sends_nothing(server):
    result = measure_fence([STOCK], server.gemini(), max_requests=0)
    assert not server.requests and "max_requests=0" in str(result)


def test_another_cap_is_another_experiment(server):
    llm = server.gemini(gemini_reply(plan()))
    for cap in (100, 100, 200):
        measure_fence([STOCK], llm, max_tokens=cap)
    assert len(server.requests) == 8


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: measure_fence("한 문장"),
        lambda: measure_fence([]),
        lambda: measure_fence([STOCK], max_tokens=0),
        lambda: measure_fence([STOCK]).read("schema"),
        lambda: measure_fence([STOCK]).read("str", "3"),
        lambda: measure_fence([STOCK]).rate("enum", "good"),
    ],
)
def test_bad_input(mistake):
    with pytest.raises(CourseError):
        mistake()
