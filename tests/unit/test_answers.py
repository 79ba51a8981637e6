"""`score_answers`: the scorer can fail, and the manual reports what the recording holds."""

import pytest

from helpers import Shop, recorded, score_answers
from helpers.base.paths import COURSE
from helpers.lab.answers.cases import load_cases


def test_a_third_of_thirty_or_more_cases_is_set_aside():
    assert len(load_cases()) >= 30 and len(load_cases("held_out")) * 3 == len(load_cases())


def test_doing_nothing_and_saying_everything_both_fail():
    everything = "\n".join(row["reply"] for row in score_answers(right_plans=True).rows)
    for words in ("문의해 주셔서 감사합니다.", everything):
        assert score_answers(right_plans=True, reply=lambda *_, words=words: words).passed == 0
    assert Shop().tickets("C001") == []


@pytest.mark.parametrize("right_plans", [True, False])
@pytest.mark.slow
def test_the_manual_reports_the_recording(right_plans):
    result = score_answers(recorded("answers"), right_plans=right_plans)
    manual = (COURSE / "docs" / "answers.md").read_text(encoding="utf-8")
    assert result.complete
    assert [line for line in result.card().blocks[0].text().splitlines() if line not in manual] == []
