"""A user's file or schema is read rightly, or the message names the cause."""

import io
import time

import pytest
from openpyxl import Workbook
from pydantic import BaseModel, Field, RootModel

from helpers import (
    CourseError,
    PlanTask,
    Variant,
    answer_inquiry,
    load_inquiries,
    make_plan,
    request_diff,
    show,
)

ONE, TWO = "운동화 언제 도착하나요", "반품 배송비는 얼마인가요"


def loaded(tmp_path, text):
    (tmp_path / "mine.csv").write_text(text, encoding="utf-8")
    return [inquiry.text for inquiry in load_inquiries(tmp_path / "mine.csv")]


@pytest.mark.parametrize(
    "text",
    [
        f"고객 문의 (3월),,\n접수번호,고객명,상담내용\n1,가,{ONE}\n2,나,{TWO}\n",
        f"고객 문의 내용\n{ONE}\n{TWO}\n",
    ],
)
def test_titles_and_headers_are_not_inquiries(tmp_path, text):
    assert loaded(tmp_path, text) == [ONE, TWO]


@pytest.mark.parametrize("header", ["제목,내용", "상담 내용,내용"])
def test_two_likely_columns_are_a_question(tmp_path, header):
    with pytest.raises(CourseError, match="column="):
        loaded(tmp_path, f"{header}\n{ONE},내일 도착합니다\n")


def test_a_stray_cell_in_the_far_corner_costs_no_time(tmp_path):
    book = Workbook()
    book.active["A1"], book.active["A2"], book.active["XFD1048576"] = "문의", ONE, " "
    book.save(tmp_path / "far.xlsx")
    started = time.process_time()
    assert [inquiry.text for inquiry in load_inquiries(tmp_path / "far.xlsx")] == [ONE]
    assert time.process_time() - started < 5


class Branch(PlanTask):
    subtasks: list["Branch"] = []


class Tree(BaseModel):
    tasks: list[Branch]


class Fixed(BaseModel):
    tasks: tuple[PlanTask, ...]


class Bare(RootModel[list[PlanTask]]):
    pass


class Defaulted(BaseModel):
    tasks: list[PlanTask] = Field(default_factory=list)


def test_a_recursive_task_gets_a_warning():
    with pytest.warns(match="Branch"):
        make_plan(ONE, schema=Tree)


@pytest.mark.parametrize("schema", [Fixed, Bare, Defaulted])
def test_as_python_gives_the_same_request(schema):
    names = {"__name__": "__main__"}
    exec(Variant(schema).as_python(), names)
    assert request_diff(schema, names[schema.__name__]).same


def test_a_run_prints_to_a_cp949_pipe(monkeypatch):
    monkeypatch.setattr(
        "sys.stdout", pipe := io.TextIOWrapper(io.BytesIO(), encoding="cp949", write_through=True)
    )
    show(answer_inquiry(ONE))
    assert ONE in pipe.buffer.getvalue().decode("cp949")
