"""Score examples/own_desk.py on fifty inquiries that were written without sight of it: python -m tools.score_own_desk

The file sends its own requests, so set GEMINI_API_KEY, or DESK_URL and DESK_MODEL. The aim is 80% of plans right.
"""

import json
import runpy
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from pydantic import ValidationError

from helpers.base.paths import COURSE, DATA

# For each labelled need, words that a reply to employee E042 has if it meets that need.
SIGNS = {
    "locked": "(locked)",
    "password": "2027-01-15",
    "which": "LT-0417",
    "warranty": "2027-03-31",
    "vpn": "KB-11",
    "wifi": "KB-12",
    "printer": "KB-13",
    "mfa": "KB-14",
    "not_listed": "(none)",
    "repair": "repair",
    "lost": "report_lost",
    "install": "install_software",
    "order": "order_new",
}


def judge(case: dict[str, Any], desk: dict[str, Any], plans: dict[str, Any]) -> tuple[bool, bool]:
    """Whether the plan has exactly the labelled types, and whether the reply also meets every need."""
    try:
        reply = desk["answer"](case["text"], "E042")
    except ValidationError:
        return False, False
    planned = {task.task_type for task in plans[case["text"]].tasks} == {kind for kind, _ in case["needs"]}
    if not (answered := planned and all(SIGNS[need] in reply for _, need in case["needs"])):
        print(case, repr(reply), flush=True)
    return planned, answered


def main() -> None:
    desk, plans = (
        runpy.run_path(str(COURSE / "examples" / "own_desk.py"))["answer"].__globals__,
        dict[str, Any](),
    )
    plan_for = desk["plan_for"]
    desk["plan_for"] = lambda text: plans.setdefault(text, plan_for(text))
    lines = (DATA / "examples" / "it_desk_held_out.jsonl").read_text(encoding="utf-8").splitlines()
    with ThreadPoolExecutor(4) as pool:
        results = list(pool.map(lambda line: judge(json.loads(line), desk, plans), lines))
    planned, answered = map(sum, zip(*results, strict=True))
    print(f"Plans right: {planned}/{len(results)}. Replies right: {answered}/{len(results)}.")


if __name__ == "__main__":
    main()
