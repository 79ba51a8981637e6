"""Checks for lesson 12."""

from collections.abc import Mapping
from types import SimpleNamespace
from typing import Any

from .kit import NotYet, call, tried

_SIMPLEST = {"faq": "plan_once", "exchange": "code", "trouble": "replanning"}


def check_a(choice: Any) -> None:
    tried(*(choice.values() if isinstance(choice, Mapping) and choice else [choice]))
    if not isinstance(choice, Mapping) or any(choice.get(d) not in [*_SIMPLEST.values()] for d in _SIMPLEST):
        raise NotYet("ex12.a_form")
    for desk, way in _SIMPLEST.items():
        if choice[desk] != way:
            raise NotYet(f"ex12.a_{desk}")


def check_b(allowed: Any) -> None:
    kinds = ["재고확인", "취소접수", "교환접수", "주문조회", "반품접수", "정책확인"]
    for question, dropped in (
        ("검정 270 있나요", ["취소접수", "교환접수", "반품접수"]),
        ("있으면 교환, 없으면 반품해 주세요", ["취소접수"]),
        ("주문 취소해 주세요", ["교환접수", "반품접수"]),
        ("교환해 주세요", ["취소접수", "반품접수"]),
    ):
        # A model writes the instructions, so each one claims that its task was asked for.
        tasks = [SimpleNamespace(task_type=kind, instruction=f"고객이 요청한 {kind}") for kind in kinds]
        got = call(allowed, tasks, question)
        if not isinstance(got, list | tuple) or not all(hasattr(task, "task_type") for task in got):
            raise NotYet("ex12.b_tasks")
        kept, wanted = [task.task_type for task in got], [kind for kind in kinds if kind not in dropped]
        if kept != wanted:
            raise NotYet(
                "ex12.b_wrong", question=question, got=", ".join(kept) or "–", wanted=", ".join(wanted)
            )
