"""Checks for lesson 05."""

from typing import Any

from ...base.errors import InputError
from ...planning.facts import Fact
from ...planning.schema import TaskType
from ...planning.steps import Context, Step, WorkerResult
from .kit import NotYet, call
from .shapes import plan_of, task_data

_FAULT = "정책 문서를 열 수 없습니다"
_FOUND = WorkerResult.of([Fact("H1", "주문을 찾았습니다.")])


class _Staged(Exception):
    """The failure that the check's own worker raises."""


def check_a(execute_safely: Any) -> None:
    plan = plan_of(
        task_data("주문조회"), task_data("재고확인", True), task_data("정책확인"), task_data("재고확인")
    )
    seen: list[tuple[Any, int]] = []
    asked: set[tuple[str, str]] = set()

    def worker(task: Any, ctx: Any) -> WorkerResult | str:
        if not isinstance(ctx, Context):
            raise NotYet("ex05.a_arguments")
        seen.append((task, len(ctx.previous)))
        asked.add((ctx.question, ctx.customer))
        if task.task_type == TaskType.POLICY_CHECK:
            raise _Staged(_FAULT)
        return _FOUND if len(seen) == 1 else f"결과 {len(seen)}"  # a worker may return either

    try:
        steps = call(execute_safely, plan, "운동화 교환되나요", dict.fromkeys(TaskType, worker), "C002")
    except _Staged:
        raise NotYet("ex05.a_escaped") from None
    except InputError as error:
        if "PlanTask" in str(error):
            raise NotYet("ex05.a_step_order") from None
        raise
    except NotYet as wrong:
        raise NotYet("ex05.a_global") if wrong.key == "check.called_model" else wrong from None
    if not seen and isinstance(steps, list) and steps and not getattr(steps[0], "ok", True):
        raise NotYet("ex05.a_swallowed", error=steps[0].summary)
    ran = [task for task, _ in seen]
    if ran != plan.tasks:
        reasons = {1: "a_first_only", 3: "a_stopped" if plan.tasks[1] in ran else "a_skipped"}
        raise NotYet(f"ex05.{reasons.get(len(ran), 'a_order')}")
    if not isinstance(steps, list) or not all(isinstance(step, Step) for step in steps):
        raise NotYet("ex05.a_steps")
    if [step.ok for step in steps] != [True, True, False, True]:
        raise NotYet("ex05.a_failed_step")
    if [step.task for step in steps] != plan.tasks:
        raise NotYet("ex05.a_step_order")
    if steps[0].result != _FOUND:
        raise NotYet("ex05.a_wrapped")
    if not isinstance(steps[2].summary, str):
        raise NotYet(
            "ex05.a_not_text", kind=type(steps[2].summary).__name__.strip("_").replace("Staged", "Exception")
        )
    if _FAULT not in steps[2].summary:
        raise NotYet("ex05.a_why")
    if [count for _, count in seen] != [0, 1, 2, 3]:
        raise NotYet("ex05.a_context")
    if asked != {("운동화 교환되나요", "C002")}:
        raise NotYet("ex05.a_customer")


def check_b(calls: Any) -> None:
    """For older notebooks, in which the reply was a call too."""
    _count(calls, 2, {0: "b_workers", 1: "b_one"}, "b_wrong")


def check_c(calls: Any) -> None:
    _count(calls, 1, {0: "c_planner", 2: "c_reply"}, "c_wrong")


def _count(calls: Any, others: int, reasons: dict[int, str], otherwise: str) -> None:
    """`others` is the number of calls besides the tasks. `reasons` explains an answer with another number."""
    plans = (["주문조회"], ["주문조회", "재고확인", "재고확인"], ["정책확인", "티켓생성"])
    counts = [call(calls, plan_of(*map(task_data, kinds))) for kinds in plans]
    for extra, reason in reasons.items():
        if counts == [len(kinds) + extra for kinds in plans]:
            raise NotYet(f"ex05.{reason}")
    for kinds, got in zip(plans, counts, strict=True):
        if got != len(kinds) + others:
            raise NotYet(f"ex05.{otherwise}", kinds=", ".join(kinds), got=got)
