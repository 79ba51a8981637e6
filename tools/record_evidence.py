"""Record lesson 09's two experiments from the model in HARU_BASE_URL and HARU_MODEL.

    python -m tools.record_evidence

A request that is already in data/recordings/evidence is not asked again, so the command resumes.
"""

import os
import sys
import tempfile

from helpers import CourseError, connect, evidence_experiment
from helpers.paths import DATA

# A diligent run takes five turns, and a call about 30 tokens. The limits keep a model that rambles affordable.
MAX_TURNS = 6
MAX_TOKENS = 96


def main() -> None:
    # A new home: a trial saved by a notebook would be reused, and its requests never recorded.
    with tempfile.TemporaryDirectory() as home:
        folder = DATA / "recordings" / "evidence"
        os.environ.update(HARU_HOME=home, HARU_RECORD=str(folder), HARU_MAX_TOKENS=str(MAX_TOKENS))
        try:
            llm = connect("local")
            for design in ("article", "causes"):
                result = evidence_experiment(llm, design=design, max_turns=MAX_TURNS, concurrency=2)
                print(result, end="\n\n")
                if result.missing:
                    sys.exit(1)
        except CourseError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
