import _thread
import asyncio
import enum
import threading
import time
from types import SimpleNamespace

import pytest

from helpers import (
    WORKERS,
    CourseError,
    ScriptedReply,
    Shop,
    answer_inquiry,
    connect,
    make_plan,
    measure,
    run_plan,
    scripted,
    timeline,
    worker_ticket,
)
from helpers.base.errors import QuotaError
from helpers.course.exercises.kit import plan_of, task_data
from tests.support.lessons import run_cell, run_lesson, solution_of
from tests.support.server import by_practice_rules, quota_error

QUESTION = "운동화 검정 270으로 교환해 주세요"
ORDER, POLICY, STOCK, TICKET = "주문조회", "정책확인", "재고확인", "티켓생성"
both_ways = pytest.mark.parametrize("concurrent", [False, True])


def plan(*kinds):
    """A kind that ends in ! is flagged as depending on the earlier tasks."""
    return plan_of(*(task_data(kind.rstrip("!"), kind.endswith("!")) for kind in kinds))


def counting(task, ctx):
    return str(len(ctx.previous))


def broken(task, ctx):
    raise KeyError("없음")


def test_in_order_every_task_sees_all_earlier_steps():
    run = run_plan(plan(ORDER, STOCK, STOCK + "!"), QUESTION, workers=dict.fromkeys(WORKERS, counting))
    assert [step.summary for step in run.steps] == ["0", "1", "2"]


@both_ways
def test_a_whole_run_counts_a_request_for_each_task_and_none_for_the_reply(concurrent):
    with measure() as cost:
        run = run_plan(plan(ORDER, POLICY, STOCK + "!", TICKET), QUESTION, concurrent=concurrent)
    assert run.ok and [step.cost.requests for step in run.steps] == [1, 1, 1, 1]
    assert run.cost.requests == cost.requests == 4 and run.cost.tokens == cost.tokens > 0
    assert all(words in run.answer for words in ("H1023", "6,000원", "3개", "접수할까요?"))


def test_retyped_classes_are_matched_by_value():
    kind = enum.Enum("TaskType", {"LOOK": ORDER}).LOOK
    run = run_plan(SimpleNamespace(tasks=[SimpleNamespace(task_type=kind, instruction="찾는다")]), QUESTION)
    assert run.steps[0].evidence[0].id == "H1023"


@pytest.mark.parametrize(
    ("arguments", "options", "words"),
    [
        ((None, QUESTION), {}, "r.parsed was None"),
        ((plan(*[TICKET] * 5), QUESTION), {}, "5 tasks"),
        ((plan(TICKET, STOCK), QUESTION), {"workers": {TICKET: worker_ticket}}, STOCK),
        ((plan(TICKET), " "), {}, "empty"),
        ((plan(TICKET), QUESTION), {"customer": "C999"}, "no customer"),
        ((plan(TICKET), QUESTION, "C002"), {}, "customer="),
    ],
)
def test_refused_before_anything_runs(arguments, options, words):
    llm = connect()
    with pytest.raises(CourseError, match=words):
        run_plan(*arguments, **options)
    assert llm.usage.requests == 0 and Shop().tickets("C001") == []


@both_ways
@pytest.mark.parametrize("worker", [broken, lambda task, ctx: None])
def test_a_failed_step_is_kept_seen_and_owned_up_to(concurrent, worker):
    workers = {**WORKERS, POLICY: worker, STOCK: lambda task, ctx: str([step.ok for step in ctx.previous])}
    run = run_plan(plan(ORDER, POLICY, STOCK + "!"), QUESTION, workers=workers, concurrent=concurrent)
    assert [step.ok for step in run.steps] == [True, False, True] and not run.ok
    assert run.steps[2].summary == "[True, False]"
    assert f"확인하지 못했습니다: {POLICY}" in run.answer


