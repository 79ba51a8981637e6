"""A trial that is one Planner call. Its outcome is the reply's text, which is parsed when it is read.

Validators are not part of a request, so a schema that gains one reuses the saved replies and judges them anew.
"""

from functools import partial

from pydantic import BaseModel

from ...engines import LLM
from ...engines.base import Json
from ...engines.scope import overhear
from ...planning.planner import make_plan
from ..trials.runner import Result, Trial
from ..variants.edits import Variant


def plan_trial(text: str, name: str, repeat: int, variant: Variant, body: Json, llm: LLM) -> Trial:
    return Trial(text, name, repeat, body, partial(_reply, text, variant, llm))


def plan_in(result: Result, schema: type[BaseModel]) -> BaseModel | None:
    if result.status == "ok" or result.cause == "invalid":
        try:
            return schema.model_validate_json(result.outcome)
        except Exception:  # a learner's validator may raise anything
            return None
    return None


def _reply(text: str, variant: Variant, llm: LLM) -> str:
    with overhear() as heard:
        make_plan(text, llm, schema=variant.schema, system=variant.system, prompt=variant.prompt)
    return heard[-1].text
