"""Shared code for the course's notebooks. The names below are public; every submodule is private.

A name is imported when it is first used, so a lesson that draws no chart never waits for matplotlib.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # for editors; a test keeps this equal to the table below
    from .agent import run_agent as run_agent
    from .agent.langchain import langchain_model as langchain_model
    from .agent.langchain import run_langchain_agent as run_langchain_agent
    from .agent.requests import requests_table as requests_table
    from .engines import ScriptedReply as ScriptedReply
    from .engines import connect as connect
    from .engines import scripted as scripted
    from .engines.scope import measure as measure
    from .engines.shipped import recorded as recorded
    from .errors import CourseError as CourseError
    from .executor import run_plan as run_plan
    from .exercises.checking import check as check
    from .exercises.checking import hint as hint
    from .exercises.checking import solution as solution
    from .exercises.record import progress as progress
    from .inquiry import answer_inquiry as answer_inquiry
    from .lab.comparison import compare as compare
    from .lab.evidence import article_figures as article_figures
    from .lab.evidence import evidence_experiment as evidence_experiment
    from .lab.fence import measure_fence as measure_fence
    from .lab.inquiries import load_inquiries as load_inquiries
    from .lab.ready import ready_experiments as ready_experiments
    from .lab.simulation import simulate_power as simulate_power
    from .lab.sums import load_sums as load_sums
    from .lab.tokens import token_picture as token_picture
    from .lab.variants import Variant as Variant
    from .lab.variants import revise as revise
    from .lab.variants import reword as reword
    from .lab.wire import request_diff as request_diff
    from .planner import make_plan as make_plan
    from .prose import load_prose_plans as load_prose_plans
    from .reply import write_reply as write_reply
    from .schema import Plan as Plan
    from .schema import PlanTask as PlanTask
    from .schema import TaskType as TaskType
    from .shop import Shop as Shop
    from .steps import Context as Context
    from .steps import Fact as Fact
    from .steps import Run as Run
    from .steps import Step as Step
    from .steps import WorkerResult as WorkerResult
    from .ui.desk import desk as desk
    from .ui.lab import description_lab as description_lab
    from .ui.show import show as show
    from .ui.timeline import timeline as timeline
    from .workers import WORKERS as WORKERS
    from .workers import worker_order as worker_order
    from .workers import worker_policy as worker_policy
    from .workers import worker_stock as worker_stock
    from .workers import worker_ticket as worker_ticket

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
