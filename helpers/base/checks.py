"""The small questions that every layer asks of a value."""

import enum
import unicodedata
from typing import Any, Literal, get_args, get_origin

from pydantic import BaseModel

from .errors import InputError, SetupError
from .messages import say
from .runtime import IN_BROWSER

MAX_CHARACTERS = 4000


def value_of(member: Any) -> Any:
    """An enum's value. Learners retype TaskType, so only the value can be relied on."""
    return member.value if isinstance(member, enum.Enum) else member


def is_model(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, BaseModel)


def is_enum(value: Any) -> bool:
    return isinstance(value, type) and issubclass(value, enum.Enum)


def classes_in(annotation: Any) -> list[Any]:
    """The models and enums that an annotation names, such as PlanTask in list[PlanTask]."""
    if is_model(annotation) or is_enum(annotation):
        return [annotation]
    if get_origin(annotation) is Literal:
        return []
    return [found for inner in get_args(annotation) for found in classes_in(inner)]


def check_integer(name: str, value: Any, low: int, high: int = 10**9) -> int:
    if isinstance(value, bool) or not hasattr(value, "__index__") or not low <= value <= high:
        raise InputError(say("trials.bad_number", name=name, value=repr(value)[:40], low=low, high=high))
    return int(value)


def clean_inquiry(question: object) -> str:
    """The inquiry with macOS's decomposed Hangul composed, or a refusal before any request is spent."""
    if not isinstance(question, str):
        raise InputError(say("core.inquiry_not_text", kind=type(question).__name__))
    text = unicodedata.normalize("NFC", question.encode("utf-8", "replace").decode("utf-8")).strip()
    if all(unicodedata.category(letter)[0] in "CZ" or letter == "\u3164" for letter in text):
        raise InputError(say("core.inquiry_empty"))
    if len(text) > MAX_CHARACTERS:
        raise InputError(say("core.inquiry_long", length=len(text), limit=MAX_CHARACTERS))
    return text


def require_installed(what: str) -> None:
    if IN_BROWSER:
        raise SetupError(say("core.not_in_browser", what=what))
