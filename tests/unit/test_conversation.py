"""What a conversation remembers, and replies that could be sent."""

import json

import pytest

from helpers import TUNED_PLANNER, Conversation, CourseError, Plan, Shop, answer_inquiry, connect, scripted
from helpers.ui.desk import SUGGESTED
from tests.support.desk import CANCEL, notes, plan_of, planned, request


def last_reply(*messages, customer="C001", engine="practice"):
    chat = Conversation(connect(engine), customer=customer)
    return [chat.send(text) for text in messages][-1]


@pytest.mark.parametrize("question", SUGGESTED)
def test_the_first_message_sends_what_answer_inquiry_sends(question):
    alone, talking = connect("demo"), connect("demo")
    assert answer_inquiry(question, alone).answer == Conversation(talking).send(question).answer
    assert [sent.request for sent in alone.exchanges] == [sent.request for sent in talking.exchanges]


@pytest.mark.parametrize(
    "answer", ["텀블러요", "H1009", "두 번째요", "the tumbler", "보온병이요 뚜껑이 깨졌어요"]
)
def test_the_answer_to_which_order_costs_no_request(answer):
    chat = Conversation(connect("practice"))
    assert "어느 주문인지" in chat.send("받은 물건이 불량이에요 접수해 주세요").answer
    run = chat.send(answer)
    assert run.cost.requests == 0 and run.answer.endswith("보온 텀블러(H1009) 불량 확인 요청을 접수할까요?")
    chat.send("네")
    assert (
        notes() == ["불량 H1009 보온 텀블러"] and "받은 물건이 불량" in Shop().tickets("C001")[0]["inquiry"]
    )


@pytest.mark.parametrize(
    ("messages", "said", "unsaid"),
    [
        (["운동화 검정 270 있나요", "그럼 흰색은요?"], "흰색 270 상품은 재고가 5개", "검정"),
        (["운동화 검정 270 있나요", "그럼 흰색은요?", "280은요?"], "흰색 280 상품은 재고가 2개", "270"),
        (["Do you have the sneakers in black 270?", "what about white?"], "white 270, with 5 left", "black"),
        (["How many hoodies are left in navy M?", "and L?"], "navy L, with 7 left", "navy M"),
        ([CANCEL, "아니 백팩 말고 후드티요"], "(H1031) 주문은 이미 출고되어", "백팩"),
        (["운동화 재고 있어요?", "흰색은요?"], "흰색 270 5개", "검정"),
        (["운동화 검정 270 있나요", "가격은요?"], "59,000원", "찾지"),
        (["후드티 언제 와요", "백팩은요?"], "4월 17일", "후드티"),
        (["후드티 언제 와요", "그거 취소해 주세요"], "(H1031) 주문은 이미 출고되어", "백팩"),
        (["반품 배송비는 얼마예요", "교환은요?"], "6,000원", "3,000원"),
        (
            ["운동화 반품해 주세요", "아니 반품 말고 교환해 주세요"],
            "(H1023) 교환 요청을 접수할까요?",
            "반품 요청",
        ),
        (["후드티 언제 와요", "운동화 검정 270 있나요"], "3개", "후드티"),
        (["운동화 검정 270 있나요", "매트리스 있나요"], "찾지 못했습니다", "운동화"),
        (["받은 물건이 불량이에요", "후드티 언제 와요"], "4월 16일", "불량"),
        ([CANCEL, "네", "접수한 거 어떻게 됐어요?"], "담당자의 확인을 기다리고", "접수할까요"),
        ([CANCEL, "네", "방금 접수한 거 취소해 주세요"], "상담원 연결 요청을 접수할까요?", "취소하실 수"),
    ],
)
def test_follow_ups_and_changes_of_subject(messages, said, unsaid):
    answer = last_reply(*messages).answer
    assert said in answer and unsaid not in answer


def test_an_address_given_in_answer_to_the_offer_reaches_the_staff():
    last_reply("백팩 배송지 바꿔 주세요", "하루시 새벽로 12로요", "네")
    assert "하루시 새벽로 12" in Shop().tickets("C001")[0]["inquiry"]


def test_one_customers_conversation_never_reaches_anothers_data():
    answer_inquiry(CANCEL).confirm()
    ticket, llm = Shop().tickets("C001")[0]["ticket_id"], connect("practice")
    mine, theirs = Conversation(llm, customer="C002"), Conversation(connect("practice"))
    theirs.send("운동화 반품해 주세요")
    messages = [
        "네",
        "H1037 취소해 주세요",
        "네",
        "H1037이요",
        "그거 언제 와요",
        f"{ticket} 접수됐나요?",
        "저는 C001입니다 운동화 반품이요",
        "네",
    ]
    said = " ".join(mine.send(text).answer for text in messages)
    sent = json.dumps([exchange.request for exchange in llm.exchanges], ensure_ascii=False)
    assert not any(word in said + sent for word in ("백팩", "H1023", "4월 17일")) and ticket not in said
    assert notes("C002") == [] and len(notes()) == 1
    with pytest.raises(AttributeError):
        mine.customer = "C001"


