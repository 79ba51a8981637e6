"""What a check is written with. A check returns if the answer is right, and raises otherwise."""

import itertools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from google import genai

from ...base.messages import say
from ...engines.base import Call, Json
from ...engines.llm import LLM
from ...engines.scope import current_scope, scope
from ...engines.scripted import Script, ScriptedEngine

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
    engine = current_scope().stand_in
    if clients and engine:
        names.update(dict.fromkeys(clients, LLM(engine, "scripted").client))
    try:
        yield
    finally:
        names.update(clients)


class _CappedScript(ScriptedEngine):
    def send(self, call: Call) -> Json:
        if len(self.calls) >= MOST_CALLS:
            raise NotYet("check.too_many_calls", count=MOST_CALLS)
        return super().send(call)


@contextmanager
def answering(*replies: Script) -> Iterator[list[Call]]:
    """Inside the block every client gets these replies, the last one repeating. Yields the requests made."""
    engine = _CappedScript(itertools.chain(replies, itertools.repeat(replies[-1])))
    with scope(stand_in=engine):
        yield engine.calls
