"""run_plan(concurrent=True) against its critical path, beside LangGraph: python -m benchmarks.concurrency"""

import operator
import statistics
import time
from collections.abc import Callable
from typing import Annotated, TypedDict

from langgraph.graph import START, StateGraph

from helpers import WORKERS, connect, run_plan
from helpers.course.exercises.kit import plan_of, task_data

SECONDS = 0.6
GRAPHS = {"F F T": [False, False, True], "F T F T": [False, True, False, True], "F F F F": [False] * 4}


class State(TypedDict):
    results: Annotated[list[str], operator.add]


def work(*_: object) -> str:
    time.sleep(SECONDS)
    return "done"


def on_langgraph(flags: list[bool]) -> Callable[[], object]:
    graph = StateGraph(State)
    for index, waits in enumerate(flags):
        graph.add_node(f"task{index}", lambda state: {"results": [work()]})
        graph.add_edge([f"task{earlier}" for earlier in range(index)] if waits else START, f"task{index}")
    compiled = graph.compile()
    return lambda: compiled.invoke({"results": []})


def on_course(flags: list[bool]) -> Callable[[], object]:
    """Includes writing the reply, which the LangGraph graph does not have."""
    plan, llm = plan_of(*(task_data("주문조회", flag) for flag in flags)), connect("practice")
    return lambda: run_plan(plan, "문의", llm, workers=dict.fromkeys(WORKERS, work), concurrent=True)


def timed(run: Callable[[], object]) -> float:
    started = time.perf_counter()
    run()
    return time.perf_counter() - started


def main() -> None:
    for name, flags in GRAPHS.items():
        path = SECONDS * (1 + sum(flags))
        runs = (on_course(flags), on_langgraph(flags))
        ours, theirs = (statistics.median(timed(run) for _ in range(5)) / path for run in runs)
        print(f"{name}: critical path {path:.1f} s, run_plan {ours:.3f}x, LangGraph {theirs:.3f}x")


if __name__ == "__main__":
    main()
