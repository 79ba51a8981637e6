"""Which reply a parsed value came from. It is kept by identity: two engines may well give equal plans."""

import weakref
from functools import wraps
from typing import Any

from google import genai
from pydantic import BaseModel

from .scope import overhear

_sources: dict[int, str] = {}


def note_origin(value: object, source: str) -> None:
    if isinstance(value, BaseModel):
        _sources[id(value)] = source
        weakref.finalize(value, _sources.pop, id(value), None)


def origin_of(value: object) -> str:
    return _sources.get(id(value), "")


def trace_origins(client: genai.Client) -> None:
    """So that `r.parsed` from a learner's own call can say what produced it."""
    models = weakref.proxy(client.models)  # no cycle, so a dropped client closes its connections at once
    generate = type(client.models).generate_content

    @wraps(generate)
    def traced(**arguments: Any) -> Any:
        with overhear() as heard:
            response = generate(models, **arguments)
        note_origin(response.parsed, heard[-1].source)
        return response

    vars(client.models)["generate_content"] = traced
