"""Checks for lesson 04."""

from collections.abc import Mapping
from typing import Any

from ...base.checks import value_of
from ...planning.schema import TaskType
from ...planning.workers import WORKERS
from .kit import NotYet, tried
from .shapes import accepts, task_data

_USUAL = {kind.value: worker.__name__ for kind, worker in WORKERS.items()}


def _compare(workers: Any, expected: dict[str, str]) -> None:
    if not isinstance(workers, Mapping):
        raise NotYet("ex04.not_dict")
    by_value = {value_of(kind): worker for kind, worker in workers.items()}
    if names := [kind for kind in by_value if isinstance(kind, str) and kind.isascii() and kind.isupper()]:
        raise NotYet("ex04.name_key", name=names[0])
    for kind, name in expected.items():
        if kind not in by_value:
            raise NotYet("ex04.no_worker", kind=kind)
        if not callable(by_value[kind]):
            raise NotYet("ex04.not_function", kind=kind)
        if (found := getattr(by_value[kind], "__name__", "?")) != name:
            raise NotYet("ex04.swapped", kind=kind, found=found, expected=name)


def check_a(holiday: Any, original: Any) -> None:
    tried(holiday)
    if original.get(TaskType.TICKET) is not WORKERS[TaskType.TICKET]:
        raise NotYet("ex04.a_changed")
    _compare(holiday, _USUAL | {TaskType.TICKET.value: "worker_closed"})


def check_b(plan: Any, workers: Any) -> None:
    tried(workers)
    expected = _USUAL | {"회원조회": "worker_member"}
    for kind in expected:
        if not accepts(plan, {"tasks": [task_data(kind)]}):
            raise NotYet("ex04.b_enum", kind=kind)
    if accepts(plan, {"tasks": [task_data("환불실행")]}):
        raise NotYet("ex04.b_fence")
    _compare(workers, expected)
