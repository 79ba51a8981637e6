"""Score the Planner on a live model: pytest -s test_live.py. It sends one request for each case.

The library's cases are model-written and model-labelled. Replace them with labelled lines of your turns.jsonl.
"""

import json
from pathlib import Path

import domain
import pytest
from pattern import connect
from pattern.model import BadReply, ModelError

BAR = 0.8


def test_most_plans_are_right():
    try:
        model = connect()
    except ModelError as error:
        pytest.skip(str(error))
    lines = Path(__file__).with_name("cases.jsonl").read_text(encoding="utf-8-sig").splitlines()
    cases = [json.loads(line) for line in lines if line.strip()]
    cases = [case for case in cases if case["text"] and case["label"] is not None]
    right = 0
    for case in cases:
        try:
            got = {task.task_type for task in model.ask(domain.Plan, domain.SYSTEM, case["text"]).tasks}
        except BadReply as error:  # a server's failure is raised, since it says nothing of the Planner
            got = {str(error)}
        if got == set(case["label"]):
            right += 1
        else:
            print(f"{case['text']}: needed {case['label']}, got {sorted(got)}")
    print(f"{right}/{len(cases)}")
    assert cases and right / len(cases) >= BAR
