"""Settings under which nothing can reach a model, for building and testing the notebooks."""

from pathlib import Path

from helpers.paths import COURSE

_BLANK = (
    "GEMINI_API_KEY GOOGLE_API_KEY GOOGLE_GEMINI_BASE_URL HARU_API_KEY HARU_BASE_URL HARU_ENGINE HARU_LANG "
    "HARU_MAX_TOKENS HARU_MODEL HARU_RECORD HARU_RECORDINGS HARU_RPM HARU_TIMEOUT"
)


def offline_settings(home: Path) -> dict[str, str]:
    # Empty, not unset: a kernel would read an unset one from .env.
    return dict.fromkeys(_BLANK.split(), "") | {
        "HARU_HOME": str(home),
        "PYTHONPATH": str(COURSE),
        "LANGSMITH_TRACING": "false",
    }
