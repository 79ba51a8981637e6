"""Lessons 00 to 05 keep to their budgets, and the pages that lead through them lead somewhere."""

import ast
import re
from itertools import pairwise

import pytest

import helpers
from helpers.base.paths import COURSE
from helpers.course.lessons.source import lessons, read
from tests.support.lessons import cells_of, run_cell, run_lesson
from tests.support.server import KEY, gemini_error, quota_error

CHAPTER = ["00", "01", "02", "03", "04", "05"]
MAIN_ROAD = [*CHAPTER, "07", "06", "11", "14"]
THE_BOOKS = {"TaskType", "PlanTask", "Plan", "make_plan", *(w.__name__ for w in helpers.WORKERS.values())}


def prose(number, language="en"):
    return "\n".join(cell.versions[language] for cell in read(lessons([number])[0]) if not cell.is_code)


def test_they_import_at_most_fourteen_names_beyond_the_books():
    code = "\n".join(text for n in CHAPTER for cell in cells_of(n) for text in cell.versions.values())
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    names = {alias.name for node in imports if node.module == "helpers" for alias in node.names}
    assert len(names - THE_BOOKS - {"quiz"}) <= 14  # the quiz comes after the chapter


def test_they_fit_ninety_minutes():
    assert sum(int(re.search(r"About (\d+) minutes", prose(n))[1]) for n in CHAPTER) <= 90
    assert sum(len(cells_of(n)) for n in CHAPTER) <= 48
    assert sum(len(prose(n).split()) for n in CHAPTER) <= 3250
    assert all("Five-minute path" in prose(n) and "5분 코스" in prose(n, "ko") for n in CHAPTER)


def test_they_send_at_most_25_requests_to_a_model_that_plans_as_the_recorded_one_did(server, monkeypatch):
    recorded = 0
    for number in CHAPTER:
        with helpers.measure() as cost:
            run_lesson(number)
        recorded += cost.requests
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    for number in CHAPTER:
        run_lesson(number)
    assert 15 < len(server.requests) <= 25 and 15 < recorded <= 25


@pytest.mark.parametrize("status", [400, 429])
def test_after_a_key_or_quota_error_the_advice_works_as_typed(status, server, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    names = run_lesson("03", until="plan")
    refusal = (
        quota_error("Day") if status == 429 else gemini_error(400, "INVALID_ARGUMENT", "API key not valid")
    )
    server.replies = [refusal]
    with pytest.raises(helpers.CourseError) as raised:
        names["make_plan"]("후드티 언제 와요")
    if status == 429:
        run_cell(re.search("`(.+?)`", str(raised.value))[1], names)
    else:
        assert "first cell again" in str(raised.value)
        monkeypatch.setenv("GEMINI_API_KEY", "")
        run_cell(cells_of("03")[0].versions["code"], names)
    assert names["make_plan"]("후드티 언제 와요").tasks and len(server.requests) == 1


def test_the_first_cell_gives_a_short_plan_and_a_reply_that_answers_both_questions():
    run = run_cell(cells_of("00")[0].versions["code"], {})
    assert sorted(step.task.task_type for step in run.steps) == ["재고확인", "주문조회"]
    assert run.ok and "8b" in run.source and "4월 18일까지 교환" in run.answer and "3개" in run.answer


def test_the_last_cell_runs_alone_and_holds_nothing_that_was_not_shown_before():
    *_, whole, quiz = (cell.versions["code"] for cell in cells_of("05"))
    assert quiz.endswith("quiz()")
    names = {"__name__": "__main__"}
    run_cell(whole, names)
    assert all("8b" in exchange.source for exchange in names["llm"].exchanges)
    assert "검정 270 재고는 3개" in helpers.write_reply(names["question"], names["steps"])
    earlier = [cell.versions["code"] for n in CHAPTER for cell in cells_of(n) if cell.id != "whole"]
    shown = {ast.dump(node) for code in earlier for node in ast.parse(code).body}
    defined = [node for node in ast.parse(whole).body if isinstance(node, ast.ClassDef | ast.FunctionDef)]
    assert len(defined) == 6 and {ast.dump(node) for node in defined} <= shown
    assert len(whole.splitlines()) <= 85


@pytest.mark.parametrize(("language", "readme"), [("en", "README.md"), ("ko", "README.ko.md")])
def test_the_readme_and_each_last_line_follow_the_main_road(language, readme):
    listed = re.findall(r"(?m)^\| \[(\d\d) ", (COURSE / readme).read_text(encoding="utf-8"))
    assert listed == [*MAIN_ROAD, "08", "09", "10", "12", "13"]
    for here, there in pairwise(MAIN_ROAD):
        assert prose(here, language).strip().endswith(f"({lessons([there])[0].stem}.ipynb)")


@pytest.mark.parametrize(("language", "page"), [("en", "chapter.md"), ("ko", "chapter.ko.md")])
def test_the_page_beside_the_book_names_headings_that_exist(language, page):
    named = re.findall(r"\[(\d\d) · (.+?)\]", (COURSE / "docs" / page).read_text(encoding="utf-8"))
    assert len(named) >= 11
    assert [pair for pair in named if f"## {pair[1]}\n" not in prose(pair[0], language)] == []


def test_the_readme_quotes_the_recorded_run():
    run = run_cell(cells_of("00")[0].versions["code"], {})
    for readme in ("README.md", "README.ko.md"):
        text = re.sub(r"[\s>]", "", (COURSE / readme).read_text(encoding="utf-8"))
        assert re.sub(r"\s", "", run.answer) in text
