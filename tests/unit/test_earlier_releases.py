"""Learners' older notebooks and instructors' older recordings. The samples are never regenerated."""

import json
from contextlib import suppress

import pytest

from helpers import (
    CourseError,
    Step,
    answer_inquiry,
    check,
    connect,
    hint,
    make_plan,
    progress,
    run_plan,
    solution,
)
from helpers.base.paths import COURSE
from helpers.commands.record import ledger
from helpers.course.lessons.source import read
from helpers.engines.replay import ReplayMiss
from helpers.engines.shared.scope import global_listeners, scope
from tools.cells import run_cell

SAMPLES = COURSE / "tests" / "samples"
CELLS = json.loads((SAMPLES / "notebook_cells_37a691e.json").read_text(encoding="utf-8"))
SCRIPTS_WORDING = {"05 marks", "09 shop"}
STAGES_A_FAILURE = {"05 ex-05a", "12 failed", "12 again"}
EXCHANGE = "지난주에 산 운동화, 검정 270으로 교환되나요?"
either_release = pytest.mark.parametrize("folder", ["class_v1", "class_37a691e"])


@pytest.mark.slow
@pytest.mark.parametrize("number", CELLS)
def test_an_older_notebook_runs_to_the_end_with_no_key(number, monkeypatch):
    steps, make = [], Step.__init__
    monkeypatch.setattr(Step, "__init__", lambda step, *a, **k: (make(step, *a, **k), steps.append(step))[0])
    names, failed = {"__name__": "__main__"}, set()
    for cell in CELLS[number]:
        steps.clear()
        with suppress(*([CourseError] if cell["raises"] else [])):
            shown = run_cell(cell["code"], names)
        if "solution" in cell:
            assert not shown and run_cell(cell["solution"], names).state == "right"
        if not all(step.ok for step in steps):
            failed.add(f"{number} {cell['id']}")
    assert failed <= SCRIPTS_WORDING | STAGES_A_FAILURE


def replaced(exercise, old="", new=""):
    """The verdict on a solution as it was released, with `old` replaced by `new`."""
    released = {cell["id"]: cell.get("solution") for cell in CELLS[exercise[:2]]}
    kept = {cell.id: cell.versions.get("solution") for cell in read(COURSE / "lessons" / "replaced.md")}
    code = released.get(f"ex-{exercise}") or kept[f"ex-{exercise}"]
    assert old in code and code in str(solution(exercise)) and hint(exercise).blocks[0].body
    imports = "import enum\nfrom pydantic import BaseModel\nfrom helpers import *\nWORKERS = dict(WORKERS)\n"
    return run_cell(imports + code.replace(old, new), {"__name__": "__main__"})


@pytest.mark.parametrize(
    ("exercise", "old", "new", "reason"),
    [
        ("04a", "", "", ""),
        ("04a", "TaskType.TICKET:", '"티켓생성":', ""),
        ("04a", ": worker_closed}", ": worker_closed(None, None)}", "ex04.not_function"),
        ("04a", "TaskType.TICKET:", '"TICKET":', "ex04.name_key"),
        ("04a", "**WORKERS, ", "", "ex04.no_worker"),
        ("04a", "TaskType.TICKET:", "TaskType.STOCK_CHECK:", "ex04.swapped"),
        (
            "04a",
            "{**WORKERS, TaskType.TICKET: worker_closed}",
            'WORKERS\nWORKERS["티켓생성"] = worker_closed',
            "ex04.a_changed",
        ),
        ("04b", "", "", ""),
        ("04b", "task_type: MyType", "task_type: TaskType", "ex04.b_enum"),
        ("04b", "task_type: MyType", "task_type: str", "ex04.b_fence"),
        ("04b", ", MyType.MEMBER: worker_member", "", "ex04.no_worker"),
        ("04b", 'MEMBER = "회원조회"', 'MEMBER = "회원조회"\n    GIFT = "선물"', "ex04.no_worker"),
        ("04d", "", "", ""),
        ("04d", "ctx.customer", '"C001"', "ex04.d_ids"),
        ("04d", '원입니다.")', '원입니다.", essential=True)', "ex04.d_others"),
        ("04d", "{order['product']} ", "", "ex04.d_sentence"),
        ("04c", "", "", ""),
        ("04c", " {count}건", " 총{count}건", ""),
        ("04c", "{count}건", "{count}, 건", ""),
        ("04c", "ctx.customer", '"C001"', "ex04.c_fact"),
        ("04c", "task, ctx)\n\n", "task, ctx).summary\n\n", "ex04.c_result"),
        ("14a", "", "", ""),
        ("14a", "loan: they", "they", "ex14.a_undefined"),
        ("05b", "", "", ""),
        ("05b", "1 + len(plan.tasks) + 1", "len(plan.tasks)", "ex05.b_workers"),
        ("05b", " + 1\n", "\n", "ex05.b_one"),
        ("05b", "len(plan.tasks)", "len({t.task_type for t in plan.tasks})", "ex05.b_wrong"),
        ("05b", "len(plan.tasks)", "sum(t.task_type != '티켓생성' for t in plan.tasks)", "ex05.b_wrong"),
    ],
)
def test_a_replaced_exercise_keeps_its_verdicts(exercise, old, new, reason):
    verdict = replaced(exercise, old, new)
    assert (bool(verdict), verdict.reason) == (not reason, reason)


def test_progress_lists_a_replaced_exercise_only_for_those_who_tried_it():
    assert "05b" not in str(progress())
    check("05b", lambda plan: len(plan.tasks) + 2)
    assert "✓ 05b" in str(progress())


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
