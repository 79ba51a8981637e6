"""Running a learner's code so that a verdict always comes: it may loop, block, print or wait for input."""

import builtins
import io
import sys
import sysconfig
import threading
import time
from collections.abc import Callable
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn
from unittest.mock import patch

from ...base.runtime import launch
from .kit import NotYet

SECONDS = 6.0
MOST_LINES = 300_000  # of the learner's own; a solution runs a few hundred
_NOT_THEIRS = (
    *{sysconfig.get_path(name) for name in ("stdlib", "purelib")},
    str(Path(__file__).parents[2]),
    "<frozen",
)


class Endless(BaseException):
    """Not an Exception, so that the loop's own `except Exception` cannot swallow it."""


class _Nowhere(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _no_input(*_: object) -> NoReturn:
    raise NotYet("check.asked_input")


def within_limits(judge: Callable[[], None]) -> None:
    """Call it on a thread, which is left behind if it blocks. A loop is ended from inside, by counting lines."""
    deadline, lines, raised = time.monotonic() + SECONDS, 0, list[BaseException]()

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal lines
        if event == "call" and frame.f_code.co_filename.startswith(_NOT_THEIRS):
            return None
        lines += 1
        if lines > MOST_LINES or time.monotonic() > deadline:
            raise Endless
        return trace

    def run() -> None:
        sys.settrace(trace)  # in a browser, this is the caller's own thread
        try:
            judge()
        except BaseException as error:  # raised again on the caller's thread
            raised.append(error)
        finally:
            sys.settrace(None)

    before = threading.gettrace()
    with redirect_stdout(_Nowhere()), redirect_stderr(_Nowhere()), patch.object(builtins, "input", _no_input):
        threading.settrace(trace)  # for the learner's own threads too
        try:
            thread = launch(run)
            while thread.is_alive() and time.monotonic() < deadline and lines <= MOST_LINES:
                thread.join(0.05)
        finally:
            threading.settrace(before)
    if thread.is_alive() or lines > MOST_LINES:
        raise Endless
    if raised:
        raise raised[0]
