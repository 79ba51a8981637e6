"""Record lesson 06's comparison on the model that the settings name. Run it again to resume.

    HARU_BASE_URL=http://127.0.0.1:11434/v1 HARU_MODEL=SmolLM2-135M-Instruct python -m tools.record_descriptions

The design was fixed before any reply was seen: the first 40 inquiries, once each under A, A again and B,
the server's default sampling, at most 700 tokens a reply, and instruction_length as the one measure.
"""

import os
import sys
import tempfile

from helpers.engines import connect
from helpers.errors import CourseError
from helpers.lab.comparison import compare
from helpers.lab.inquiries import load_inquiries
from helpers.lab.progress import Progress
from helpers.lab.ready import LONGER, SIZE
from helpers.lab.trials import is_live
from helpers.lab.variants import reword
from helpers.paths import DATA
from helpers.schema import Plan


def report(progress: Progress) -> None:
    print(f"{progress.done}/{progress.total}", flush=True)


def main() -> None:
    variants = {"A": Plan, "A again": Plan, "B": reword(Plan, "instruction", LONGER)}
    # An empty HARU_HOME: a trial served from a learner's store would never reach the recording.
    with tempfile.TemporaryDirectory() as home:
        folder = str(DATA / "recordings" / "descriptions")
        os.environ.update(HARU_HOME=home, HARU_RECORD=folder, HARU_MAX_TOKENS="700")
        llm = connect()
        if not is_live(llm):
            sys.exit(
                "Only a live model can be recorded. Set HARU_BASE_URL and HARU_MODEL, or GEMINI_API_KEY."
            )
        result = compare(variants, load_inquiries()[:SIZE], llm, concurrency=2, on_progress=report)
    print(result)
    sys.exit(0 if result.complete else 1)


if __name__ == "__main__":
    try:
        main()
    except CourseError as error:
        sys.exit(str(error))
