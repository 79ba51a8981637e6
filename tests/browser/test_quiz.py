import shutil

import pytest

from helpers.base.paths import NOTEBOOKS
from tests.support.jupyterlab import jupyterlab

pytestmark = pytest.mark.browser


def test_a_wrong_choice_links_to_the_cell_that_shows_the_answer(tmp_path):
    from playwright.sync_api import expect

    for name in ("02_plan_schema.ipynb", "05_sequential_execution.ipynb"):
        shutil.copy(NOTEBOOKS / name, tmp_path)
    with jupyterlab(tmp_path, height=800) as lab:
        page = lab.open("05_sequential_execution.ipynb")
        lab.run_all()
        page.get_by_label("It keeps the first four").check()
        page.get_by_role("button", name="Check my answers").click()
        mistake = page.locator(".haru-card .haru-card", has_text="✗ It keeps the first four")
        mistake.get_by_role("link", name="See it in lesson 02").click()
        page.wait_for_function("window.jupyterapp.shell.currentWidget.title.label.startsWith('02_')")
        page.wait_for_function("window.jupyterapp.shell.currentWidget.content.activeCell.model.id === 'nine'")
        expect(page.locator(".jp-Cell.jp-mod-active:visible")).to_be_in_viewport()
