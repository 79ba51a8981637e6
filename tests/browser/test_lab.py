"""The description lab in real JupyterLab, against a stand-in server."""

import threading

import nbformat
import pytest
from openpyxl import load_workbook

from tests.support.jupyterlab import chromium_path, jupyterlab
from tests.support.server import KEY, gemini_reply

pytestmark = [pytest.mark.browser, pytest.mark.skipif(not chromium_path(), reason="needs Chromium")]

MARKUP = "<b id=from-file>환불</b> $1 또는 $2 되나요"
TEXTS = [MARKUP, "=1+1 행사 하나요", *(f"주문 {number}번 언제 와요" for number in range(10))]


def test_edit_upload_run_stop_resume_export(tmp_path, server):
    expect = pytest.importorskip("playwright.sync_api").expect
    expect.set_options(timeout=60_000)
    go_on = threading.Event()

    def reply(request):
        if len(server.requests) > 9:
            go_on.wait(120)
        words = "확인 " * (9 if "at length" in str(request.body) else 1) + "<i id=from-model>!</i>"
        return gemini_reply(
            {"tasks": [{"task_type": "주문조회", "instruction": words, "depends_on_previous": False}]}
        )

    server.replies = [reply]
    cell = nbformat.v4.new_code_cell("from helpers import description_lab\ndescription_lab()")
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    nbformat.write(nbformat.v4.new_notebook(cells=[cell], metadata=kernel), tmp_path / "lab.ipynb")
    lines = ["3월 문의", "번호;고객의 말", *(f"{number};{text}" for number, text in enumerate(TEXTS))]
    (tmp_path / "mine.csv").write_bytes("\r\n".join(lines).encode("cp949"))
    settings = {"HARU_ENGINE": "gemini", "GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": server.url}

    with jupyterlab(tmp_path, settings) as lab:
        page = lab.open("lab.ipynb")
        lab.run_all()
        output = page.locator(".jp-OutputArea")

        def press(name):
            output.get_by_role("button", name=name).click()

        output.locator("textarea:visible").nth(2).fill("Say it at length")
        expect(output).to_contain_text("tasks[].instruction.description")
        output.get_by_text("B as Python").click()
        page.context.grant_permissions(["clipboard-read", "clipboard-write"])
        press("Copy")
        assert 'description="Say it at length"' in page.evaluate("navigator.clipboard.readText()")

        (tmp_path / "huge.csv").write_bytes(b"x" * 12_000_000)
        with page.expect_file_chooser() as chooser:
            press("Upload a file")
        chooser.value.set_files(tmp_path / "huge.csv")
        expect(output.get_by_text("load_inquiries(").locator("visible=true")).to_contain_text("MB")
        with page.expect_file_chooser() as chooser:
            press("Upload a file")
        chooser.value.set_files(tmp_path / "mine.csv")
        expect(output).to_contain_text("Which column of mine.csv")
        output.locator("select", has_text="고객의 말").select_option(label="고객의 말")
        expect(output).to_contain_text("their text goes to Google")
        expect(output).to_contain_text("Requests to send: 36")
        assert not server.requests

        press("Run")
        expect(output).to_contain_text("9 of 36 trials")
        press("Stop")
        expect(output).to_contain_text("Stopping.")
        go_on.set()
        expect(output).to_contain_text("have no answer yet")
        assert len(server.requests) < 36
        expect(output).to_contain_text(f"({len(server.requests)} already saved)")

        press("Run")
        expect(output).to_contain_text("No request needs to go to a server")
        assert len(server.requests) == 36
        expect(output.locator("img[alt]")).to_be_visible()
        expect(output.get_by_role("cell", name=MARKUP)).to_have_count(
            2
        )  # in the file's card and beside its plans
        expect(output).to_contain_text("<i id=from-model>")
        assert page.locator("#from-file, #from-model").count() == 0

        press("Export")
        expect(output).to_contain_text("trials.xlsx")

        # Running the cell again removes the Stop button, so it has to stop the run.
        go_on.clear()
        output.get_by_text("Take fresh samples").click()
        expect(output).to_contain_text("Requests to send: 36")
        press("Run")
        expect(output).to_contain_text("0 of 36 trials")
        lab.run_all()
        expect(output).to_contain_text("B is still the same as A")
        go_on.set()
        page.wait_for_timeout(3000)
        assert len(server.requests) <= 36 + 4  # those that were already under way
    cells = [row[0] for row in load_workbook(tmp_path / "trials.xlsx").active.iter_rows(min_row=2)]
    assert {(cell.value, cell.data_type) for cell in cells} == {(text, "s") for text in TEXTS}
