"""Checks for lessons 04 and 05: the workers and the loop."""

import re
from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from ...base.checks import classes_in, is_enum, is_model, value_of
from ...base.errors import InputError
from ...base.messages import say
from ...engines import scripted
from ...engines.shared.engine import Call, Json
from ...engines.shared.schemas import response_schema
from ...lab.variants.outline import outline_of
from ...planning.schema import TaskType
from ...planning.steps import Context, Fact, Step, WorkerResult
from ...planning.workers import WORKERS
from .kit import NotYet, accepts, answering, call, plan_of, task_data, tried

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


def _check_fifth_type(plan: Any, workers: Any) -> None:
    expected = _USUAL | {"회원조회": "worker_member"}
    for kind in expected:
        if not accepts(plan, {"tasks": [task_data(kind)]}):
            raise NotYet("ex04.b_enum", kind=kind)
    if accepts(plan, {"tasks": [task_data("환불실행")]}):
        raise NotYet("ex04.b_fence")
    _compare(workers, expected)
    allowed = {
        member.value
        for slot in outline_of(plan).slots
        for cls in classes_in(slot.info.annotation)
        if is_enum(cls)
        for member in cls
    }
    if idle := allowed - {value_of(kind) for kind in workers}:
        raise NotYet("ex04.no_worker", kind=min(idle))


def check_04e(plan: Any, workers: Any) -> None:
    tried(workers)
    if is_model(plan):
        _check_field_types(plan)
    if not accepts(plan, {"tasks": [task_data("주문조회")]}) or accepts(plan, {"tasks": [{}]}):
        raise NotYet("ex04.e_fields")
    _check_fifth_type(plan, workers)
    task = plan.model_validate({"tasks": [task_data("회원조회")]}).tasks[0]
    if not (hasattr(task, "instruction") and hasattr(task, "depends_on_previous")):
        raise NotYet("ex04.e_fields")


def _check_field_types(plan: Any) -> None:
    listed = plan.model_fields.get("tasks")
    for task in filter(is_model, classes_in(listed.annotation) if listed else ()):
        for name, kind in {"instruction": str, "depends_on_previous": bool}.items():
            if name in task.model_fields and task.model_fields[name].annotation is not kind:
                raise NotYet("ex04.e_type", name=name, kind=kind.__name__)


def check_04f(worker: Any) -> None:
    task = SimpleNamespace(task_type="금액조회", instruction="주문 금액을 찾는다", depends_on_previous=False)
    for customer in ("C001", "C006"):
        ctx = Context("그거 얼마였죠", customer, llm=scripted())
        paid = {order["product"]: order["amount"] for order in ctx.shop.orders(customer)}
        _, offered = _choosing(next(iter(paid)), worker, task, ctx)
        if not set(paid) <= set(offered) or set(offered) & {p["name"] for p in ctx.shop.catalogue()} - set(
            paid
        ):
            raise NotYet("ex04.f_enum", customer=customer, products=", ".join(paid))
        if not (ways_out := [value for value in offered if value not in paid]):
            raise NotYet("ex04.f_no_way_out")
        for product, amount in paid.items():
            said, _ = _choosing(product, worker, task, ctx)
            if product not in said or not re.search(rf"(?<!\d){amount}(?!\d)", said.replace(",", "")):
                raise NotYet("ex04.d_sentence", product=product, amount=amount)
            if any(other in said for other in paid if other != product):
                raise NotYet("ex04.f_others", product=product)
        for value in ways_out:
            _check_none(value, paid, worker, task, ctx)


def _check_none(value: Any, paid: dict[str, int], worker: Any, task: Any, ctx: Context) -> None:
    """When the model chooses none, the worker has to say something, and not to price it."""
    try:
        said, _ = _choosing(value, worker, task, ctx)
    except (KeyError, TypeError):  # paid[value], or formatting paid.get(value)
        raise NotYet("ex04.f_none", value=value) from None
    if not re.search(r"[^\W\d]", said) or said.strip() == "None":
        raise NotYet("ex04.f_silent", value=value)
    # The sentence for a product, with something else in the places of the product and the amount.
    product, amount = next(iter(paid.items()))
    parts = re.split(rf"{re.escape(product)}|{amount:,}|{amount}", _choosing(product, worker, task, ctx)[0])
    is_priced = re.fullmatch(r"(?s)" + ".*".join(map(re.escape, parts)), said) and re.search(
        r"(?<!\d)0(?!\d)|None", said
    )
    if is_priced or any(re.search(rf"(?<!\d){n}(?!\d)", said.replace(",", "")) for n in paid.values()):
        raise NotYet("ex04.f_none", value=value)


def _choosing(value: Any, worker: Any, task: Any, ctx: Context) -> tuple[str, list[Any]]:
    """What the worker says when the model picks this value, and the values that its query offered."""
    offered: list[Any] = []

    def reply(body: Json) -> Json:
        fields = (response_schema(Call("", body)) or {}).get("properties", {})
        name, field = next(iter(fields.items()), ("", dict[str, Any]()))
        branches = [field, *field.get("anyOf", [])]
        offered.extend(choice for branch in branches for choice in branch.get("enum", []))
        offered.extend(None for branch in branches if branch.get("type") == "null")
        if value not in offered:
            products = ", ".join(order["product"] for order in ctx.shop.orders(ctx.customer))
            raise NotYet("ex04.f_enum", customer=ctx.customer, products=products)
        return {name: value}

    with answering(reply) as requests:
        result = call(worker, task, ctx)
    if len(requests) != 1:
        raise NotYet("ex04.f_calls", count=len(requests))
    if requests[0].config.get("responseMimeType") != "application/json":
        raise NotYet("ex03.a_mime")
    if not isinstance(result, str | WorkerResult):
        raise NotYet("ex04.f_text", kind=type(result).__name__)
    return (result if isinstance(result, str) else result.summary), offered


_FAULT = "정책 문서를 열 수 없습니다"
_FOUND = WorkerResult.of([Fact("H1", "주문을 찾았습니다.")])


class _Staged(Exception):
    """The failure that the check's own worker raises."""


def check_05a(execute_safely: Any) -> None:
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
        if str(error) == say("run.bad_evidence"):
            raise NotYet("run.bad_evidence") from None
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


def check_05c(calls: Any) -> None:
    plans = (["주문조회"], ["주문조회", "재고확인", "재고확인"], ["정책확인", "티켓생성"])
    counts = [call(calls, plan_of(*map(task_data, kinds))) for kinds in plans]
    for extra, reason in {0: "ex05.c_planner", 2: "ex05.c_reply"}.items():
        if counts == [len(kinds) + extra for kinds in plans]:
            raise NotYet(reason)
    for kinds, got in zip(plans, counts, strict=True):
        if got != len(kinds) + 1:
            raise NotYet("ex05.c_wrong", kinds=", ".join(kinds), got=got)
