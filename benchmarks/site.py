"""From a lesson's page to its first plan, on built sites in turn: python -m benchmarks.site DIR [EARLIER_DIR]"""

import statistics
import sys
import time
from pathlib import Path

from tests.support.site import visit

ROUNDS = 3


def first_plan(folder):
    with visit(Path(folder)) as learner:
        started = time.monotonic()
        learner.page.goto(f"{learner.url}/lessons/00_setup.html")
        with learner.page.expect_popup() as opened:
            learner.page.get_by_role("link", name="Run in the browser").click()
        learner.page = opened.value
        learner.ready("00_setup.ipynb")
        assert "From a recording of granite" in learner.run("first")
        return time.monotonic() - started, learner.files.sent / 1e6


if __name__ == "__main__":
    runs = [[first_plan(folder) for folder in sys.argv[1:]] for _ in range(ROUNDS)]
    for folder, own in zip(sys.argv[1:], zip(*runs, strict=True), strict=True):
        print(f"{folder}: {statistics.median(seconds for seconds, _ in own):.1f} s, {own[0][1]:.1f} MB")
