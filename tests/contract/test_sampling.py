"""The temperature, and the engine that answers when nothing is set."""

import json

import pytest

from helpers import CourseError, Plan, answer_inquiry, compare, connect, make_plan, show
from helpers.ui.desk import SUGGESTED
from tests.support.chat import QUESTION, local
from tests.support.lessons import cells_of, run_cell
from tests.support.server import gemini_reply


def test_the_temperature_reaches_both_live_engines_and_unset_sends_none(server, monkeypatch):
    make_plan(QUESTION, server.gemini())
    make_plan(QUESTION, server.gemini(temperature=0))
    monkeypatch.setenv("HARU_TEMPERATURE", "0.3")
    make_plan(QUESTION, local(server))
    unset, gemini, chat = (request.body for request in server.requests)
    assert "temperature" not in unset["generationConfig"]
    assert (gemini["generationConfig"]["temperature"], chat["temperature"]) == (0, 0.3)


@pytest.mark.parametrize("value", [-0.1, 2.5, float("nan"), "warm"])
def test_a_temperature_out_of_range_is_refused(server, value):
    with pytest.raises(CourseError, match="0 to 2"):
        server.gemini(temperature=value)


def test_it_is_part_of_a_trials_identity_and_noted_in_recordings(server, tmp_path):
    def spent(**options):
        return compare({"A": Plan, "B": Plan}, [QUESTION], server.gemini(**options)).requests

    assert [spent(), spent(temperature=0, record=tmp_path / "tape"), spent(temperature=0), spent()] == [
        2,
        2,
        0,
        0,
    ]
    assert {json.loads(path.read_bytes())["temperature"] for path in (tmp_path / "tape").iterdir()} == {0}


def test_each_result_says_whether_the_recording_or_the_practice_engine_answered(capsys):
    assert connect().engine == "practice"
    llm = connect(default="demo")
    show(make_plan(SUGGESTED[0]))
    assert "granite" in capsys.readouterr().out
    show(make_plan("양말 언제 와요?"))
    assert "granite" not in capsys.readouterr().out
    with pytest.raises(CourseError, match="No model has read"):  # a mixture can give no verdict
        compare({"A": Plan, "B": Plan}, SUGGESTED, llm)


def test_the_desks_suggestions_are_recorded():
    llm = connect("demo")
    for question in SUGGESTED:
        answer_inquiry(question)
    assert all("granite" in exchange.source for exchange in llm.exchanges)


@pytest.mark.parametrize("number", ["00", "01", "03", "04", "05", "06", "07", "08", "13", "14"])
@pytest.mark.slow
def test_every_request_of_a_lesson_is_recorded(number):
    names = {"__name__": "__main__"}
    for cell in cells_of(number):
        if "raises" not in cell.flags:
            run_cell(cell.versions["code"], names)
    assert all("granite" in exchange.source for exchange in names["llm"].exchanges)


def test_a_request_that_asks_for_chance_is_recorded_once_for_each_repeat(server, tmp_path, monkeypatch):
    def twice(llm, temperature):
        config = {"temperature": temperature}
        return [
            llm.client.models.generate_content(model=llm.model, contents="?", config=config).text
            for _ in "12"
        ]

    server.replies = [lambda request: gemini_reply(f"reply {len(server.requests)}")]
    monkeypatch.setenv("HARU_RECORD", str(tmp_path / "tape"))
    for _ in range(2):  # the second time, everything is on the tape
        llm = server.gemini()
        assert (twice(llm, 1), twice(llm, 0)) == (["reply 1", "reply 2"], ["reply 3", "reply 3"])
    assert len(server.requests) == 3
    assert twice(connect(recordings=tmp_path / "tape"), 1) == ["reply 1", "reply 2"]
