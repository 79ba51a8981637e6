"""`evaluate` and `tune`, against a stand-in with a planted effect. Nothing here is evidence about a model."""

import json
from typing import Literal

import pytest
from pydantic import create_model

from helpers import CourseError, Plan, Variant, compare, connect, evaluate, make_plan, scripted, tune
from tests.support.server import gemini_reply

LABELLED = [
    (f"재고 문의 {n}번" if n % 2 else f"주문 문의 {n}번", ["재고확인" if n % 2 else "주문조회"])
    for n in range(60)
]
HTML = "<script>alert(1)</script>"


def planner(proposal):
    """It plans 주문조회 for everything, until a description holds the word "magic"."""

    def reply(request):
        schema = json.dumps(request.body["generationConfig"])
        if "task_type" not in schema:
            return gemini_reply({"description": proposal})
        kind = (
            "재고확인" if "magic" in schema and "재고 문의" in str(request.body["contents"]) else "주문조회"
        )
        return gemini_reply(
            {"tasks": [{"task_type": kind, "instruction": "x", "depends_on_previous": False}]}
        )

    return reply


def test_accuracy_failures_and_trials_shared_with_compare(server):
    llm = server.gemini(planner(""))
    assert evaluate(Plan, LABELLED[:10], llm, dry_run=True).requests == 10
    report = evaluate(Plan, LABELLED[:10], llm)
    assert report.accuracy == 0.5 and report.interval == pytest.approx((0.2366, 0.7634), abs=1e-3)
    assert (report.missed, report.extra) == ({"재고확인": 5}, {"주문조회": 5}) and "5" in report.chart().alt
    assert [(row["needed"], row["got"]) for row in report.failures()] == [(["재고확인"], ["주문조회"])] * 5
    assert compare({"old": Plan, "new": Variant(Plan, system="x")}, LABELLED[:10], llm).requests == 10
    assert evaluate(Plan, LABELLED[:10], llm, measure=lambda plan, inquiry: "3" in inquiry.text).passed == 1


def test_unlabelled_inquiries_are_shown_how():
    with pytest.raises(CourseError, match="required"):
        evaluate(Plan, ["운동화 언제 와요"])


def test_a_variant_brings_its_own_model(server):
    cold = server.gemini(planner(""), model="gemini-2.5-flash", temperature=0)
    warm = server.gemini(model="gemini-2.5-flash", temperature=1)
    connect("practice")
    result = compare({"cold": Variant(Plan, llm=cold), "warm": Variant(Plan, llm=warm)}, LABELLED[:6])
    assert (cold.usage.requests, warm.usage.requests) == (6, 6) and not result.contrasts[0].control
    make_plan("q", schema=Variant(Plan, llm=warm))
    assert warm.usage.requests == 7


def test_two_temperatures_of_a_model_that_ignores_them_are_a_control(server):
    cold, warm = server.gemini(planner(""), temperature=0), server.gemini(temperature=1)
    result = compare({"cold": Variant(Plan, llm=cold), "warm": Variant(Plan, llm=warm)}, LABELLED[:6])
    assert result.contrasts[0].control


def test_the_report_is_one_file_in_which_text_stays_text(server, tmp_path):
    variants = {"A": Plan, HTML: Variant(Plan, system=HTML)}
    result = compare(
        variants, [*LABELLED[:7], (HTML, ["재고확인"])], server.gemini(planner("")), measure="correct"
    )
    page = result.export(tmp_path / "report.html", texts=True).read_text(encoding="utf-8")
    assert "<script" not in page and "&lt;script" in page
    assert page.count('src="') == page.count('src="data:image/png') == 2


def test_a_gain_is_confirmed_on_inquiries_that_the_search_never_saw(server):
    llm = server.gemini(planner("magic"))
    found = tune(Plan, LABELLED, llm, max_requests=200)
    assert found.held and "magic" in found.best.as_python() and len(server.requests) <= 200
    searched = json.dumps([r.body for r in server.requests[: -2 * len(found.held_out)]], ensure_ascii=False)
    assert 14 <= len(found.held_out) <= 26  # a third, give or take chance
    assert not any(inquiry.text in searched for inquiry in found.held_out)
    assert tune(Plan, LABELLED, llm, max_requests=200).requests == 0


def test_no_gain_is_said_plainly_and_a_stronger_model_may_reflect(server):
    llm, strong = server.gemini(planner("no use")), server.gemini(model="strong")
    found = tune(Plan, LABELLED, llm, reflector=strong, max_requests=120)
    assert not found.held and "no " in found.verdict.lower()
    assert strong.usage.requests and len(server.requests) <= 120


@pytest.mark.parametrize(("size", "limit", "words"), [(20, 400, "36"), (60, 30, "max_requests")])
def test_too_little_is_refused_before_any_request(server, size, limit, words):
    with pytest.raises(CourseError, match=words):
        tune(Plan, LABELLED[:size], server.gemini(), max_requests=limit)
    assert not server.requests


def test_your_own_type_may_share_a_name_with_the_shops():
    task = create_model("Task", task_type=(Literal["ticket", "stock", "guide"], ...))
    script = scripted({"tasks": [{"task_type": "ticket"}, {"task_type": "stock"}]})
    own = Variant(create_model("Plan", tasks=(list[task], ...)), system=None, prompt="{question}")
    report = evaluate(own, [("q", ["ticket", "stock"])], script)
    assert report.passed == 1 and not report.notes
