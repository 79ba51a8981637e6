"""Checks for lesson 08."""

import threading
import time
from types import SimpleNamespace
from typing import Any

from ...base.checks import value_of
from ...planning.schema import TaskType
from .kit import NotYet, call, tried

_F, _T = False, True
_STARTS = [
    ([2, 3, 1], [_F, _F, _T], [0, 0, 3], "a_wrong"),
    ([5, 1, 2], [_F, _F, _T], [0, 0, 5], "a_all"),
    ([2, 3, 3, 1], [_F, _T, _F, _T], [0, 2, 0, 5], "a_wrong"),
    ([2, 1], [_T, _T], [0, 2], "a_first"),
]
_SECONDS = {"주문조회": 1, "정책확인": 3, "재고확인": 1}


def check_a(start_times: Any) -> None:
    for durations, flags, expected, key in _STARTS:
        try:
            got = list(call(start_times, [*durations], [*flags]))
        except (ValueError, IndexError):
            if flags[0]:
                raise NotYet("ex08.a_first") from None
            raise
        if got != expected:
            raise NotYet(f"ex08.{key}", durations=durations, flags=flags, got=got, expected=expected)


def check_b(execute_together: Any) -> None:
    # Threads escape the check's stand-in engine. These tasks have no instruction, so a real worker that is
    # given one by mistake fails before it can send a request.
    flags = {
        TaskType.ORDER_LOOKUP: _F,
        TaskType.POLICY_CHECK: _F,
        TaskType.STOCK_CHECK: _T,
        TaskType.TICKET: _F,
    }
    tasks = [SimpleNamespace(task_type=kind, depends_on_previous=flag) for kind, flag in flags.items()]
    second_ended = threading.Event()
    saw: dict[int, list[Any]] = {}
    overlapped: list[bool] = []

    def do(task: Any, previous: Any) -> int:
        index = tasks.index(task)
        saw[index] = list(previous)
        if index == 0:  # the first task outlasts the second, if the second is allowed to start
            overlapped.append(second_ended.wait(1))
            time.sleep(0.05)
        if index == 1:
            second_ended.set()
        return index

    results = call(execute_together, tasks, do)
    if len(saw) != len(tasks):
        raise NotYet("ex08.b_skipped")
    if overlapped != [True]:
        raise NotYet("ex08.b_serial")
    for index, expected, key in ((1, [], "b_free"), (2, [0, 1], "b_waits"), (3, [0, 1, 2], "b_ticket")):
        if saw[index] != expected:
            raise NotYet(f"ex08.{key}")
    if results != [0, 1, 2, 3]:
        raise NotYet("ex08.b_results")


def check_c(plan: Any) -> None:
    tried(plan)
    tasks = getattr(plan, "tasks", plan)
    kinds = [value_of(getattr(task, "task_type", "")) for task in tasks]
    if sorted(kinds) != sorted(_SECONDS):
        raise NotYet("ex08.c_tasks")
    stock = kinds.index("재고확인")
    if not tasks[stock].depends_on_previous or kinds.index("주문조회") > stock:
        raise NotYet("ex08.c_blind")
    end = 0
    for kind, task in zip(kinds, tasks, strict=True):
        end = max(end, (end if task.depends_on_previous else 0) + _SECONDS[kind])
    if end > 3:
        raise NotYet("ex08.c_slow", seconds=end)
