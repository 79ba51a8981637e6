"""Instructors' older recordings. The samples are never regenerated."""

import pytest

from helpers import (
    answer_inquiry,
    connect,
    make_plan,
    run_plan,
)
from helpers.base.paths import COURSE
from helpers.commands.record import ledger
from helpers.engines.replay import ReplayMiss
from helpers.engines.shared.scope import global_listeners, scope

SAMPLES = COURSE / "tests" / "samples"
EXCHANGE = "지난주에 산 운동화, 검정 270으로 교환되나요?"
either_release = pytest.mark.parametrize("folder", ["class_v1", "class_37a691e"])


@either_release
@pytest.mark.parametrize("question", [EXCHANGE, "텀블러 뚜껑이 깨져서 왔어요"])
def test_an_older_class_recording_gives_its_plan_and_each_step_says_that_rules_chose(folder, question):
    run = answer_inquiry(question, connect(recordings=SAMPLES / folder))
    assert run.ok and run.steps and not run.real
    assert run.plan_cost.real and "granite" in run.plan_cost.source
    assert all("practice engine" in step.source and "granite" not in step.source for step in run.steps)
    assert str(run).count("practice engine") > len(run.steps)


@either_release
def test_neither_a_plan_nor_an_experiment_falls_back(folder):
    llm = connect(recordings=SAMPLES / folder)
    plan = make_plan(EXCHANGE)
    with pytest.raises(ReplayMiss):
        make_plan("후드티는 어디쯤인가요")
    with scope(sample="right plans#0"), pytest.raises(ReplayMiss):
        run_plan(plan, EXCHANGE, llm)


def test_a_recording_made_today_does_not_fall_back(server, tmp_path):
    server.gemini(record=tmp_path / "class")
    assert answer_inquiry("후드티 언제 와요").real
    make_plan(EXCHANGE)
    llm = connect(recordings=tmp_path / "class")
    assert answer_inquiry("후드티 언제 와요", llm).real
    with pytest.raises(ReplayMiss):
        answer_inquiry(EXCHANGE, llm)


def test_the_record_command_takes_a_fallback_for_a_missing_reply(tmp_path, monkeypatch):
    monkeypatch.setenv("HARU_RECORDINGS", str(SAMPLES / "class_v1"))
    ledger.keep(str(tmp_path / "ledger"))
    try:
        answer_inquiry(EXCHANGE, connect())
    finally:
        global_listeners.pop()
    plan, *workers = ledger.read(tmp_path / "ledger")
    assert not plan.error and workers and all(request.error for request in workers)