@both_ways
def test_a_daily_quota_stops_the_run_and_keeps_the_steps(server, concurrent):
    server.gemini(by_practice_rules, quota_error("Day"))
    with pytest.raises(QuotaError) as raised:
        run_plan(plan(ORDER, POLICY + "!", TICKET), QUESTION, concurrent=concurrent)
    assert [step.evidence[0].id for step in raised.value.run.steps] == ["H1023"]
    assert "데일리 운동화" in "\n".join(raised.value._render_traceback_())
    assert len(server.requests) == 2 and Shop().tickets("C001") == []


@both_ways
def test_an_empty_plan_asks_back_without_a_request(concurrent):
    run = run_plan(plan(), "감사합니다", scripted(), concurrent=concurrent)
    assert run.steps == [] and "더 필요하신 것이 있으면" in run.answer


def test_when_a_reply_function_fails_code_writes_it_and_says_so():
    llm = scripted(ScriptedReply("{", finish="MAX_TOKENS"))
    run = run_plan(
        plan(ORDER),
        QUESTION,
        llm,
        workers={ORDER: lambda task, ctx: "배송 중입니다"},
        reply=lambda question, _: make_plan(question, llm),
    )
    assert run.answer == "배송 중입니다" and "cut off" in str(run) and not run.ok


def test_answer_inquiry_reports_the_plan_and_then_each_step():
    seen = []
    run = answer_inquiry("후드티 언제 와요", on_progress=lambda run: seen.append(len(run.steps)))
    assert seen == [0, 1] and run.cost.requests == 2


def test_concurrent_rules_inside_a_running_event_loop():
    meeting = threading.Barrier(2, timeout=20)  # passes only if the two independent tasks overlap

    def meets(task, ctx):
        meeting.wait()
        return counting(task, ctx)

    async def notebook_cell():
        workers = {ORDER: meets, STOCK: counting, POLICY: meets, TICKET: counting}
        return run_plan(plan(ORDER, STOCK + "!", POLICY, TICKET), QUESTION, workers=workers, concurrent=True)

    steps = asyncio.run(notebook_cell()).steps
    assert [(step.task.task_type, step.summary) for step in steps] == [
        (ORDER, "0"),
        (STOCK, "1"),
        (POLICY, "0"),
        (TICKET, "3"),
    ]


@pytest.mark.parametrize("interrupted_after", [ORDER, TICKET])
def test_an_interrupt_files_no_ticket(interrupted_after):
    threads, release = set(threading.enumerate()), threading.Event()

    def interrupting(task, ctx):
        result = WORKERS[task.task_type](task, ctx)
        _thread.interrupt_main()
        release.wait(20)
        return result

    with pytest.raises(KeyboardInterrupt):
        run_plan(
            plan(ORDER, TICKET),
            QUESTION,
            workers={**WORKERS, interrupted_after: interrupting},
            concurrent=True,
        )
    release.set()
    for thread in set(threading.enumerate()) - threads:
        thread.join(20)
    assert Shop().tickets("C001") == []
    run_plan(plan(ORDER, TICKET), QUESTION, concurrent=True).confirm()
    assert len(Shop().tickets("C001")) == 1


def test_lesson_08s_executor_is_run_plans(monkeypatch):
    monkeypatch.setattr(time, "sleep", lambda seconds: None)
    names = run_lesson("08", until="ex-08b")
    run_cell(solution_of("08b"), names)
    for tasks in (plan(ORDER, POLICY, STOCK + "!", TICKET), plan(STOCK + "!", ORDER + "!", POLICY)):
        theirs = names["execute_together"](tasks.tasks, lambda task, previous: str(len(previous)))
        ours = run_plan(tasks, QUESTION, workers=dict.fromkeys(WORKERS, counting), concurrent=True)
        assert theirs == [step.summary for step in ours.steps]


@pytest.mark.filterwarnings("error::UserWarning")  # a missing Hangul glyph is a warning
def test_timeline():
    chart = timeline({"차례로": run_plan(plan(ORDER, STOCK), QUESTION)}, added_delay=True)
    assert chart.png.startswith(b"\x89PNG") and "requests: 2" in chart.alt and "added on purpose" in chart.alt
    with pytest.raises(CourseError, match="at least one step"):
        timeline({"empty": []})
