"""The requests that one Run All of each lesson sends to a live engine: python -m benchmarks.requests"""

from helpers.commands.record.counting import COUNTING
from helpers.commands.record.rehearsal import notebooks


def count_requests():
    runs = {one.name.stem: one.run_in_scratch(**COUNTING) for one in notebooks() if len(one.name.parts) == 1}
    assert not any(run.problem for run in runs.values()), runs
    return {name: len(run.requests) for name, run in runs.items()}


if __name__ == "__main__":
    for lesson, count in count_requests().items():
        print(f"{count:3} {lesson}")