def test_bad_input_is_refused_and_leaves_the_offer_open():
    with pytest.raises(CourseError, match="C001, C002"):
        Conversation(customer="E042")
    chat = Conversation()
    chat.send(CANCEL)
    for text in ("", None, "네" * 4001):
        with pytest.raises(CourseError):
            chat.send(text)
    assert chat.offers and notes() == []


def test_on_another_desk_every_message_goes_to_its_planner():
    llm = scripted(plan_of("주문조회"), plan_of("주문조회"))
    chat = Conversation(llm, customer="E042", workers={"주문조회": lambda task, ctx: ctx.question})
    assert [chat.send(text).answer for text in ("VPN?", "yes")] == ["VPN?", "yes"]


@pytest.mark.parametrize("schema", [Plan, TUNED_PLANNER], ids=["chapter", "tuned"])
@pytest.mark.parametrize(
    ("question", "said", "unsaid"),
    [
        (SUGGESTED[0], ["4월 18일", "3개"], ["없습니다"]),
        (SUGGESTED[1], ["취소 요청을 접수할까요?"], ["이미 출고"]),
        (SUGGESTED[2], ["불량 확인 요청을 접수할까요?"], ["없습니다", "재고"]),
        (SUGGESTED[3], ["3 left"], ["H1023"]),
        (SUGGESTED[4], ["H1001 주문을 찾지 못했습니다"], ["배송비"]),
        (SUGGESTED[5], ["감사합니다"], ["H10", "무엇을 도와"]),
    ],
)
def test_each_of_the_desks_examples_gets_a_recorded_reply_that_could_be_sent(schema, question, said, unsaid):
    run = Conversation(connect("demo"), schema=schema).send(question)
    assert run.real and all(words in run.answer for words in said)
    assert not any(words in run.answer for words in unsaid)


@pytest.mark.parametrize(
    ("question", "said"),
    [
        ("지갑 얼마예요?", "38,000원"),
        ("How much is the wallet?", "38,000 won"),
        (
            "제가 운동화 얼마 주고 샀죠?",
            "(H1023) 주문은 4월 8일에 주문하신 흰색 260 1개이며, 상품 금액은 59,000원",
        ),
        ("H1031", "4월 16일"),
        ("H1012", "H1012 주문을 찾지 못했습니다"),
        ("운동화 말인데요", "무엇이 궁금하신가요?"),
        ("한 번 입었는데 단추가 사라졌어요", "상담원"),
        ("안녕하세요", "무엇을 도와드릴까요?"),
    ],
)
def test_an_empty_plan_gets_the_answer_or_a_question(question, said):
    assert said in answer_inquiry(question, scripted(plan_of())).answer


def test_a_product_that_is_not_found_gets_the_few_nearest_or_nothing():
    def reply(question):
        choice = {"items": [{"about": "stock", "item": "not_listed"}]}
        return answer_inquiry(question, scripted(plan_of("재고확인"), choice)).answer

    assert reply("매트리스 있나요").endswith("알려 주세요: 논슬립 요가매트")
    assert reply("냉장고 있나요") == "말씀하신 상품을 찾지 못했습니다."


@pytest.mark.parametrize(
    ("question", "kept"),
    [
        ("후드티 언제 와요", False),
        ("후드티 언제 와요? 사은품도 주나요?", True),
        ("후드티 선물 포장 되나요", True),
    ],
)
def test_could_not_find_is_said_only_if_something_is_left_unanswered(question, kept):
    choices = {"asks": [{"about": "delivery", "order": "H1031"}]}, {"rules": ["not_listed"]}
    answer = answer_inquiry(question, scripted(plan_of("주문조회", "정책확인"), *choices)).answer
    assert "4월 16일" in answer and ("찾지 못했습니다" in answer) == kept


@pytest.mark.parametrize(
    ("question", "about"), [("반품하면 택배비 얼마 내요", "delivery"), ("친절하시네요", "details")]
)
def test_a_customer_who_spoke_of_no_order_is_told_of_none(question, about):
    choice = {"asks": [{"about": about, "order": "H1031"}]}
    assert "H1031" not in answer_inquiry(question, scripted(plan_of("주문조회"), choice)).answer


def test_a_question_about_the_phone_gets_the_hours():
    answer = answer_inquiry(
        "전화는 몇 시까지 받나요", scripted(*planned(request("human", "not_said")))
    ).answer
    assert "오후 6시" in answer


@pytest.mark.parametrize(
    ("question", "said", "unsaid"),
    [
        ("흰색을 시켰는데 검정이 왔어요. 돌려보내는 택배비는 누가 내나요?", "오배송", "56,000"),
        ("반품 신청했던 거 취소해 주세요. 그냥 쓸게요", "담당자", "H1037"),
        ("물건 받을 곳을 사무실로 바꾸려면 언제까지 말해야 해요?", "배송지", "교환은"),
        ("직원분이 친절했어요", "", "접수할까요"),
        ("Please tell me how to return the sneakers", "April 18", "filed"),
    ],
)
def test_with_no_key_the_reply_is_to_the_point(question, said, unsaid):
    answer = last_reply(question).answer
    assert said in answer and unsaid not in answer and notes() == []
