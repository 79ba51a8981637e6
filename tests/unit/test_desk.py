import threading

from helpers import WORKERS, Plan, Shop, connect, desk, make_plan, show
from helpers.base.cards import Card, Code, Folded, Table, Text
from helpers.ui.show import as_card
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
        words in shown for words in ("Plan ·", "Evidence: H1012", "Reply to the customer", "practice engine")
    )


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
    assert reached.wait(30) and "Plan ·" in panel.result.value and "Reply" not in panel.result.value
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
    assert panel.send.description == "계획 세워 답하기" and "문의가 비어" in press(panel, "")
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
