"""The chapter's three classes. They carry comments, because a docstring would be sent to the model."""

import enum

from pydantic import BaseModel, Field


# The fence: a plan can hold these four kinds of work and no other.
class TaskType(str, enum.Enum):  # noqa: UP042 (the chapter's spelling)
    ORDER_LOOKUP = "주문조회"
    POLICY_CHECK = "정책확인"
    STOCK_CHECK = "재고확인"
    TICKET = "티켓생성"


class PlanTask(BaseModel):
    task_type: TaskType
    instruction: str = Field(description="이 작업으로 확인할 내용을 한 문장으로")
    depends_on_previous: bool = Field(description="앞선 작업의 결과를 받아야만 시작할 수 있는지 여부")


# "1~4개" is only a request, as in the chapter. Lesson 07 makes it a constraint.
class Plan(BaseModel):
    tasks: list[PlanTask] = Field(description="먼저 할 일부터 차례로 적은 작업들 (1~4개)")
