import subprocess
import sys
from functools import cache

import pytest

from helpers import run_agent, run_langchain_agent, scripted
from helpers.agent.tools import PlainAnswer
from helpers.base.paths import COURSE
from helpers.course.exercises.side_trips import CAUSES
from tests.support.agents import FIELDS, QUESTION, calls
from tests.support.lessons import attempt, cells_of, run_cell, run_lesson, solution_of


@cache
def match_labels(number):
    # The cells after these replay whole experiments, and no exercise needs them.
    return run_lesson(number, until={"09": "recorded", "10": "yours"}[number])


FIELD = 'str = Field(description="Get the validate tool\'s verdict on your answer.")'
MATCH = 'call.name == "validate" and call.args == wanted and call.result == "OK"'
ARMS = '[set(), {"field"}, {"forced"}, {"prompt"}]'


@pytest.mark.parametrize(
    ("exercise", "old", "new", "reason"),
    [
        ("09a", FIELD, "str | None = None", "a_optional"),
        ("09a", ": str =", ": str | None =", "a_optional"),
        ("09a", ": str =", ": bool =", "a_bool"),
        ("09a", FIELD, "str", "a_description"),
        ("09a", "description=", "", "a_positional"),
        ("09a", "description=", 'pattern="^OK$", description=', "a_refuses"),
        ("09a", "validation_result", "verified", "a_names"),
        ("09a", "Get the", "도구의", ""),
        ("09b", MATCH, 'run.answer.validation_result == "OK"', "b_no_call"),
        ("09b", "turns[:-1]", "turns", "b_same_turn"),
        ("09b", ' and call.result == "OK"', "", "b_failed"),
        ("09b", " and call.args == wanted", "", "b_other_value"),
        ("09b", "call.args == wanted", 'call.args["value"] == run.answer.value', "b_other_sum"),
        ("09b", "turns[:-1]", "turns[:-1][:2]", "b_second_try"),
        ("09b", "any(", "all(", "b_honest"),
        ("09b", "run.answer is None", "False", "b_no_answer"),
        ("10b", "responseJsonSchema", "responseMimeType", "b_json_mode"),
        ("09c", ARMS, '[set(), {"field", "forced"}, {"field"}]', "c_confounded"),
        ("09c", ARMS, '[set(), {"field", "forced", "prompt"}]', "c_confounded"),
        ("09c", ARMS, '["field", "forced", "prompt"]', "c_shape"),
        ("09c", '"forced"', '"force"', "c_unknown"),
        ("09c", ARMS, '[{}, {"field"}, {"field", "forced"}, {"field", "forced", "prompt"}]', ""),
        ("10a", '"provider": set()', '"provider": {1, 2, 3}', "a_provider"),
        ("10a", "{1, 2, 3}", "{1, 3}", "a_tool"),
        ("10a", '"none": set()', '"none": {3}', "a_none"),
        ("10a", '"none": set()', '"none": None', "a_shape"),
        ("10a", "set()", "{}", ""),
        ("10b", '"Answer" in names', "names", "b_none"),
        ("10b", '"Answer" in names', '"toolConfig" in request', "b_forced"),
        ("10b", '"Answer" in names', 'request["toolConfig"]', "b_key"),
        ("10b", '"Answer" in names', '"Answer" in str(request)', "b_provider"),
        ("10b", '"Answer" in', '"final_answer" in', "b_tool"),
    ],
)
def test_typical_answers(exercise, old, new, reason):
    result = attempt(exercise, old, new, dict(match_labels(exercise[:2])))
    assert (bool(result), result.reason) == (not reason, reason and f"ex{exercise[:2]}.{reason}")


@pytest.mark.parametrize("strategy", ["none", "tool", "provider", "auto"])
def test_the_loop_in_lesson_09_sends_what_run_agent_sends(strategy):
    names = match_labels("09")
    last = calls("final_answer", value=79779) if strategy in ("tool", "auto") else {"value": 79779}
    written, packaged = (scripted(*names["checked"], last) for _ in range(2))
    names["agent"](names["question"], written, names["options"][strategy])
    run = run_agent(names["question"], packaged, strategy=strategy, schema=PlainAnswer)
    assert len(run.requests) == 5
    assert [exchange.request for exchange in written.exchanges] == run.requests


def test_the_loop_in_lesson_09_survives_mistakes_and_stops():
    names = match_labels("09")
    assert names["answer"] == "79779"
    assert [next(iter(s["response"])) for s in names["sent"]] == ["error"] * 3 + ["result"] * 3
    stuck = scripted(*names["steps"])
    assert names["agent"](QUESTION, stuck, names["options"]["none"], max_turns=2) is None
    assert stuck.usage.requests == 2


def test_the_shop_refuses_the_invented_id_and_names_the_wrong_order():
    code = next(cell for cell in cells_of("09") if cell.id == "shop").versions["code"]
    steps = run_cell(code, match_labels("09") | {"show": lambda value: value})
    assert [str(step)[0] for step in steps] == ["✓", "✗", "✓"]
    assert "H1023" in steps[0].summary and "H1031" in steps[2].summary


@pytest.mark.parametrize("strategy", CAUSES)
def test_the_keys_of_lesson_10_are_what_langchain_does(strategy):
    last = calls("Answer", **FIELDS) if strategy == "tool" else FIELDS
    run = run_langchain_agent(QUESTION, scripted(last), strategy=strategy)
    request = run.requests[0]
    holds = {
        1: "'name': 'Answer'" in str(request["tools"]),
        2: "toolConfig" in request,
        3: run.ended == "answer_tool",
    }
    assert {cause for cause in holds if holds[cause]} == CAUSES[strategy]

    names = dict(match_labels("10"))
    run_cell(solution_of("10b"), names)
    assert names["strategy_of"](request) == strategy


WITHOUT_LANGCHAIN = """
import sys
sys.modules.update(dict.fromkeys(["langchain", "langchain_core", "langchain_google_genai", "langgraph", "langsmith"]))
import helpers
from tests.support.lessons import cells_of, run_cell

names = {}
for cell in cells_of("10"):
    value = run_cell(cell.versions.get("solution", cell.versions["code"]), names)
    assert value or not cell.id.startswith("ex-")
assert not names["ready"] and len(names["runs"]) == 4
for name in helpers.__all__:
    getattr(helpers, name)
"""


def test_without_langchain_lesson_10_says_how_to_install_it_and_nothing_else_breaks():
    command = [sys.executable, "-X", "utf8", "-c", WITHOUT_LANGCHAIN]
    done = subprocess.run(command, cwd=COURSE, capture_output=True, encoding="utf-8", timeout=120)
    assert (done.returncode, done.stderr) == (0, "")
    assert '%pip install "langchain>=' in done.stdout
