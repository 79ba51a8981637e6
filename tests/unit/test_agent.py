import pytest

from helpers import CourseError, load_sums, run_agent, scripted
from helpers.agent.tools import evaluate, validate
from tests.support.agents import FIELDS, QUESTION, calls


@pytest.mark.parametrize(
    ("expression", "value"), [("2 + 3 * 4", 14), (" (2 + 3) × 4 ", 20), ("-7 ÷ +2", -3.5), ("8 − 2 - 1", 5)]
)
def test_evaluate(expression, value):
    assert evaluate(expression) == value


@pytest.mark.parametrize(
    "text",
    ["", "abs(-1)", "9 ** 9 ** 9", "'a' * 3", "True + 1", "x", "1, 2", "1 +", "1j", "1\0", "1+" * 200 + "1"],
)
def test_evaluate_takes_arithmetic_only(text):
    with pytest.raises(ValueError):
        evaluate(text)


def test_validate_allows_rounding_and_catches_a_last_digit():
    assert validate("0.1 + 0.2", 0.3) == "OK"
    assert validate("481731 * 263917", 481731 * 263917) == "OK"
    assert validate("481731 * 263917", 481731 * 263917 + 1) == "FAIL"


def test_the_shipped_answers_are_right():
    sums = load_sums()
    assert len({case.expression for case in sums}) == len({case.id for case in sums}) == 20
    assert [eval(case.expression) for case in sums] == [case.answer for case in sums]


def test_an_overflow_is_an_error_and_not_invalid_json():
    run = run_agent(QUESTION, scripted(calls("multiply", a=1e308, b=1e308), "?"))
    assert "infinite" in run.turns[0].calls[0].error


def test_a_models_text_stays_text_in_the_card():
    html = run_agent(QUESTION, scripted(calls("<b>", a="<i>"), "<script>")).card().html()
    assert "&lt;script&gt;" in html
    assert not any(tag in html for tag in ("<b>", "<i>", "<script>"))


def test_the_picture_says_each_turn_the_exit_and_the_source():
    run = run_agent(
        QUESTION, scripted(calls("divide", a=1, b=0), calls("final_answer", **FIELDS)), strategy="tool"
    )
    assert run.picture().alt.splitlines() == [
        "Our loop · tool: divide ✗ → final_answer (a call to the schema's tool)",
        "From scripted replies, not a model",
    ]
    with pytest.raises(CourseError):
        run.picture("none")
