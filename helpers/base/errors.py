"""Every error that a learner can meet. Each message says what happened and what to do next."""

from typing import Any


class CourseError(Exception):
    """The base of all the course's errors."""

    run: Any = None
    """When the error stopped `run_plan`: the Run, with the steps that were finished."""

    def _render_traceback_(self) -> list[str]:
        # Jupyter shows this in place of a traceback through the SDK's internals.
        return [f"\x1b[31mCourseError\x1b[0m: {self}", *getattr(self, "__notes__", [])]


class InputError(CourseError):
    """An argument or a file cannot be used. No request was sent."""


class SchemaError(CourseError):
    """The SDK or the server refuses this schema."""


class ReplyError(CourseError):
    """The model answered, and the answer cannot be used. In an experiment this is an outcome."""

    def __init__(self, message: str, cause: str = "invalid", text: str = "") -> None:
        super().__init__(message)
        self.cause = cause  # "cut_off", "blocked", "malformed", "empty", "not_json" or "invalid"
        self.text = text


class EngineError(CourseError):
    """One request got no answer from the model. In an experiment this is missing data."""


class Refused(EngineError):
    """The server turned this request down and would do so again, though it may answer others."""


class StopError(CourseError):
    """The next request would fail in the same way, so whatever is running should stop."""


class SetupError(StopError):
    """A key, a model name, an address or another setting is wrong."""


class QuotaError(StopError):
    """The quota is used up, and waiting a minute will not help."""


class Stopped(StopError):
    """The learner pressed Stop or interrupted the kernel."""


def describe_error(error: BaseException) -> str:
    """The course's own errors explain themselves. Any other needs its type's name."""
    return str(error) if isinstance(error, CourseError) else f"{type(error).__name__}: {error}"
