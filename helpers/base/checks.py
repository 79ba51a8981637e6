"""The small questions that every layer asks of a value."""

import enum
import inspect
import unicodedata
from collections.abc import Callable
from functools import wraps
from typing import Annotated, Any, Literal, TypeVar, cast, get_args, get_origin

from pydantic import BaseModel, BeforeValidator, Field, Strict, ValidationError, validate_call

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


def _as_int(value: Any) -> Any:
    return value.__index__() if hasattr(value, "__index__") and not isinstance(value, bool) else value


Whole = Annotated[int, Strict(), BeforeValidator(_as_int)]  # numpy's too, and neither True nor "3"
Count = Annotated[Whole, Field(ge=1)]
Function = TypeVar("Function", bound=Callable[..., Any])


def checked(function: Function) -> Function:
    """Have pydantic check a public function's arguments by their annotations, and word what it finds."""
    validated = validate_call(config={"arbitrary_types_allowed": True, "defer_build": True})(function)

    @wraps(function)
    def call(*arguments: Any, **options: Any) -> Any:
        try:
            return validated(*arguments, **options)
        except ValidationError as error:
            if error.title != function.__qualname__:
                raise
            problem = error.errors()[0]
            name, names = problem["loc"][0], [*inspect.signature(function).parameters]
            name = names[name] if isinstance(name, int) and name < len(names) else name
            value = repr(problem["input"])[:40]
            raise InputError(
                say("core.bad_argument", name=name, value=value, detail=problem["msg"])
            ) from None

    return cast(Function, call)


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
