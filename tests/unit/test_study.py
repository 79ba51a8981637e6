"""What the manual and lessons 06, 11 and 12 report is what the recordings hold."""

import pytest

from helpers import TUNED_PLANNER, ready_experiments, recorded, request_diff
from helpers.base.paths import COURSE
from helpers.lab.descriptions.ready import arms
from helpers.lab.variants import tuned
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
def test_lesson_11_builds_the_tuned_planner_and_it_reaches_sixty_percent_untouched():
    names = run_lesson("11")
    assert request_diff(names["mine"], TUNED_PLANNER).same and names["NEEDS"] == tuned.NEEDS
    right = names["confirmed"].values("tuned")
    assert sum(right) / len(right) >= 0.6 and f"{sum(right):.0f}/126" in MANUAL
    assert all(" | ".join(map(str, list(row.values())[1:])) in MANUAL for row in names["rows"])


@pytest.mark.slow
def test_lesson_12s_table():
    table = run_lesson("12")["table"]
    assert [(row["conditional"], row["plain"]) for row in table] == [
        ("3/8", "3/4"),
        ("5/8", "3/4"),
        ("2/8", "2/4"),
    ]
