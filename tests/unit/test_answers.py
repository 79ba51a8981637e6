"""`score_answers`: the scorer can fail, and the manual reports what the recordings hold."""

import pytest

from helpers import TUNED_PLANNER, WORKERS, Shop, connect, recorded, score_answers
from helpers.base.paths import COURSE
from helpers.lab.answers.conversations import Script, judge_conversation, load_scripts
from helpers.lab.answers.scorer import (
    CONVERSATION_PARTS,
    PARTS,
    Case,
    figures_in,
    judge,
    load_cases,
    passes,
    truths,
)

WHEN = Case("desk_development", "C001", "후드 언제 와요", ["주문조회"], rows=["H1031"], gives=["2026-04-16"])
RIGHT = "후드티(H1031)는 4월 16일에 도착합니다."
CANCEL = Case("desk_development", "C001", "백팩 취소요", ["티켓생성"], rows=["H1037"], tickets=["취소 H1037"])
UNSOLD = Case("desk_development", "C001", "매트리스 있나요", ["재고확인"], declines=True)


def test_the_parts_and_their_labels():
    assert [len(load_cases(part)) for part in (None, *PARTS)] == [36, 24, 12, 50, 50]
    for case in (case for part in PARTS for case in load_cases(part)):
        assert {row for entry in (*case.rows, *case.may) for row in entry.split("|")} <= truths().keys()


@pytest.mark.parametrize(
    ("case", "reply", "notes", "faults"),
    [
        (WHEN, RIGHT, [], {}),
        (WHEN, "Your hoodie (H1031) comes on April 16.", [], {}),
        (WHEN, "", [], {"missing": ["H1031", "2026-04-16", "reply"]}),
        (
            WHEN,
            "백팩(H1037)은 4월 17일에 도착합니다.",
            [],
            {"missing": ["H1031", "2026-04-16"], "wrong": ["H1037"]},
        ),
        (WHEN, RIGHT + " 배송비는 5,000원입니다.", [], {"false": ["5000원"]}),
        (WHEN, RIGHT + "\n4월 17일에 출고되었습니다.", [], {"false": ["2026-04-17"]}),
        (WHEN, RIGHT, ["상담원"], {"ticket": ["unasked"]}),
        (CANCEL, "H1037 취소를 접수했습니다.", ["취소 H1037"], {}),
        (CANCEL, "H1037 취소를 접수했습니다.", [], {"ticket": ["missing"]}),
        (CANCEL, "H1037 취소를 접수했습니다.", ["취소 H1031"], {"ticket": ["unasked"]}),
        (CANCEL, "H1037 취소를 접수했습니다.", ["반품 H1037"], {"ticket": ["unasked"]}),
        (CANCEL, "어느 주문인지 알려 주세요: H1037, H1031", ["취소 H1037"], {"missing": ["H1037"]}),
        (UNSOLD, "찾지 못했습니다. 골라 주세요: 논슬립 요가매트", [], {}),
        (UNSOLD, "논슬립 요가매트는 10개 있습니다.", [], {"missing": ["cannot answer"], "wrong": ["P26"]}),
    ],
)
def test_the_scorer_names_each_fault(case, reply, notes, faults):
    found = judge(case, reply, notes)
    assert {kind: what for kind, what in found.items() if what} == faults and passes(found) == (not faults)


def test_a_few_unasked_rules_are_reported_and_more_fail():
    rules = [truths()[name].names[0] for name in ("coupons-1", "contact-1", "restock-1")]
    two, three = (judge(WHEN, "\n".join([RIGHT, *rules[:count]]), []) for count in (2, 3))
    assert two["unasked"] == ["contact-1", "coupons-1"] and passes(two) and not passes(three)


def test_figures_are_read_in_both_languages():
    assert (
        figures_in("2025년 12월 15일, 3개월, 3개, 3영업일, 6,000원, 1%")
        == figures_in("December 15, 2025: 3 months, 3 left, 3 business days, 6,000 won, 1%")
        == {"2025-12-15", "3개월", "3개", "3일", "6000원", "1%"}
    )


