"""Settings under which nothing can reach a model, for building and testing the notebooks."""

from pathlib import Path

from helpers.base.paths import COURSE
from helpers.base.settings import NAMES


def offline_settings(home: Path) -> dict[str, str]:
    # Empty, not unset: a kernel would read an unset one from .env.
    return dict.fromkeys(NAMES, "") | {
        "HARU_HOME": str(home),
        "PYTHONPATH": str(COURSE),
        "LANGSMITH_TRACING": "false",
    }
