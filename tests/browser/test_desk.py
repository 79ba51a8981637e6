import shutil

import pytest

from helpers.base.paths import NOTEBOOKS
from tests.support.jupyterlab import jupyterlab

pytestmark = pytest.mark.browser
LESSON = "05_sequential_execution.ipynb"
HTML = '<b id="bold">운동화</b><img src=x onerror="window.ran=1"> $1$ 환불해 주세요'


@pytest.mark.parametrize(
    ("edition", "button", "reply"),
    [("", "Plan and answer", "Reply to the customer"), ("ko", "계획 세워 답하기", "고객에게 보내는 답변")],
)
def test_the_desk_answers_what_is_typed(edition, button, reply, tmp_path):
    (tmp_path / edition).mkdir(exist_ok=True)
    shutil.copy(NOTEBOOKS / edition / LESSON, tmp_path / edition)
    with jupyterlab(tmp_path) as lab:
        page = lab.open(f"{edition}/{LESSON}".lstrip("/"))
        assert page.locator(".haru-card").count() > 5  # the saved outputs show before anything is run
        lab.run_all()
        desk = page.locator(".jp-OutputArea-output > .widget-vbox")

        def ask(question, expected):
            desk.locator("textarea").fill(question)
            desk.get_by_role("button", name=button).click()
            desk.locator(".haru-card .haru-card", has_text=reply).filter(has_text=expected).wait_for()

        desk.locator("select").select_option(index=1)
        ask("원피스 환불 언제 돼요", "플리츠 원피스")
        ask(HTML, "접수 번호")
        assert HTML in desk.inner_text()
        assert page.locator("#bold").count() == 0 and page.evaluate("window.ran") is None
        assert page.locator("[data-mime-type='application/vnd.jupyter.stderr']").count() == 0
