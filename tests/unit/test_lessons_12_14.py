"""The code that lessons 12 to 14 write out, pressed harder than their cells press it."""

import ast
import json

import pytest

from helpers import WORKERS, CourseError, Fact, Shop, answer_from, answer_inquiry, desk, run_plan, scripted
from helpers.base.paths import COURSE
from tests.support.lessons import cells_of, run_lesson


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
        return names["propose"](
            db, waiting, "C001", names["AddressChange"](order_id="H1037", address=address)
        )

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
    names = run_lesson("14")
    names["WORKERS"]["account"] = lambda task, ctx: answer_from([Fact("kb", "See KB-12.")], task, ctx)
    panel = desk(question=names["question"], **names["parts"])
    panel.send.click()
    panel.wait(30)
    shown = str([getattr(child, "value", "") for child in panel.children]) + str(panel.static())
    sent = json.dumps([exchange.request for exchange in names["llm"].exchanges], ensure_ascii=False)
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


def test_lesson_14_writes_out_the_example():
    def bodies(code):
        found = [node for node in ast.parse(code).body if isinstance(node, ast.FunctionDef | ast.ClassDef)]
        return {node.name: ast.unparse(node.body).replace(": list[SimpleNamespace]", "") for node in found}

    example = bodies((COURSE / "examples" / "own_desk.py").read_text(encoding="utf-8"))
    assert bodies("\n".join(cell.versions["code"] for cell in cells_of("14"))) == example
