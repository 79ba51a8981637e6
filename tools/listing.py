"""What a reader sends after typing the book's code into a lesson. The code itself is not in this project."""

import ast
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import helpers
from helpers.course.lessons import source

from .cells import run_cell

INQUIRIES = (
    "제가 산 운동화 언제까지 교환돼요? 검정 270 재고는 있나요?",
    "운동화 환불해 주세요",
    "감사합니다",
    "후드티 언제 와요",
)


def _after(number: str, *ids: str) -> dict[str, Any]:
    """The names that these cells of a lesson leave behind."""
    names: dict[str, Any] = {"__name__": "__main__"}
    for cell in source.read(source.lessons([number])[0]):
        if cell.id in ids:
            run_cell(cell.versions["code"], names)
    return names


def ask_listing(code: str) -> None:
    """Plan the lessons' inquiries with the classes, the call, and both. Then run the last plans."""
    both = ast.parse(code).body
    classes = [part for part in both if isinstance(part, ast.ClassDef)]
    call = [part for part in both if not isinstance(part, ast.ClassDef)]
    with ThreadPoolExecutor(len(INQUIRIES)) as pool:
        for typed in (classes, call, both):
            names = _after("03", "connect", "make-plan")
            run_cell("\n".join(map(ast.unparse, typed)), names)
            plans = list(pool.map(names["make_plan"], INQUIRIES))
        list(pool.map(helpers.run_plan, plans, INQUIRIES))
    names = _after("04", "connect", "worker")
    for task in plans[0].tasks:
        if task.task_type == helpers.TaskType.STOCK_CHECK:
            names["worker_stock"](task, names["ctx"])
