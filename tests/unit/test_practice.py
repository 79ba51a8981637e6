import asyncio
import enum
import unicodedata
from datetime import date
from typing import Literal

import pytest
from google.genai import types
from pydantic import BaseModel, Field, create_model

from benchmarks.practice import score
from helpers import CourseError, Plan, PlanTask, connect, load_inquiries, make_plan
from helpers.engines.practice.classifier import WEIGHTS
from tools.train_practice import training_set

QUESTION = "지난주에 산 운동화, 검정 270으로 교환되나요?"


def kinds(plan):
    return [task.task_type.value for task in plan.tasks]


def test_eighty_percent_right_on_inquiries_that_it_never_saw():
    held_out, taught = load_inquiries(), {row.text for row in training_set()}
    assert len(taught) >= 1500 and not taught & {row.text for row in held_out}
    assert sum(score(held_out)) / len(held_out) >= 0.80
    assert WEIGHTS.stat().st_size < 1_000_000


def test_short_questions():
    assert kinds(make_plan("운동화 있어요?")) == ["재고확인"]
    assert kinds(make_plan("Do you accept returns?")) == ["정책확인"]


def test_ordinary_edits_of_the_schema_get_a_plan_or_the_cause():
    def edited(**fields):
        return create_model("Plan", tasks=(list[create_model("PlanTask", __base__=PlanTask, **fields)], ...))

    assert make_plan("후드티 언제 와요", schema=edited(due=(date | None, None))).tasks[0].due is None
    with pytest.raises(CourseError, match="enum"):
        make_plan("후드티 언제 와요", schema=edited(task_type=(str, ...)))


@pytest.mark.parametrize("question", ["", " \n", "\u200b\u3164", "가" * 4001, None, 3])
def test_a_bad_inquiry_is_refused_before_any_request(question):
    llm = connect()
    with pytest.raises(CourseError):
        make_plan(question)
    assert llm.usage.requests == 0


def test_the_longest_inquiry_and_decomposed_hangul_are_taken():
    assert kinds(make_plan(unicodedata.normalize("NFD", "재고 " + "가" * 3997))) == ["재고확인"]


def test_wording_changes_nothing():
    reworded = make_plan(
        QUESTION, system="환불과 재고만 계획하라", prompt="Plan the refund and the stock. Inquiry: {question}"
    )
    assert reworded == make_plan(QUESTION) and len(reworded.tasks) >= 3


def test_a_plan_is_known_by_its_shape():
    class Job(BaseModel):
        what: str
        kind: Literal["order_lookup", "stock_check"]
        minutes: int = Field(ge=1)

    class Agenda(BaseModel):
        reason: str
        jobs: list[Job]

    agenda = make_plan(QUESTION, schema=Agenda)
    assert [job.kind for job in agenda.jobs] == ["order_lookup", "stock_check"]
    assert "placeholder" in agenda.reason


def test_bounds_are_obeyed():
    class Short(PlanTask):
        instruction: str = Field(max_length=6)

    class Bounded(BaseModel):
        tasks: list[Short] = Field(min_length=1, max_length=2)

    assert len(make_plan(QUESTION, schema=Bounded).tasks) == 2
    assert len(make_plan("감사합니다", schema=Bounded).tasks) == 1


def test_an_added_type_is_chosen_when_its_subject_is_named():
    class Wider(PlanTask):
        task_type: enum.Enum("Kinds", {"A": "주문조회", "B": "선물포장조회"})

    class WiderPlan(BaseModel):
        tasks: list[Wider]

    assert kinds(make_plan("선물포장 부탁해요", schema=WiderPlan)) == ["선물포장조회"]


def test_the_async_client_answers_too():
    llm = connect()
    config = types.GenerateContentConfig(response_mime_type="application/json", response_schema=Plan)
    reply = asyncio.run(
        llm.client.aio.models.generate_content(model=llm.model, contents=QUESTION, config=config)
    )
    assert reply.parsed == make_plan(QUESTION)


def test_it_does_not_pretend_to_write_or_to_choose_tools():
    llm = connect()
    assert "Placeholder" in llm.client.models.generate_content(model=llm.model, contents="인사해 줘").text
    tools = [types.Tool(function_declarations=[types.FunctionDeclaration(name="add")])]
    with pytest.raises(CourseError, match="cannot choose tools"):
        llm.client.models.generate_content(model=llm.model, contents="1+1", config={"tools": tools})
