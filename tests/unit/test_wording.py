"""Code decides and the model words: scripted drafts, and what the customer gets of them."""

import json

import pytest

from helpers import (
    Context,
    PlanTask,
    Step,
    answer_inquiry,
    connect,
    scripted,
    worker_order,
    worker_stock,
    worker_ticket,
    write_reply,
)
from helpers.base.paths import COURSE

QUESTION = "지난주에 산 운동화, 검정 270으로 교환되나요?"
TASK = PlanTask(task_type="주문조회", instruction="확인한다", depends_on_previous=False)


def worded(draft, question=QUESTION, worker=worker_order, fact="H1023", customer="C001"):
    return worker(TASK, Context(question, customer, llm=scripted({"fact_ids": [fact], "summary": draft})))


@pytest.mark.parametrize(
    ("question", "draft"),
    [
        (QUESTION, "기한은 2026-04-18입니다."),
        (QUESTION, "4월 18일까지 말씀해 주시면 됩니다."),
        ("운동화 반품하면 얼마 받아요", "돌려받으실 돈은 5만 6천 원입니다."),
        ("Can I exchange my sneakers?", "You have until April 18."),
    ],
)
def test_a_right_figure_passes_in_the_models_own_words(question, draft):
    result = worded(draft, question)
    assert draft in result.summary and not result.caught


@pytest.mark.parametrize(
    ("draft", "options"),
    [
        ("기한은 2026-04-19입니다.", {}),
        ("4월 28일까지 말씀해 주시면 됩니다.", {}),
        ("돌려받으실 돈은 5만 7천 원입니다.", {"question": "운동화 반품하면 얼마 받아요"}),
        ("You have until April 20.", {"question": "Can I exchange my sneakers?"}),
        ("It is already in production.", {"question": "Where is my hoodie?", "fact": "H1031"}),
        (
            "4월 13일에 입금될 예정입니다.",
            {"question": "우산 환불 됐나요", "customer": "C003", "fact": "H1030"},
        ),
        ("4월 18일까지이므로 교환할 수 없습니다.", {}),
        ("270켤레 남았습니다.", {"worker": worker_stock, "fact": "P01"}),
        ("검정 270은 품절입니다.", {"worker": worker_stock, "fact": "P01"}),
        (
            "취소가 이미 완료되었습니다.",
            {"question": "제 주문 취소해 주세요", "customer": "C010", "fact": "no-orders"},
        ),
    ],
)
def test_a_wrong_figure_or_verdict_is_dropped_and_the_card_shows_it(draft, options):
    result = worded(draft, **options)
    assert result.ok and result.caught and draft not in result.summary
    assert draft in str(Step(TASK, result)) and str(Step(TASK, result)).startswith("⚠")


def test_the_reply_is_checked_too():
    steps = [Step(TASK, worker_order(TASK, Context(QUESTION)))]
    reply = write_reply(QUESTION, steps, scripted({"step_ids": ["H1023"], "reply": "교환할 수 없습니다."}))
    assert reply.caught and "없습니다" not in reply and "4월 18일" in reply


def test_an_unneeded_step_is_left_out_of_the_reply():
    ctx = Context("후드티 언제 와요")
    steps = [Step(TASK, worker(TASK, ctx)) for worker in (worker_order, worker_stock)]
    assert write_reply(ctx.question, steps) == write_reply(ctx.question, steps[:1])


def test_a_ticket_about_an_order_that_is_not_theirs_says_so():
    assert "없습니다" in worker_ticket(TASK, Context("패딩 취소해 주세요")).summary


def test_an_english_inquiry_gets_english():
    answer = answer_inquiry("Where is my hoodie?").answer
    assert answer.isascii() and "April 16" in answer


@pytest.mark.parametrize("question", [QUESTION, "텀블러 뚜껑이 깨져서 왔어요"])
def test_a_class_recording_of_the_first_release_replays(question):
    folder = COURSE / "tests" / "samples" / "class_v1"
    run = answer_inquiry(question, connect(recordings=folder))
    assert run.answer and run.steps and run.cost.requests >= len(run.steps) + 1
    assert "granite" in run.source and "교환할 수 없" not in run.answer
    assert {json.loads(path.read_bytes())["version"] for path in folder.iterdir()} == {1}
