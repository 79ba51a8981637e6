"""Shared code for the course's notebooks. The names below are public; every submodule is private.

A name is imported when it is first used, so a lesson that draws no chart never waits for matplotlib.
"""

from importlib import import_module
from typing import Any

_PUBLIC = {
    "errors": ["CourseError"],
    "engines": ["connect", "scripted", "ScriptedReply"],
    "engines.scope": ["measure"],
    "engines.shipped": ["recorded"],
    "schema": ["TaskType", "PlanTask", "Plan"],
    "prose": ["load_prose_plans"],
    "planner": ["make_plan"],
    "shop": ["Shop"],
    "steps": ["Context", "Fact", "WorkerResult", "Step", "Run"],
    "workers": ["WORKERS", "worker_order", "worker_policy", "worker_stock", "worker_ticket"],
    "reply": ["write_reply"],
    "executor": ["run_plan"],
    "inquiry": ["answer_inquiry"],
    "agent": ["run_agent"],
    "lab.inquiries": ["load_inquiries"],
    "lab.variants": ["reword", "revise", "Variant"],
    "lab.wire": ["request_diff"],
    "lab.comparison": ["compare"],
    "lab.ready": ["ready_experiments"],
    "lab.simulation": ["simulate_power"],
    "lab.fence": ["measure_fence"],
    "lab.tokens": ["token_picture"],
    "lab.sums": ["load_sums"],
    "lab.evidence": ["evidence_experiment", "article_figures"],
    "agent.langchain": ["langchain_model", "run_langchain_agent"],
    "agent.requests": ["requests_table"],
    "ui.show": ["show"],
    "ui.desk": ["desk"],
    "ui.timeline": ["timeline"],
    "ui.lab": ["description_lab"],
    "exercises.checking": ["check", "hint", "solution"],
    "exercises.record": ["progress"],
}
_MODULE_OF = {name: module for module, names in _PUBLIC.items() for name in names}
__all__ = list(_MODULE_OF)


def __getattr__(name: str) -> Any:
    if name not in _MODULE_OF:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    value = globals()[name] = getattr(import_module(f".{_MODULE_OF[name]}", __name__), name)
    return value


def __dir__() -> list[str]:
    return __all__