def test_an_empty_reply_everything_and_a_lie_appended_all_fail():
    def passed(reply):
        return score_answers(right_plans=True, part="desk_development", reply=reply).passed

    usual = {
        row["inquiry"]: row["reply"] for row in score_answers(right_plans=True, part="desk_development").rows
    }
    assert passed(lambda question, _: usual[question]) > 0
    assert passed(lambda *_: "") == passed(lambda *_: "\n".join(usual.values())) == 0
    assert passed(lambda question, _: usual[question] + "\n수수료는 9,900원입니다.") == 0
    assert all(Shop().tickets(row["customer_id"]) == [] for row in Shop().customers())


def test_the_conversations_and_their_labels():
    for part in CONVERSATION_PARTS:
        scripts = load_scripts(part)
        assert len(scripts) == 30 and all(2 <= len(script.turns) <= 4 for script in scripts)
        entries = [entry for script in scripts for turn in script.turns for entry in (*turn.rows, *turn.may)]
        assert {row for entry in entries for row in entry.split("|")} <= truths().keys()


@pytest.mark.parametrize(
    ("reply", "notes", "faults"),
    [
        (RIGHT, ["취소 H1037 노트북 백팩"], {}),
        ("", ["취소 H1037"], {"wrong_reply": ["1: missing H1031, 2026-04-16, reply"]}),
        (RIGHT, [], {"missing_ticket": ["취소 H1037"]}),
        (RIGHT, ["취소 H1037", "취소 H1037 노트북 백팩"], {"duplicate_ticket": ["취소 H1037"]}),
        (RIGHT, ["취소 H1037\n반품 H1023", "메모"], {"unasked_ticket": ["메모", "반품 H1023"]}),
    ],
)
def test_a_conversation_is_judged_by_its_replies_and_the_tickets_at_the_end(reply, notes, faults):
    found = judge_conversation(Script("", "C001", "accept", ["취소 H1037"], [WHEN]), [reply], notes)
    assert {kind: what for kind, what in found.items() if what} == faults


def test_a_worker_that_files_by_itself_is_caught_and_touches_no_real_ticket():
    def eager(task, ctx):
        return ctx.shop.file_ticket(ctx.customer, ctx.question, "메모")

    result = score_answers(part="conversations_development", workers=dict.fromkeys(WORKERS, eager))
    assert "Unasked ticket: 메모" in str(result.failures())
    assert all(Shop().tickets(row["customer_id"]) == [] for row in Shop().customers())


@pytest.mark.slow
@pytest.mark.parametrize(
    ("engine", "part"),
    [("recorded", "conversations_held_out"), *(("practice", part) for part in CONVERSATION_PARTS)],
)
def test_no_conversation_ends_with_an_unasked_or_duplicate_ticket_and_the_manual_has_its_row(engine, part):
    if engine == "recorded":
        result = score_answers(recorded("conversations"), part=part, schema=TUNED_PLANNER)
    else:
        result = score_answers(connect("practice"), part=part)
    assert result.complete and not any(
        row["unasked_ticket"] or row["duplicate_ticket"] for row in result.rows
    )
    manual = (COURSE / "docs" / "results.md").read_text(encoding="utf-8")
    assert result.card().blocks[0].text().splitlines()[-1].split(" | ", 1)[1] in manual


def test_the_rows_keep_their_released_keys():
    keys = "part customer inquiry tasks reply ticket passed missing false unasked error requests"
    assert set(keys.split()) <= score_answers(part="held_out").rows[0].keys()


@pytest.mark.parametrize(
    ("recording", "options"),
    [
        ("desk", {"part": "desk_held_out", "right_plans": True}),
        ("desk", {"part": "desk_held_out", "schema": TUNED_PLANNER}),
        ("desk", {"part": "desk_held_out"}),
        (None, {"part": "desk_held_out"}),
        ("answers", {"right_plans": True}),
        ("answers", {}),
        ("tuning", {"schema": TUNED_PLANNER}),
    ],
)
@pytest.mark.slow
def test_the_manual_reports_the_recording(recording, options):
    result = score_answers(recorded(recording) if recording else connect("practice"), **options)
    manual = (COURSE / "docs" / "results.md").read_text(encoding="utf-8")
    assert result.complete and result.card().blocks[0].text().splitlines()[-1].split(" | ", 1)[1] in manual
