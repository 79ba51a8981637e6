import shutil
import threading

import nbformat
import pytest

from helpers.base.paths import NOTEBOOKS
from tests.support.jupyterlab import jupyterlab
from tests.support.server import KEY, by_practice_rules

pytestmark = pytest.mark.browser
LESSON = "05_sequential_execution.ipynb"
HTML = '<b id="bold">운동화</b><img src=x onerror="window.ran=1"> $1$ 원피스 환불해 주세요'


@pytest.mark.parametrize(
    ("edition", "button", "yes", "width"), [("", "Send", "Yes, file", 1150), ("ko", "보내기", "네, ", 390)]
)
def test_the_desk_answers_what_is_typed_and_files_at_the_yes(edition, button, yes, width, tmp_path):
    (tmp_path / edition).mkdir(exist_ok=True)
    shutil.copy(NOTEBOOKS / edition / LESSON, tmp_path / edition)
    with jupyterlab(tmp_path) as lab:
        page = lab.open(f"{edition}/{LESSON}".lstrip("/"))
        assert page.locator(".haru-card").count() > 5  # the saved outputs show before anything is run
        lab.run_all()
        page.set_default_timeout(30_000)
        page.set_viewport_size({"width": width, "height": 800})
        desk = page.locator(".haru-desk")

        def ask(question, expected):
            desk.locator("textarea").fill(question)
            desk.get_by_role("button", name=button).click()
            desk.get_by_text(expected).locator("visible=true").wait_for()

        desk.locator("select").first.select_option(index=1)
        ask("수건 언제 와요", "4월 16일")
        ask(HTML, "Shall we file")  # most of its words are English
        assert HTML in desk.inner_text() and "T-" not in desk.inner_text()
        assert desk.evaluate("box => box.scrollWidth <= box.clientWidth")
        desk.get_by_role("button", name=yes).dblclick()
        desk.get_by_text("Your ticket is T-").wait_for()
        desk.locator("summary:visible").last.click()
        desk.get_by_text("depends_on_previous").locator("visible=true").first.wait_for()
        assert page.locator("#bold").count() == 0 and page.evaluate("window.ran") is None
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0


def test_stop_frees_the_desk_within_a_second_while_the_server_hangs(tmp_path, server):
    from playwright.sync_api import expect

    asked, release = threading.Event(), threading.Event()
    server.replies = [lambda request: (asked.set(), release.wait(120), by_practice_rules(request))[-1]]
    cell = nbformat.v4.new_code_cell("from helpers import desk\ndesk(question='운동화 환불해 주세요')")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "desk.ipynb")
    with jupyterlab(tmp_path, {"GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": server.url}) as lab:
        output = lab.open("desk.ipynb").locator(".jp-OutputArea")
        lab.run_all()
        send = output.get_by_role("button", name="Send")
        send.click()
        expect(send).to_be_disabled(timeout=60_000)
        assert asked.wait(60)
        output.get_by_role("button", name="Stop").click()
        expect(send).to_be_enabled(timeout=1000)
        release.set()
        lab.page.wait_for_timeout(1000)
        assert len(server.requests) == 1 and "Stopped" in output.inner_text()


def test_a_double_click_changes_an_address_once(tmp_path):
    shutil.copy(NOTEBOOKS / "13_tasks_that_act.ipynb", tmp_path)
    with jupyterlab(tmp_path) as lab:
        page = lab.open("13_tasks_that_act.ipynb")
        lab.run_all()
        for outcome in ("changed", "already_done"):
            page.get_by_role("button", name="확인").click()
            page.locator(".widget-label", has_text=outcome).wait_for()


def test_a_declined_change_cannot_be_confirmed(tmp_path):
    from playwright.sync_api import expect

    shutil.copy(NOTEBOOKS / "13_tasks_that_act.ipynb", tmp_path)
    with jupyterlab(tmp_path) as lab:
        page = lab.open("13_tasks_that_act.ipynb")
        lab.run_all()
        page.get_by_role("button", name="거절").click()
        page.locator(".widget-label", has_text="declined").wait_for()
        expect(page.get_by_role("button", name="확인")).to_be_disabled()
