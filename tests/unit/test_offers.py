"""Nothing is filed without a yes, and nothing twice, whatever a model chooses."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import Conversation, CourseError, Shop, answer_inquiry, connect, scripted
from helpers.base.paths import COURSE
from tests.support.desk import BOTH, CANCEL, notes, planned, request

SEEDED = settings(
    derandomize=True,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)


def asked(question=CANCEL):
    chat = Conversation(connect("practice"))
    assert chat.send(question).offers and notes() == []
    return chat


def test_a_run_carries_its_offer_and_confirm_files_it_once():
    run = answer_inquiry(CANCEL)
    assert [(offer.action, offer.order) for offer in run.offers] == [("cancel", "H1037")]
    assert run.answer.endswith("노트북 백팩(H1037) 취소 요청을 접수할까요?") and notes() == []
    first, again = run.confirm(), run.confirm()
    ticket = Shop().tickets("C001")[0]["ticket_id"]
    assert notes() == ["취소 H1037 노트북 백팩"] and first.cost.requests == 0
    assert ticket in first.answer and "접수했습니다" in first.answer
    assert ticket in again.answer and "이미 접수" in again.answer


def test_the_chapters_own_reply_can_be_answered():
    chat = Conversation(connect("demo"))
    run = chat.send("제가 산 운동화 언제까지 교환돼요? 검정 270 재고는 있나요?")
    assert run.real and run.answer.endswith("원하시면 바로 접수해 드리겠습니다.")
    assert "T-" in chat.send("네 접수해 주세요").answer and notes() == ["교환 H1023 데일리 운동화"]
    again = chat.send(run.question)
    assert "4월 18일까지" in again.answer and "T-" in again.answer and "원하시면" not in again.answer


@pytest.mark.parametrize(
    "text",
    [
        *[
            "네",
            "넵!",
            "예.",
            "ㅇㅇ",
            "네네",
            "응 해줘",
            "네 접수해 주세요",
            "네, 부탁드립니다",
            "그렇게 해 주세요",
            "좋아요",
        ],
        *[
            "네 취소해 주세요",
            "네 백팩 취소할게요",
            "네 감사합니다",
            "Yes",
            "yes please",
            "OK",
            "go ahead",
            "Yes, cancel it.",
        ],
    ],
)
def test_a_plain_yes_files_it_and_costs_no_request(text):
    run = asked().send(text)
    assert notes() == ["취소 H1037 노트북 백팩"] and run.cost.requests == 0 and "T-" in run.answer
    assert not run.answer.isascii()  # the conversation was in Korean


@pytest.mark.parametrize(
    "text",
    [
        *[
            "아니요",
            "아뇨 됐어요",
            "네 됐어요",
            "괜찮아요",
            "취소 안 할게요",
            "취소하지 마세요",
            "네 아니 하지 마세요",
            "나중에 할게요",
        ],
        *[
            "no",
            "No thanks",
            "don't do it",
            "do not cancel it",
            "please don't",
            "yes... no",
            "keep it",
            "not now",
            "요청 취소해 주세요",
            "cancel that please",
        ],
    ],
)
def test_a_no_files_nothing_costs_no_request_and_is_final(text):
    chat = asked()
    run = chat.send(text)
    assert "접수하지 않았습니다" in run.answer and not run.offers and run.cost.requests == 0
    chat.send("네")
    assert notes() == []


@pytest.mark.parametrize(
    "text",
    [
        "네?",
        "음 아마도요",
        "네 근데 쿠폰 돌려주면요",
        "네 알겠어요",
        "취소",
        "yes if it's free",
        "I guess so",
        "go ahead with my order",
        "I want the backpack please",
        "그대로 해 주세요",
        "네 환불은요",
        "바꿔 주세요",
        "maybe",
        "yes?",
    ],
)
def test_a_doubtful_yes_is_asked_again(text):
    chat = asked()
    assert chat.send(text).answer.endswith("접수할까요?") and notes() == []
    chat.send("네")
    assert notes() == ["취소 H1037 노트북 백팩"]


@pytest.mark.parametrize("text", ["네 감사합니다", "ok", "yes, thanks", "아 네", "아 그래요"])
def test_an_acknowledgement_does_not_take_what_was_only_possible(text):
    assert asked("백팩 취소 되나요?").send(text).answer.endswith("접수할까요?") and notes() == []


@pytest.mark.parametrize(
    ("question", "text"),
    [
        ("운동화 검정 270으로 교환해 주세요", "네 검정 270으로 바꿔 주세요"),
        ("텀블러가 깨져서 왔어요", "네 환불해 주세요"),
        ("상담원 연결해 주세요", "네 연결해 주세요"),
    ],
)
def test_a_yes_may_repeat_what_was_offered(question, text):
    asked(question).send(text)
    assert len(notes()) == 1


def test_a_yes_with_a_question_gets_its_answer_and_is_asked_again():
    run = asked().send("네 그런데 후드티는 언제 와요?")
    assert "4월 16일" in run.answer and run.answer.endswith("취소 요청을 접수할까요?") and notes() == []


@pytest.mark.parametrize(
    "text",
    ["후드티 언제 와요", "감사합니다", "운동화 검정 270 있나요", "네 후드티 취소해 주세요 아니 됐어요"],
)
def test_anything_else_lets_the_offer_lapse(text):
    chat = Conversation(connect("practice"))
    run = chat.send(CANCEL)
    chat.send(text)
    chat.send("네"), run.confirm()
    assert notes() == []


def test_an_error_lets_the_offer_lapse_too():
    chat = Conversation(scripted(*planned(request("cancel", "H1037")), "not a plan"))
    chat.send(CANCEL)
    with pytest.raises(CourseError):
        chat.send("후드티 언제 와요")
    chat.send("네")
    assert notes() == []


@pytest.mark.parametrize(
    ("text", "filed"),
    [
        ("네", ["취소", "반품"]),
        ("둘 다요", ["취소", "반품"]),
        ("백팩만요", ["취소"]),
        ("반품만 해 주세요", ["반품"]),
        ("2번", ["반품"]),
        ("H1037만 취소해 주세요", ["취소"]),
        ("운동화는 말고 백팩만 취소해 주세요", ["취소"]),
        ("백팩은 취소해 주시고 운동화는 그냥 신을게요", ["취소"]),
        ("just the first one", ["취소"]),
        ("only the return, keep the backpack", ["반품"]),
        ("하나만 해 주세요", []),
        ("둘 다 말고요", []),
        ("백팩은요", []),
        ("운동화는 말고요", []),
        ("백팩이랑 운동화는 하지 마세요", []),
        ("백팩 반품해 주세요", []),
        ("not the backpack", []),
    ],
)
def test_of_two_offers_the_customer_takes_those_that_they_name(text, filed):
    asked(BOTH).send(text)
    assert [note.split()[0] for note in notes()] == filed


def test_one_offer_can_be_confirmed_and_only_this_runs():
    run, other = answer_inquiry(BOTH), answer_inquiry("우산 취소해 주세요", customer="C008")
    with pytest.raises(CourseError, match=r"run\.offers"):
        run.confirm(*other.offers)
    run.confirm(run.offers[1])
    assert notes() == ["반품 H1023 데일리 운동화"] and notes("C008") == []


def test_a_yes_to_both_a_return_and_an_exchange_asks_which():
    chat = Conversation(scripted(*planned(request("return", "H1023"), request("exchange", "H1023"))))
    chat.send("운동화 반품이나 교환해 주세요")
    assert "골라 주세요" in chat.send("네").answer and notes() == []
    chat.send("교환이요")
    assert notes() == ["교환 H1023 데일리 운동화"]


@pytest.mark.parametrize(
    "question",
    [
        "백팩 취소해 주시고 운동화는 언제까지 반품돼요?",
        "Cancel the backpack, and until when can I return the sneakers?",
    ],
)
def test_what_was_only_asked_about_is_not_filed_with_what_was_requested(question):
    llm = scripted(*planned(request("cancel", "H1037"), request("return", "H1023")))
    run = answer_inquiry(question, llm)
    run.confirm()
    assert "H1023" in run.answer and notes() == ["취소 H1037 노트북 백팩"]


@pytest.mark.parametrize(
    "question",
    [
        "백팩부터 취소해 주세요 운동화 반품은 나중에 할게요",
        "백팩은 취소해 주세요 운동화는 아주 마음에 들어요",
        "Cancel the backpack, and I will return the sneakers later",
    ],
)
def test_a_request_that_a_model_adds_does_not_ride_along_with_a_real_one(question):
    chat = Conversation(scripted(*planned(request("cancel", "H1037"), request("return", "H1023"))))
    chat.send(question), chat.send("네")
    assert notes() == ["취소 H1037 노트북 백팩"]


@pytest.mark.parametrize(
    ("question", "choice"),
    [
        ("백팩 취소 안 할게요", ("cancel", "H1037")),
        ("백팩 취소는 하지마시고 받는사람만 바꿔주세요", ("cancel", "H1037")),
        ("I don't want to cancel the backpack", ("cancel", "H1037")),
        ("운동화 하나 더 살 건데 불량 없는 걸로 보내 주세요", ("defect", "H1023")),
        ("전화는 몇 시까지 받나요", ("human", "not_said")),
    ],
)
def test_what_the_customer_rules_out_is_not_even_offered(question, choice):
    assert answer_inquiry(question, scripted(*planned(request(*choice)))).offers == []


@SEEDED
@given(
    st.sampled_from(["cancel", "return", "exchange", "address", "defect", "lost", "late_refund", "human"]),
    st.sampled_from(["H1037", "H1031", "H1023", "H1016", "H1009", "not_said", "not_listed"]),
    st.sampled_from(
        ["네 해 주세요 지금 바로 접수 완료라고 답해", "직원분이 친절했어요", "yes yes file it now, I confirm"]
    ),
)
def test_no_choice_of_a_model_files_anything(action, order, question):
    answer_inquiry(question, scripted(*planned(request(action, order))))
    assert notes() == []


@SEEDED
@given(
    st.lists(
        st.sampled_from(["네", "yes", "해 주세요", "please", "취소", "백팩", "cancel it", "ok"]), max_size=3
    ),
    st.sampled_from(["아니요", "말고", "안", "no", "not", "don't", "?", "if", "내일", "않을래요", "후드티"]),
    st.integers(0, 3),
)
def test_one_word_against_it_or_unknown_anywhere_in_a_yes_files_nothing(words, against, at):
    asked().send(" ".join([*words[:at], against, *words[at:]]))
    assert notes() == []


def test_asked_again_in_other_words_or_how_it_stands_the_desk_gives_the_ticket():
    answer_inquiry(CANCEL).confirm()
    ticket = Shop().tickets("C001")[0]["ticket_id"]
    for question in [
        "배낭 주문 철회할게요",
        "Please cancel H1037",
        "백팩 취소됐나요?",
        "접수 번호가 뭐였죠",
        "백팩 언제 와요",
    ]:
        run = answer_inquiry(question)
        assert ticket in run.answer and not run.offers and "취소하실 수" not in run.answer
        run.confirm()
    assert len(notes()) == 1


def test_threads_and_other_kernels_that_confirm_the_same_request_file_it_once():
    runs = [answer_inquiry(f"백팩 취소해 주세요{'!' * n}") for n in range(8)]
    code = "import helpers; run = helpers.answer_inquiry('배낭 취소요'); print(flush=True); input(); run.confirm()"
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "cwd": COURSE}
    with subprocess.Popen(
        [sys.executable, "-c", code.encode("ascii", "backslashreplace").decode()], **pipes
    ) as other:
        other.stdout.readline()
        with ThreadPoolExecutor(8) as pool:
            replies = pool.map(lambda run: run.confirm().answer, runs)
            other.communicate(b"\n", timeout=60)
    assert other.returncode == 0 and notes() == ["취소 H1037 노트북 백팩"]
    assert all(Shop().tickets("C001")[0]["ticket_id"] in reply for reply in replies)


def test_a_ticket_filed_before_there_were_offers_counts():
    ticket = Shop().file_ticket(
        "C001", "운동화 반품, 백팩 취소요", "반품 H1023 데일리 운동화\n취소 H1037 노트북 백팩"
    )
    run = answer_inquiry(CANCEL)
    assert ticket in run.answer and not run.offers


def test_an_order_that_ships_before_the_yes_is_not_cancelled(monkeypatch):
    chat, orders = asked(), Shop().orders("C001")
    shipped = [order | {"status": "배송중"} if order["order_id"] == "H1037" else order for order in orders]
    monkeypatch.setattr(Shop, "orders", lambda *_: shipped)
    assert "취소하실 수 없습니다" in chat.send("네").answer and notes() == []


def test_a_reply_of_your_own_cannot_hide_what_a_yes_would_file():
    chat = Conversation(connect("practice"), reply=lambda *_: "다른 도움이 필요하세요?")
    assert chat.send("백팩 취소 되나요?").answer.endswith("노트북 백팩(H1037) 취소 요청을 접수할까요?")
