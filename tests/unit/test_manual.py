"""The manual's snippets run, its links reach their headings, and the Korean main road stays in Korean."""

import re

import pytest
from openpyxl import Workbook

from helpers.base.paths import COURSE, NOTEBOOKS
from helpers.commands.record.counting import answer
from helpers.course.lessons.source import lessons, read
from tests.support.server import KEY

PAGES = [*COURSE.glob("README*.md"), *(COURSE / "docs").rglob("*.md")]
MAIN_ROAD = ["00", "01", "02", "03", "04", "05", "07", "06", "11", "14"]
READERS_OWN = """
from typing import Literal
from pydantic import BaseModel

class Ticket(BaseModel):
    category: Literal["card", "fee"]
"""


def snippets(page):
    return re.findall(r"(?ms)^```python\n(.*?)^```", page.read_text(encoding="utf-8"))


def prose(lesson, language):
    return "\n".join(cell.versions[language] for cell in read(lesson) if not cell.is_code)


@pytest.mark.slow
@pytest.mark.parametrize("page", [page for page in PAGES if snippets(page)], ids=lambda page: page.name)
def test_a_pages_snippets_run_in_order(page, server, tmp_path, monkeypatch):
    server.replies = [lambda request: (200, answer(request.body))]
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    rows = [f"Question {number},{('card', 'fee')[number % 2]}" for number in range(16)]
    (tmp_path / "mail.csv").write_text("\n".join(["text,category", *rows]), encoding="utf-8")
    book = Workbook()
    book.active.title = "3월"
    book.active.append(["문의", "고객의 말"])
    book.active.append(["언제 와요", "아직 안 왔어요"])
    book.save(tmp_path / "문의.xlsx")
    exec(READERS_OWN, names := {})
    before = set(names)
    for code in snippets(page):
        exec(code, names)
    assert set(names) > before


def test_every_link_to_a_heading_reaches_one():
    texts = [(page.parent, page, page.read_text(encoding="utf-8")) for page in PAGES]
    texts += [(NOTEBOOKS, None, prose(lesson, language)) for lesson in lessons() for language in ("en", "ko")]
    dead = []
    for folder, own, text in texts:
        for path, anchor in re.findall(r"\]\(([\w./-]+\.md)?#([\w-]+)\)", text):
            target = (folder / path if path else own).read_text(encoding="utf-8")
            headings = re.findall(r"(?m)^#+ (.+)", target)
            if anchor not in [re.sub(r"[^\w -]", "", one.lower()).replace(" ", "-") for one in headings]:
                dead.append(f"{path}#{anchor}")
    assert dead == []


@pytest.mark.parametrize("lesson", lessons(MAIN_ROAD), ids=lambda lesson: lesson.stem)
def test_the_korean_main_road_links_only_to_korean_pages(lesson):
    pages = re.findall(r"\]\(([\w./-]+\.md)[#)]", prose(lesson, "ko"))
    assert [page for page in pages if not page.endswith(".ko.md")] == []
