"""Lesson 06: typical wrong answers, and what its prose says about the recording."""

import pytest

from helpers import CourseError, Plan, compare, ready_experiments, recorded, reword
from tests.support.lessons import attempt, run_lesson
from tools.study import run_again

INSTRUCTION = 'Field(description="확인할 내용을 세 단어로")'
MEAN = "sum(counts) / len(counts) if counts else None"


@pytest.mark.parametrize(
    ("exercise", "old", "new", "reason"),
    [
        ("06a", "확인할 내용을 세 단어로", "이 작업으로 확인할 내용을 한 문장으로", "a_same"),
        ("06a", "task_type: TaskType", 'task_type: TaskType = Field(description="x")', "a_never_sent"),
        ("06a", INSTRUCTION, 'Field("x")', "a_no_description"),
        ("06a", ' = Field(description="먼저 할 일부터 차례로 적은 작업들 (1~4개)")', "", "a_more"),
        ("06a", "PlanTask", "MyTask", "a_renamed"),
        ("06a", "return Plan", "return PlanTask", "a_not_plan"),
        ("06b", MEAN, "sum(counts)", "b_sum"),
        ("06b", MEAN, "counts", "b_not_number"),
        ("06b", MEAN, "max(counts)", "b_wrong"),
        ("06b", ".split()", "", "b_characters"),
        ("06b", ".split()", '.split(" ")', "b_spaces"),
        ("06b", " if counts else None", "", "b_empty_raises"),
        ("06b", "else None", "else 0", "b_empty_number"),
        ("06c", "= 3", "= 1", "c_better"),
        ("06c", "= 3", '= "2"', "c_same"),
        ("06c", "= 3", '= "B"', "c_choose"),
    ],
)
def test_a_wrong_answer_is_told_why(exercise, old, new, reason):
    names = run_lesson("06", until="ex-06a", experiments=False)
    exec("from pydantic import BaseModel, Field", names)
    assert attempt(exercise, old, new, names).reason == f"ex06.{reason}"


@pytest.mark.slow
def test_the_prose_and_the_manual_report_the_recording_as_it_is():
    names = run_lesson("06", until="chart")
    result, pairs = names["result"], names["pairs"]
    assert [sum(result.values(name)) for name in result.variants] == [29, 54] and result.p_value < 0.001
    assert (sum(a > b for a, b in pairs), sum(b > a for a, b in pairs)) == (10, 35)
    faults = [
        sum(bool(row[how]) for row in result.failures(v))
        for how in ("extra", "missed")
        for v in result.variants
    ]
    assert faults == [86, 50, 16, 31]
    assert "28% under A, 15% under B" in ready_experiments()["english"].replay().verdict
    assert "39 of 63" in str(run_again(recorded("study")).changed())
    with pytest.raises(CourseError, match="not in the recordings"):
        edited = {"chapter": Plan, "reworded": reword(Plan, "instruction", "mine")}
        compare(edited, names["inquiries"], recorded("study_8b"))
