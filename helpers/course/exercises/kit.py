"""What a check is written with. A check returns if the answer is right, and raises otherwise.

A learner's code may loop, block, print or wait for input, so it runs within limits and always gets a verdict.
"""

import builtins
import io
import itertools
import sys
import sysconfig
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from pathlib import Path
from types import FrameType
from typing import Any, NoReturn
from unittest.mock import patch

from google import genai
from pydantic import BaseModel, ValidationError

from ...base.messages import say
from ...base.runtime import start_thread
from ...engines.scripted import Script, ScriptedEngine
from ...engines.shared.client import LLM
from ...engines.shared.engine import Call, Reply
from ...engines.shared.scope import current_scope, scope
from ...planning.schema import Plan

MOST_CALLS = 5


class NotTried(BaseException):
    """The starter is unchanged."""


class NotYet(BaseException):
    """The answer is wrong. Not an Exception, so that a learner's `except Exception` cannot swallow it."""

    def __init__(self, key: str, /, **values: Any) -> None:
        super().__init__(say(key, **values))
        self.key = key


def tried(*answers: Any) -> None:
    """A starter leaves `...` where the answer goes."""
    if any(answer is ... for answer in answers):
        raise NotTried if all(answer is ... for answer in answers) else NotYet("check.unfinished")


def call(function: Any, *args: Any, may_return_none: bool = False) -> Any:
    """Call a learner's function. Its exceptions pass through, and `check` puts them into words."""
    tried(function)
    if not callable(function):
        raise NotYet("check.not_function")
    with _own_clients_replaced(function):
        try:
            result = function(*args)
        except Exception as error:
            if "ellipsis" in str(error).lower():
                raise NotTried from None
            raise
    tried(result)
    if result is None and not may_return_none:
        raise NotYet("check.returned_nothing")
    return result


@contextmanager
def _own_clients_replaced(function: Callable[..., Any]) -> Iterator[None]:
    """A reader with the book open may have made a `genai.Client()` that is not on the course's transport."""
    names = getattr(function, "__globals__", {})
    clients = {name: value for name, value in names.items() if isinstance(value, genai.Client)}
    engine = current_scope().engine_override
    if clients and engine:
        names.update(dict.fromkeys(clients, LLM(engine).client))
    try:
        yield
    finally:
        names.update(clients)


class _CappedScript(ScriptedEngine):
    def send(self, call: Call) -> Reply:
        if len(self.calls) >= MOST_CALLS:
            raise NotYet("check.too_many_calls", count=MOST_CALLS)
        return super().send(call)


@contextmanager
def answering(*replies: Script) -> Iterator[list[Call]]:
    """Inside the block every client gets these replies, the last one repeating. Yields the requests made."""
    engine = _CappedScript(itertools.chain(replies, itertools.repeat(replies[-1])))
    with scope(engine_override=engine):
        yield engine.calls


def task_data(kind: str, depends: bool = False) -> dict[str, Any]:
    return {"task_type": kind, "instruction": f"{kind} 작업", "depends_on_previous": depends}


def plan_of(*tasks: dict[str, Any]) -> Plan:
    return Plan.model_validate({"tasks": tasks})


def accepts(cls: type[BaseModel], data: dict[str, Any]) -> bool:
    try:
        cls.model_validate(data)
    except ValidationError:
        return False
    return True


SECONDS = 6.0
MOST_LINES = 300_000  # of the learner's own; a solution runs a few hundred
_LIBRARY_PATHS = (
    *{sysconfig.get_path(name) for name in ("stdlib", "purelib")},
    str(Path(__file__).parents[2]),
    "<frozen",
)


class Endless(BaseException):
    """Not an Exception, so that the loop's own `except Exception` cannot swallow it."""


class _Discard(io.TextIOBase):
    def write(self, text: str) -> int:
        return len(text)


def _no_input(*_: object) -> NoReturn:
    raise NotYet("check.asked_input")


def within_limits(judge: Callable[[], None]) -> None:
    """Call it on a thread, which is left behind if it blocks. A loop is ended from inside, by counting lines."""
    deadline, lines, raised = time.monotonic() + SECONDS, 0, list[BaseException]()

    def trace(frame: FrameType, event: str, _: object) -> Any:
        nonlocal lines
        if event == "call" and frame.f_code.co_filename.startswith(_LIBRARY_PATHS):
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
    with redirect_stdout(_Discard()), redirect_stderr(_Discard()), patch.object(builtins, "input", _no_input):
        threading.settrace(trace)  # for the learner's own threads too
        try:
            thread = start_thread(run)
            while thread.is_alive() and time.monotonic() < deadline and lines <= MOST_LINES:
                thread.join(0.05)
        finally:
            threading.settrace(before)
    if thread.is_alive() or lines > MOST_LINES:
        raise Endless
    if raised:
        raise raised[0]
