"""Wherever the SDK gives None or a raw exception, a learner gets the cause and the next step."""

import enum
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, ConfigDict, Field, create_model, field_validator

from helpers import Plan, ScriptedReply, make_plan, scripted
from helpers.base.errors import InputError, ReplyError, SchemaError
from tests.support.chat import PLAN, QUESTION, generate
from tests.support.server import gemini_error, gemini_reply


def candidate(**fields):
    return 200, {"candidates": [fields], "modelVersion": "mock-001"}


REFUND = {"tasks": [PLAN["tasks"][0] | {"task_type": "환불실행"}]}
THOUGHT = {"text": "Let me think.", "thought": True}
UNUSABLE = {
    "cut off": (gemini_reply('{"tasks": [{"task', "MAX_TOKENS"), "cut_off", "raise the limit"),
    "no parts": (candidate(content={"role": "model"}, finishReason="MAX_TOKENS"), "cut_off", "thinking"),
    "only thoughts": (
        candidate(content={"parts": [THOUGHT]}, finishReason="MAX_TOKENS"),
        "cut_off",
        "thinking",
    ),
    "safety": (candidate(content={}, finishReason="SAFETY"), "blocked", "SAFETY"),
    "recitation": (candidate(finishReason="RECITATION"), "blocked", "RECITATION"),
    "prompt blocked": ((200, {"promptFeedback": {"blockReason": "OTHER"}}), "blocked", "OTHER"),
    "empty candidates": ((200, {"candidates": []}), "empty", "empty"),
    "no candidates": ((200, {"usageMetadata": {"promptTokenCount": 3}}), "empty", "empty"),
    "nothing": ((200, {}), "empty", "empty"),
    "spaces": (gemini_reply(" \n"), "empty", "empty"),
    "outside the enum": (gemini_reply(REFUND), "invalid", "tasks.0.task_type.*환불실행"),
    "missing field": (gemini_reply({"steps": []}), "invalid", "tasks: Field required"),
    "null": (gemini_reply("null"), "invalid", "does not fit Plan"),
    "fence": (gemini_reply('```json\n{"tasks": []}\n```'), "not_json", "code fence"),
    "prose": (gemini_reply("First, look up {the} order."), "not_json", "First, look up"),
}


@pytest.mark.parametrize(("reply", "cause", "words"), UNUSABLE.values(), ids=UNUSABLE)
def test_an_unusable_reply_is_explained(server, reply, cause, words):
    llm = server.gemini(reply)
    assert generate(llm, response_mime_type="application/json", response_schema=Plan).parsed is None
    with pytest.raises(ReplyError, match=words) as caught:
        make_plan(QUESTION)
    assert caught.value.cause == cause
    assert len(server.requests) == 2


def test_thoughts_and_signatures_do_not_get_in_the_way(server):
    parts = [THOUGHT, {"text": '{"tasks":'}, {"text": " []} ", "thoughtSignature": "c2ln"}]
    server.gemini(candidate(content={"role": "model", "parts": parts}, finishReason="STOP"))
    assert make_plan(QUESTION) == Plan(tasks=[])


@pytest.mark.parametrize(
    ("raised", "words"), [(ValueError, "does not fit.*too few"), (KeyError, "validator")]
)
def test_a_validator_that_raises(raised, words):
    class Strict(Plan):
        @field_validator("tasks")
        @classmethod
        def enough(cls, tasks):
            raise raised("too few")

    with pytest.raises(ReplyError, match=words):
        make_plan(QUESTION, scripted(PLAN), schema=Strict)


def test_the_error_keeps_the_text_that_came():
    with pytest.raises(ReplyError) as caught:
        make_plan(QUESTION, scripted(ScriptedReply('{"ta', finish="MAX_TOKENS")))
    assert caught.value.text == '{"ta'


class Level(enum.IntEnum):
    LOW = 1


class Cat(BaseModel):
    kind: Literal["cat"]


class Dog(BaseModel):
    kind: Literal["dog"]


REJECTED = {
    "dict": dict[str, int],
    "tuple": tuple[int, str],
    "set": set[str],
    "gt": Annotated[int, Field(gt=0)],
    "examples": Annotated[str, Field(examples=["a"])],
    "IntEnum": Level,
    "integer Literal": Literal[1, 2],
    "discriminated union": Annotated[Cat | Dog, Field(discriminator="kind")],
}


@pytest.mark.parametrize("kind", REJECTED.values(), ids=REJECTED)
def test_a_schema_that_the_sdk_rejects_costs_no_request(server, kind):
    server.gemini()
    with pytest.raises(SchemaError, match="cannot send the schema Mine"):
        make_plan(QUESTION, schema=create_model("Mine", value=(kind, ...)))
    assert not server.requests


def test_a_schema_that_the_server_rejects(server):
    class Closed(Plan):
        model_config = ConfigDict(extra="forbid")

    message = "Unknown name \"additional_properties\" at 'generation_config.response_schema'"
    server.gemini(gemini_error(400, "INVALID_ARGUMENT", message))
    with pytest.raises(SchemaError, match='extra="forbid"'):
        make_plan(QUESTION, schema=Closed)


@pytest.mark.parametrize("schema", [Plan(tasks=[]), list[Plan], {"type": "object"}, None], ids=repr)
def test_a_schema_that_is_not_a_class(schema):
    with pytest.raises(SchemaError, match="pydantic class"):
        make_plan(QUESTION, schema=schema)


def test_a_stray_comma_after_the_system_prompt_is_not_blamed_on_the_schema():
    with pytest.raises(InputError, match="tuple"):
        make_plan(QUESTION, system=("Plan briefly.",))
