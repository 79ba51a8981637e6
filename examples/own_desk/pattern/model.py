"""Asking a model for an instance of a class, and repairing its reply once if that does not fit."""

import json
import os
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from pydantic import AfterValidator, BaseModel, ValidationError, ValidationInfo
from pydantic.json_schema import GenerateJsonSchema

from .search import pairs_of, words_of
from .servers import Gemini, OpenAIStyle, Reply, Request

Shape = TypeVar("Shape", bound=BaseModel)


class ModelError(Exception):
    """The model could not be asked, or its reply could not be used. The message holds no key."""


class BadReply(ModelError):
    """The model did answer, and twice failed validation."""


class Model:
    def __init__(self, send: Callable[[Request], Reply]) -> None:
        self.send = send
        self.requests = self.tokens = 0

    def ask(self, shape: type[Shape], system: str, message: str, **context: Any) -> Shape:
        """Validators get the message and `context` in `info.context`."""
        schema, context = schema_of(shape), {"message": message, **context}
        text = self._text(Request(system, [message], schema))
        try:
            return shape.model_validate_json(text, context=context)
        except ValidationError as error:
            repair = f"That reply was refused. {explain(error)} Correct it."
        text = self._text(Request(system, [message, text, repair], schema))
        try:
            return shape.model_validate_json(text, context=context)
        except ValidationError as error:
            raise BadReply(without_keys(f"The reply was refused twice. {explain(error)}")) from None

    def _text(self, request: Request) -> str:
        self.requests += 1
        try:
            reply = self.send(request)
        except Exception as error:  # each SDK has its own
            raise ModelError(without_keys(f"{type(error).__name__}: {error}")) from None
        self.tokens += reply.tokens
        if reply.cut_off:
            raise ModelError("The reply was cut off at the token limit. Raise DESK_MAX_TOKENS.")
        if not reply.text.strip():
            raise ModelError("The reply was empty, or was blocked.")
        return reply.text


class Scripted(Model):
    """For tests: gives these replies in order, and keeps the requests in `sent`."""

    def __init__(self, *replies: Any) -> None:
        super().__init__(self._next)
        self.replies, self.sent = list(replies), list[Request]()

    def _next(self, request: Request) -> Reply:
        self.sent.append(request)
        return Reply(json.dumps(self.replies.pop(0), ensure_ascii=False))


def connect() -> Model:
    """The model that the environment names."""
    url, name, key = (os.environ.get(f"DESK_{part}", "").strip() for part in ("URL", "MODEL", "API_KEY"))
    if url and name:
        return Model(OpenAIStyle(url, name, key))
    key = (os.environ.get("GEMINI_API_KEY") or os.environ.get("GOOGLE_API_KEY", "")).strip()
    if url or not key:
        raise ModelError("Set GEMINI_API_KEY, or both DESK_URL and DESK_MODEL.")
    return Model(Gemini.with_key(key, name or "gemini-3.5-flash-lite"))


def without_keys(text: str) -> str:
    for name in ("GEMINI_API_KEY", "GOOGLE_API_KEY", "DESK_API_KEY"):
        if len(key := os.environ.get(name, "").strip()) >= 8:  # a shorter one is a placeholder
            text = text.replace(key, f"[{name}]")
    return text


def explain(error: ValidationError) -> str:
    """A union fails once for each of its classes. Only the class that the model chose is worth telling it of."""
    problems = error.errors()
    others = {problem["loc"][:3] for problem in problems if problem["loc"][3:] == ("task_type",)}
    told = [problem for problem in problems if problem["loc"][:3] not in others] or problems
    return " ".join(f"{'.'.join(map(str, problem['loc']))}: {problem['msg']}." for problem in told[:5])


def _in_the_message(value: str, info: ValidationInfo) -> str:
    if info.context:
        written = "".join(words_of(info.context["message"]))
        pairs = [pair for word in words_of(value) for pair in pairs_of(word)]
        if sum(pair in written for pair in pairs) < 0.6 * len(pairs):  # room for a mended typo
            raise ValueError(f"{value!r} is not in the message. Copy its words, and do not translate them")
    return value


# Words that name something. No schema can say that they come from the message, so a validator does.
Named = Annotated[str, AfterValidator(_in_the_message)]


class _Portable(GenerateJsonSchema):
    """What Gemini and OpenAI's strict mode both take, without the titles that only cost tokens."""

    def field_title_should_be_set(self, schema: Any) -> bool:
        return False

    def default_schema(self, schema: Any) -> dict[str, Any]:
        return self.generate_inner(schema["schema"])

    def literal_schema(self, schema: Any) -> dict[str, Any]:
        made = super().literal_schema(schema)
        return {"enum": [made.pop("const")], **made} if "const" in made else made

    def model_schema(self, schema: Any) -> dict[str, Any]:
        made = super().model_schema(schema)
        del made["title"]
        return made | {"required": list(made["properties"]), "additionalProperties": False}


def schema_of(shape: type[BaseModel]) -> dict[str, Any]:
    return shape.model_json_schema(schema_generator=_Portable)
