"""Record lesson 07's replies from the model that the settings name: python -m tools.record_fence [FOLDER]

It fills FOLDER/tokens and FOLDER/fence (FOLDER is data/recordings by default), and asks only for what they
lack. The log-probabilities need Ollama.
"""

import os
import sys
import tempfile
from pathlib import Path

from helpers.engines import connect
from helpers.errors import CourseError
from helpers.lab.arms import ARMS
from helpers.lab.fence import measure_fence
from helpers.lab.inquiries import load_inquiries
from helpers.lab.tokens import token_picture
from helpers.lab.trials import is_live
from helpers.paths import DATA

INQUIRIES = 33  # the shortest start of the set in which 30 inquiries need a task
PICTURED = "Please refund my sneakers."


def record(folder: Path) -> bool:
    """Whether the recordings are now complete."""
    os.environ["HARU_RECORD"] = str(folder / "tokens")
    if not is_live(llm := connect()):
        sys.exit("Name a live model first: HARU_BASE_URL and HARU_MODEL.")
    for arm in ARMS:
        print(token_picture(PICTURED, llm, arm=arm), end="\n\n", flush=True)
    os.environ["HARU_RECORD"] = str(folder / "fence")
    result = measure_fence(load_inquiries()[:INQUIRIES], connect())
    print(result)
    return len(result.replies) == INQUIRIES * len(ARMS)


def main() -> None:
    folder = Path(sys.argv[1]).resolve() if sys.argv[1:] else DATA / "recordings"
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        os.environ["HARU_HOME"] = home  # a trial saved earlier would be reused, and so never recorded
        try:
            sys.exit(0 if record(folder) else 1)
        except CourseError as error:
            sys.exit(str(error))


if __name__ == "__main__":
    main()
