"""What the manual and lessons 06, 11 and 12 report is what the recordings hold."""

import pytest

from helpers import (
    TUNED_PLANNER,
    CourseError,
    Plan,
    compare,
    evaluate,
    load_inquiries,
    ready_experiments,
    recorded,
    request_diff,
)
from helpers.base.paths import COURSE
from helpers.lab.descriptions.ready import arms
from tests.support.lessons import run_lesson
from tools.study import table, table_of_three

MANUAL = (COURSE / "docs" / "results.md").read_text(encoding="utf-8")


def test_each_arm_differs_in_one_thing():
    counts = {
        name: len(request_diff(arms()[against][0], variant).changes)
        for name, (variant, against) in arms().items()
        if against
    }
    # Three descriptions are removed or reworded together, and moving a text changes two places.
    assert counts == dict.fromkeys(counts, 1) | {"no descriptions": 3, "paraphrase": 3, "in system": 2}


@pytest.mark.slow
def test_the_manual_publishes_every_arm():
    assert table(recorded("study")) in MANUAL and table_of_three(recorded("study_8b")) in MANUAL


@pytest.mark.slow
@pytest.mark.parametrize("name", ready_experiments())
def test_every_ready_experiment_has_a_real_models_verdict_with_no_key(name):
    result = ready_experiments()[name].run()
    assert result.complete and result.real and result.p_value is not None and "granite" in str(result)


@pytest.mark.slow
def test_lesson_11_says_what_its_recording_holds():
    names = run_lesson("11", until="tune")
    chapter, again, confirmed = names["chapter"], names["again"], names["confirmed"]
    assert chapter.accuracy < min(chapter.baselines.values()) and again.accuracy < again.baselines["constant"]
    assert chapter.confusions()[0] == {"expected": None, "got": "재고확인", "count": 18}
    figures = [(one.passed, one.extra["재고확인"], one.missed["티켓생성"]) for one in (chapter, again)]
    assert figures == [(6, 20, 1), (13, 10, 8)]
    assert not {row.text for row in names["test"]} & {row.text for row in names["better"].examples.rows}
    assert all(str(confirmed.rate(name)) in MANUAL for name in confirmed.arms)


@pytest.mark.slow
def test_the_manual_reports_the_planner_of_topics_on_the_smaller_model():
    llm, variants = recorded("tuning"), {"chapter": Plan, "tuned": TUNED_PLANNER}
    plans = compare(variants, load_inquiries().half("test"), llm, measure="correct")
    assert plans.mean() >= 0.6 and f"the 2B gets {plans.rate()} with it" in MANUAL


@pytest.mark.slow
def test_lesson_12s_table():
    table = run_lesson("12")["table"]
    assert [(row["conditional"], row["plain"]) for row in table] == [
        ("3/8", "3/4"),
        ("5/8", "3/4"),
        ("2/8", "2/4"),
    ]


def test_a_variant_that_was_recorded_under_another_name_is_told_which():
    rows = load_inquiries().half("test")[:2]
    with pytest.raises(CourseError, match="recorded as chapter#1, and not as mine#1"):
        compare({"mine": Plan, "tuned": TUNED_PLANNER}, rows, recorded("study_8b"))
    with pytest.raises(CourseError, match="recorded as chapter#1"):
        evaluate(Plan, rows, recorded("study_8b"))
    with pytest.raises(CourseError, match="Undo your edit"):
        evaluate(Plan, rows, recorded("study_8b"), system="Plan.")
