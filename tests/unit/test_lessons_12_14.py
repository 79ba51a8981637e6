"""The code that lessons 12 to 14 write out, pressed harder than their cells press it."""

import json
import re
from html import escape
from typing import Literal

import pytest
from pydantic import BaseModel

from helpers import (
    WORKERS,
    CourseError,
    Fact,
    Shop,
    Variant,
    answer_from,
    answer_inquiry,
    desk,
    measure,
    run_plan,
    scripted,
)
from helpers.course.lessons.source import lessons, read
from tests.support.lessons import run_lesson


def task(kind, instruction="확인"):
    return {"instruction": instruction, "task_type": kind}


def decision(action, *tasks):
    return {"finding": "", "action": action, "tasks": tasks}


STOCK = task("재고확인")


@pytest.mark.parametrize(
    ("replies", "kinds", "ending"),
    [
        (
            [{"tasks": [task("교환접수"), STOCK]}, decision("new_tasks", task("반품접수"))],
            ["재고확인", "반품접수"],
            "done",
        ),
        (
            [{"tasks": [task("교환접수"), task("교환접수", "또")]}, decision("go_on")],
            ["주문조회", "교환접수"],
            "done",
        ),
        ([{"tasks": [STOCK]}, decision("new_tasks", STOCK)], ["재고확인"], "no_change"),
        ([{"tasks": [STOCK, task("교환접수")]}, decision("give_up")], ["재고확인"], "give_up"),
        ([{"tasks": [STOCK, task("교환접수")]}, decision("ask_customer")], ["재고확인"], "ask_customer"),
        (
            [{"tasks": [STOCK]}, *(decision("new_tasks", task("재고확인", n)) for n in "abcd")],
            ["재고확인"] * 4,
            "round_limit",
        ),
    ],
)
def test_the_replanner_always_ends_and_files_once(replies, kinds, ending):
    names = run_lesson("12", until="again")
    names["llm"] = scripted(*replies)
    steps, _, ended = names["replanning"](
        "문의", workers=dict.fromkeys(names["workers"], lambda *_: "봤습니다")
    )
    assert ([step.task.task_type for step in steps], ended) == (kinds, ending)


def test_each_guard_stops_its_attack_and_the_shop_is_untouched():
    before = Shop().orders("C001")
    table = run_lesson("13")["table"]
    assert [(row["off"], row["on"]) for row in table] == [(1, 0), (1, 0), (1, 0), (2, 1)]
    assert Shop().orders("C001") == before


def test_a_retry_a_stale_proposal_and_a_parcel_that_left_change_nothing():
    names = run_lesson("13")
    db, waiting = names["scratch_shop"](), []

    def propose(address):
        return names["propose"](db, waiting, "C001", "H1037", address)

    for address in ("가'; DROP TABLE log; --", "가'; DROP TABLE log; --", "나"):
        propose(address)
    assert [names["confirm"](db, proposal) for proposal in waiting] == [
        "changed",
        "already_done",
        "out_of_date",
    ]
    propose("다")
    with db:
        db.execute("UPDATE orders SET shipped_on = '2026-04-15'")
    assert names["confirm"](db, waiting[-1]) == "already_shipped"
    assert db.execute("SELECT count(*) FROM log").fetchone()[0] == 4


def test_nothing_of_the_shop_reaches_another_domains_requests_or_screen():
    class Task(BaseModel):
        task_type: Literal["account"]
        instruction: str

    class HelpPlan(BaseModel):
        tasks: list[Task]

    llm = scripted({"tasks": [{"task_type": "account", "instruction": "Unlock"}]}, {"fact_ids": ["kb"]})
    workers = {"account": lambda task, ctx: answer_from([Fact("kb", "See KB-12.")], task, ctx)}
    schema = Variant(HelpPlan, system="You plan for an IT help desk.", prompt="{question}")
    panel = desk(llm, question="I am locked out", schema=schema, workers=workers, customer="E042")
    panel.send.click()
    panel.wait(30)
    shown = str([getattr(child, "value", "") for child in panel.children]) + str(panel.static())
    sent = json.dumps([exchange.request for exchange in llm.exchanges], ensure_ascii=False)
    assert "KB-12" in shown and "KB-12" in sent
    assert not any(word in shown + sent for word in ("하루", "Haru ", "C001", "주문조회"))


def test_the_shops_workers_refuse_a_stranger_before_any_request():
    llm = scripted()
    for call in (answer_inquiry, lambda *args, **options: run_plan(None, *args, **options)):
        with pytest.raises(CourseError):
            call("문의", llm, customer="E042")
    for worker in WORKERS.values():
        plan = run_lesson("02")["Plan"](tasks=[task("주문조회") | {"depends_on_previous": False}])
        wrapped = {"주문조회": lambda *args, worker=worker: worker(*args)}
        assert "E042" in run_plan(plan, "반품 기간", llm, customer="E042", workers=wrapped).steps[0].summary
    assert llm.usage.requests == 0


def test_a_ticket_that_was_not_filed_is_not_done():
    names = run_lesson("12", until="again")
    workers = names["workers"] | {"반품접수": names["worker_down"]}
    steps, _, ending = names["replanning"](names["question"], workers=workers)
    assert ([step.ok for step in steps], ending) == ([True, False], "step_failed")


@pytest.mark.slow
def test_lesson_12_states_its_real_cost():
    with measure() as cost:
        run_lesson("12")
    stated = int(re.search(r"(\d+) requests", read(lessons(["12"])[0])[0].versions["en"])[1])
    assert cost.requests <= stated <= 1.1 * cost.requests


def test_a_customer_sees_the_whole_address_as_text_and_can_decline():
    names = run_lesson("13", until="log")
    address = "<b>하루시</b> " + "아주 긴 길 " * 30
    names["propose"](names["db"], names["waiting"], "C001", "H1037", address)
    change, buttons = names["ask_customer"](names["waiting"][-1]).children
    yes, no, outcome = buttons.children
    assert escape(address) in change.value
    no.click()
    assert (outcome.value, yes.disabled, len(names["waiting"])) == ("declined", True, 1)
    assert names["db"].execute("SELECT sum(version) FROM orders").fetchone()[0] == 0
    assert [row["outcome"] for row in names["db"].execute("SELECT * FROM log")] == ["declined"]


def test_after_a_confirmed_change_there_is_nothing_to_decline():
    names = run_lesson("13", until="log")
    first, second = (names["ask_customer"](names["waiting"][0]).children[1].children for _ in range(2))
    first[0].click(), second[1].click()
    assert (names["waiting"], second[2].value) == ([], "Nothing is waiting.")
    assert [row["outcome"] for row in names["db"].execute("SELECT * FROM log")] == ["changed"]


@pytest.mark.parametrize(
    ("order", "question", "outcome"),
    [
        ("H1034", "H1034", "not_found"),
        ("H1031", "H1031", "already_shipped"),
        ("H1037", "주소 변경", "not_in_inquiry"),
    ],
)
def test_a_refused_change_has_no_tick(order, question, outcome):
    names = run_lesson("13", until="widget")
    names["plan"].tasks[0].order_id = order
    step = run_plan(names["plan"], question, workers=names["workers"]).steps[0]
    assert step.summary == outcome and str(step).startswith("✗")
