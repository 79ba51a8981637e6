"""240 trials against a loopback server that takes 200 ms, 8 at a time: python -m benchmarks.trials

The ideal is 6 s and the limit is 1.10 times that. The whole `compare` call is timed, saving included.
"""

import os
import statistics
import sys
import tempfile
import time

from helpers import Plan, compare, load_inquiries, reword
from tests.support.server import Server, gemini_reply

DELAY, CONCURRENCY, TRIALS, TARGET = 0.2, 8, 240, 1.10
PLAN = {"tasks": [{"task_type": "주문조회", "instruction": "주문 찾기", "depends_on_previous": False}]}


def slowly(_):
    time.sleep(DELAY)
    return gemini_reply(PLAN)


def main():
    variants = {"A": Plan, "B": reword(Plan, "instruction", "자세하게")}
    inquiries, ideal, times = load_inquiries()[: TRIALS // 2], TRIALS * DELAY / CONCURRENCY, []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as home, Server() as server:
            os.environ["HARU_HOME"] = home
            llm = server.gemini(slowly)
            for runs in (times, again := []):
                started = time.perf_counter()
                compare(variants, inquiries, llm, concurrency=CONCURRENCY)
                runs.append(time.perf_counter() - started)
            assert len(server.requests) == TRIALS
        print(f"{times[-1]:.2f} s; run again: {again[0]:.2f} s and no request")
    ratio = statistics.median(times) / ideal
    print(f"median {statistics.median(times):.2f} s, {ratio:.3f} times the ideal {ideal:g} s")
    sys.exit(ratio > TARGET)


if __name__ == "__main__":
    main()
