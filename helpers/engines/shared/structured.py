"""One structured call, and the reason when its reply cannot be used."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from typing import Any, TypeVar

from google.genai import types
from pydantic import BaseModel, ValidationError

from ...base.checks import classes_in, is_model
from ...base.errors import CourseError, InputError, ReplyError, SchemaError
from ...base.messages import say
from .client import LLM, credited, source_of
from .engine import Json, finish_reason, reply_text
from .scope import measure

Shape = TypeVar("Shape", bound=BaseModel)
# There are no tools, and the SDK's tool loop copies the config on every call.
NO_TOOLS = types.AutomaticFunctionCallingConfig(disable=True)

# Reasons for which a reply ends that have nothing to do with what was asked, and the message for each.
FINISH_PROBLEMS = {
    "MALFORMED_FUNCTION_CALL": "malformed",
    "MALFORMED_RESPONSE": "malformed",
    "UNEXPECTED_TOOL_CALL": "malformed",
    "MISSING_THOUGHT_SIGNATURE": "unsigned",
    "TOO_MANY_TOOL_CALLS": "too_many_calls",
}


def ask(llm: LLM, contents: str, schema: type[Shape], system: str | None = None) -> Shape:
    """The Planner's call, for any other schema."""
    with with_clear_errors(schema, system):
        config = types.GenerateContentConfig(
            system_instruction=system or None,
            response_mime_type="application/json",
            response_schema=schema,
            automatic_function_calling=NO_TOOLS,
        )
        response = llm.client.models.generate_content(
            model=llm.model, contents=contents, config=as_given(config)
        )
    return parsed_or_raise(response, schema)


def as_given(config: types.GenerateContentConfig) -> types.GenerateContentConfig:
    """A class that was made from a JSON Schema is sent as that JSON Schema, untouched."""
    if given := getattr(config.response_schema, "__json_schema__", None):
        return config.model_copy(update={"response_schema": None, "response_json_schema": given})
    return config


@contextmanager
def with_clear_errors(schema: type[BaseModel], system: str | None) -> Iterator[None]:
    """Around a structured call: whatever the SDK raises becomes a CourseError that says what to do."""
    if not is_model(schema):
        raise SchemaError(say("reply.not_a_model", kind=repr(schema)[:80]))
    if not isinstance(system, str | None):
        raise InputError(say("reply.system_not_text", kind=type(system).__name__))
    if name := _recursive(schema):
        warnings.warn(say("reply.recursive", name=name), stacklevel=4)
    with measure() as cost:
        try:
            yield
        except CourseError:
            raise
        except Exception as error:
            # The SDK raises many exception types for a bad schema, so check whether a request was sent.
            if cost.requests:
                raise ReplyError(say("reply.unreadable", detail=_detail(error))) from error
            raise SchemaError(say("reply.schema", name=schema.__name__, detail=_detail(error))) from error


@lru_cache(maxsize=32)
def _recursive(annotation: Any, trail: tuple[type, ...] = ()) -> str:
    """The name of a class that contains itself. The SDK sends an empty schema in its place, and says nothing."""
    if annotation in trail:
        return str(annotation.__name__)
    inner = [found for info in annotation.model_fields.values() for found in classes_in(info.annotation)]
    return next(filter(None, (_recursive(cls, (*trail, annotation)) for cls in inner if is_model(cls))), "")


def unusable_reason(reply: Json) -> str:
    """For a reply with no tool call in it: why its text is no answer, or "" if it is one."""
    finish = finish_reason(reply)
    if finish == "MAX_TOKENS":
        return "cut_off"
    if finish != "STOP":
        return FINISH_PROBLEMS.get(finish, "blocked")
    return "" if reply_text(reply).strip() else "empty"


def parsed_or_raise(response: types.GenerateContentResponse, schema: type[Shape]) -> Shape:
    """`response.parsed`, or a ReplyError that says why it is None."""
    if isinstance(response.parsed, schema):
        return response.parsed
    reply = response.model_dump(mode="json", by_alias=True, include={"candidates", "prompt_feedback"})
    text = reply_text(reply)
    # For a JSON Schema the SDK only parses the JSON. Whole JSON is judged below, however the reply ended.
    if response.parsed is None and (reason := unusable_reason(reply)):
        key = "cut_off_thinking" if reason == "cut_off" and not text else reason
        cause = "malformed" if reason in FINISH_PROBLEMS.values() else reason
        raise ReplyError(say(f"reply.{key}", reason=finish_reason(reply)), cause, text)
    try:
        return credited(schema.model_validate_json(text), source_of(response))
    except ValidationError as error:
        if error.errors()[0]["type"] == "json_invalid":
            key = "reply.fenced" if text.lstrip().startswith("```") else "reply.not_json"
            raise ReplyError(say(key, start=text.strip()[:60]), "not_json", text) from None
        message = say("reply.invalid", name=schema.__name__, detail=_detail(error))
        raise ReplyError(message, "invalid", text) from None


def _detail(error: Exception) -> str:
    if isinstance(error, ValidationError):
        first = error.errors()[0]
        where = ".".join(str(part) for part in first["loc"])
        allowed = first.get("ctx", {}).get("expected") if first["type"] in ("enum", "literal_error") else None
        why = say("reply.allowed", values=allowed.replace("' or '", "', '")) if allowed else first["msg"]
        return f"{where}: {why} ({repr(first['input'])[:60]})"
    return f"{type(error).__name__}: {str(error)[:200]}"
