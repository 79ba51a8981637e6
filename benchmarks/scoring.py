"""Scoring saved replies with 77 labels, at two sizes: python -m benchmarks.scoring

The target: 3,080 rows take under 10 times what 308 take, within 300 MB. Each size is scored in a new process.
"""

import os
import resource
import subprocess
import sys
import tempfile
import time
from typing import Literal

from pydantic import create_model

from helpers import connect, evaluate
from tests.support.server import KEY, Server, gemini_reply

LABELS = [f"a_fairly_long_label_{number}" for number in range(77)]
SCHEMA = create_model("Mail", category=(Literal[*LABELS], ...))
ROWS = [(f"A message of an ordinary length, number {number}", LABELS[number % 77]) for number in range(3080)]


def score(url, size):
    llm = connect("gemini", api_key=KEY, base_url=url)
    evaluate(SCHEMA, ROWS[:1], llm)  # imports are not what is timed
    started = time.perf_counter()
    report = evaluate(SCHEMA, ROWS[:size], llm)
    shown = [str(part) for part in (report, report.by_label(), report.by_field(), report.failures())]
    assert report.requests == 0 and report.total == size and all(shown)
    print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024)


def main():
    with tempfile.TemporaryDirectory() as home, Server() as server:
        os.environ["HARU_HOME"] = home
        evaluate(
            SCHEMA, ROWS, server.gemini(gemini_reply({"category": LABELS[0]})), on_progress=lambda _: None
        )

        def best(size):
            command = [sys.executable, "-m", "benchmarks.scoring", server.url, str(size)]
            return min([*map(float, subprocess.check_output(command).split())] for _ in range(3))

        (small, _), (large, megabytes) = best(308), best(3080)
    print(
        f"308 rows: {small:.2f} s; 3,080 rows: {large:.2f} s, {large / small:.1f} times, {megabytes:.0f} MB"
    )
    sys.exit(large / small >= 10 or megabytes > 300)


if __name__ == "__main__":
    score(sys.argv[1], int(sys.argv[2])) if sys.argv[1:] else main()
