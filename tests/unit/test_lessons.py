"""The notebooks match their sources, and what a lesson writes out matches what `helpers` offers."""

import ast
import re

import nbformat
import pytest

import helpers
from helpers.base.paths import NOTEBOOKS
from helpers.course.lessons.editions import EDITIONS, assemble
from helpers.course.lessons.source import lessons, read
from tests.support.lessons import run_lesson

every_lesson = pytest.mark.parametrize("lesson", lessons(), ids=lambda path: path.name[:2])


def outline(notebook):
    return [(cell.id, cell.cell_type, cell.source, cell.metadata) for cell in notebook.cells]


@every_lesson
@pytest.mark.parametrize("edition", EDITIONS)
def test_the_notebook_is_built_from_its_source_and_was_run(lesson, edition):
    saved = nbformat.read(NOTEBOOKS / edition / f"{lesson.stem}.ipynb", as_version=4)
    assert outline(saved) == outline(assemble(lesson, edition)), (
        f"stale: python -m tools.build {lesson.name[:2]}"
    )
    assert all(cell.execution_count for cell in saved.cells if cell.cell_type == "code")
    assert "widgets" not in saved.metadata
    assert "vnd.jupyter.widget" not in str(saved)


@every_lesson
def test_a_lesson_imports_public_names_alone(lesson):
    code = "\n".join(text for cell in read(lesson) if cell.is_code for text in cell.versions.values())
    imports = [node for node in ast.walk(ast.parse(code)) if isinstance(node, ast.ImportFrom)]
    ours = [node for node in imports if node.module.startswith("helpers")]
    assert {node.module for node in ours} == {"helpers"}
    assert {alias.name for node in ours for alias in node.names} <= set(helpers.__all__)


@every_lesson
def test_the_korean_is_korean(lesson):
    assert all(re.search("[가-힣]", cell.versions["ko"]) for cell in read(lesson) if not cell.is_code)


def test_lesson_02s_classes_are_the_ones_in_helpers():
    assert run_lesson("02")["Plan"].model_json_schema() == helpers.Plan.model_json_schema()


def test_lesson_03s_call_sends_what_helpers_sends():
    names = run_lesson("03")
    names["make_plan"]("후드티 언제 와요")
    helpers.make_plan("후드티 언제 와요")
    written_out, imported = names["llm"].exchanges[-2:]
    assert written_out.request == imported.request
    assert "tools" not in imported.request and "ORDER_LOOKUP" not in str(imported.request)


def test_lesson_04s_worker_says_what_the_model_chose_and_joins_the_three_from_helpers():
    names = run_lesson("04")
    assert names["WORKERS"] == {**helpers.WORKERS, helpers.TaskType.STOCK_CHECK: names["worker_stock"]}
    for item, left in helpers.Shop().search_stock("운동화").items():
        names["client"] = helpers.scripted({"item": item}).client
        assert names["worker_stock"](names["task"], names["ctx"]) == f"{item} 재고는 {left}개입니다."
    names["client"] = helpers.scripted({"item": "없음"}).client
    assert "찾지 못했습니다" in names["worker_stock"](names["task"], names["ctx"])


def test_lesson_05s_loop_does_what_run_plan_does():
    names = run_lesson("05", until="reply")
    written_out = [exchange.request for exchange in names["llm"].exchanges]
    run = helpers.answer_inquiry(names["question"])
    assert [step.result for step in names["steps"]] == [step.result for step in run.steps]
    assert [exchange.request for exchange in names["llm"].exchanges] == written_out * 2
