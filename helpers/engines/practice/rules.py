"""From the kinds of work that an inquiry needs to tasks, within the enum that a schema allows."""

import re
from dataclasses import dataclass
from typing import Any

from .classifier import needs_of
from .queries import asks_a_price


@dataclass(frozen=True)
class Task:
    kind: Any
    instruction: str
    depends: bool


# How the course's four types are recognised among an enum's values, in the order the tasks are listed.
_SKILLS = {
    "order": "주문|order",
    "policy": "정책|규정|policy",
    "stock": "재고|stock",
    "ticket": "티켓|접수|ticket|agent",
}
_VERBS = {
    "order": "주문을 찾는다",
    "policy": "규정을 확인한다",
    "stock": "재고를 본다",
    "ticket": "요청을 접수한다",
}


def split(inquiry: str, values: list[Any]) -> list[Task]:
    """The tasks for an inquiry, using only these enum values."""
    needs, free = needs_of(inquiry) | ({"stock"} if asks_a_price(inquiry) else set()), list(values)
    tasks: list[Task] = []
    for skill, names in _SKILLS.items():
        value = next((value for value in free if re.search(names, str(value), re.IGNORECASE)), None)
        if value is not None:
            free.remove(value)
            if skill in needs:
                depends = bool(tasks) and (skill == "ticket" or (skill == "stock" and "order" in needs))
                tasks.append(Task(value, f"{_VERBS[skill]}: {inquiry[:80]}", depends))
    # A type that the learner added is chosen when the inquiry names its subject: 쿠폰조회 by 쿠폰.
    for value in free:
        word = re.split(r"[\s_-]", str(value).lower())[0]
        subject = word if word.isascii() else word[: max(2, len(word) - 2)]
        if subject and subject in inquiry.lower():
            tasks.append(Task(value, f"{value}: {inquiry[:80]}", False))
    return tasks
