import threading

from helpers import WORKERS, Plan, Shop, connect, desk, make_plan, show
from helpers.base.cards import Card, Code, Folded, Table, Text
from helpers.ui.show import as_card
from tests.support.desk import BOTH, CANCEL, notes
from tests.support.server import by_practice_rules, quota_error

HTML = "<img src=x onerror=alert(1)>"


def press(panel, question):
    panel.inquiry.value = question
    panel.send.click()
    panel.wait(30)
    return panel.result.value


def test_nothing_is_sent_until_the_button_is_pressed():
    llm, panel = connect(), desk()
    panel.inquiry.value, panel.customer.value = "원피스 환불 언제 돼요", "C002"
    assert llm.usage.requests == 0 and "H1012" in panel.orders.value
    shown = press(panel, panel.inquiry.value)
    assert all(
        words in shown
        for words in ("<details>", "Plan ·", "Evidence: H1012", "환불되지 않았습니다", "practice engine")
    )


def click(panel, button):
    button.click()
    panel.wait(30)


def test_the_chat_keeps_its_turns_and_a_double_click_on_yes_files_once():
    panel = desk()
    assert not panel.answers.children
    press(panel, CANCEL)
    assert panel.answers.children == (panel.yes, panel.no) and "H1037" in panel.yes.description
    assert panel.inquiry.value == "" and notes() == []
    click(panel, panel.yes), click(panel, panel.yes)
    assert notes() == ["취소 H1037 노트북 백팩"] and not panel.answers.children
    assert [panel.result.value.count(words) for words in ("haru-customer", "Your ticket is T-")] == [2, 1]


def test_no_a_new_conversation_and_another_customer_each_drop_the_offer():
    panel = desk()
    for drop in (panel.no.click, panel.restart.click, lambda: setattr(panel.customer, "value", "C008")):
        press(panel, CANCEL)
        drop(), panel.wait(30)
        click(panel, panel.yes), press(panel, "네")
    assert notes() == notes("C008") == []


def test_each_of_two_offers_has_a_button():
    panel = desk()
    press(panel, BOTH)
    _, _, second, _ = panel.answers.children
    click(panel, second)
    assert notes() == ["반품 H1023 데일리 운동화"]


def test_the_switch_changes_the_planner_and_keeps_the_conversation():
    llm, panel = connect(), desk()
    press(panel, "운동화 검정 270 있나요")
    panel.planner.value = "tuned"
    assert "흰색 270" in press(panel, "그럼 흰색은요?")
    assert ["topics" in str(exchange.request) for exchange in llm.exchanges] == [False, False, True, False]


def test_bad_input_is_explained_and_the_desk_goes_on():
    panel = desk()
    assert "The inquiry is empty" in press(panel, "")
    assert "H1031" in press(panel, "후드티 언제 와요")


def test_html_in_an_inquiry_stays_text():
    shown = press(desk(), f"{HTML} 환불해 주세요")
    assert "&lt;img" in shown and "<img" not in shown


def test_a_quota_error_is_shown_under_the_steps_so_far(server):
    server.gemini(by_practice_rules, by_practice_rules, quota_error("Day"))
    panel = desk()
    shown = press(panel, "지난주에 산 운동화 반품 되나요")
    assert shown.index("Evidence: H1023") < shown.index("daily limit") and not panel.send.disabled


def test_steps_appear_as_they_end_a_second_press_is_ignored_and_stop_stops():
    reached, release = threading.Event(), threading.Event()

    def held(task, ctx):
        reached.set()
        release.wait(30)
        return "확인함"

    panel = desk(question="운동화 검정 270으로 교환해 주세요", workers={**WORKERS, "재고확인": held})
    panel.send.click()
    assert reached.wait(30) and "Plan ·" in panel.result.value and "haru-customer" in panel.result.value
    panel.send.click()
    job = panel._job
    panel.stop.click()
    assert not panel.send.disabled  # while the worker still hangs
    release.set()
    job.join(30)
    assert "확인함" not in panel.result.value and "Stopped" in panel.result.value
    assert Shop().tickets("C001") == []


def test_the_desk_speaks_korean_and_has_a_static_form(monkeypatch):
    monkeypatch.setenv("HARU_LANG", "ko")
    panel = desk()
    assert panel.send.description == "보내기" and "문의가 비어" in press(panel, "")
    assert "상담 창구" in panel._repr_mimebundle_()["text/html"]


def test_every_block_of_a_card_escapes():
    card = Card(HTML, [Text(HTML), Code(HTML), Table([HTML], [[HTML]]), Folded(HTML, [])], HTML)
    assert "<img" not in card.html() and card.html().count("&lt;img") == card.text().count(HTML) == 7


def test_a_plan_says_what_produced_it(capsys):
    assert "practice engine" in as_card(make_plan("후드티 언제 와요")).source
    show(Plan(tasks=[{"task_type": "재고확인", "instruction": "손으로 쓴 것", "depends_on_previous": True}]))
    assert "unknown" in capsys.readouterr().out


def test_choosing_another_customer_clears_the_answer():
    panel = desk()
    assert "H1031" in press(panel, "후드티 언제 와요")
    panel.customer.value = "C010"
    assert panel.result.value == ""


def test_the_desk_follows_the_last_connect(server):
    panel = desk()
    server.gemini()
    assert "mock-001" in press(panel, "후드티 언제 와요")


def test_a_quota_wait_names_the_desks_own_stop(server):
    server.gemini(quota_error(delay="30s"))
    panel, waiting = desk(question="후드티 언제 와요"), threading.Event()
    panel.status.observe(lambda _: waiting.set(), "value")
    panel.send.click()
    assert waiting.wait(30) and "Stop" in panel.status.value and "■" not in panel.status.value
    panel.stop.click()
