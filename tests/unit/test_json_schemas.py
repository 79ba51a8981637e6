"""A JSON Schema is sent as it was given. A run that the server spoils gives no score."""

import json
from typing import Literal

import pytest
from pydantic import create_model

from helpers import (
    CourseError,
    Plan,
    Variant,
    compare,
    evaluate,
    make_plan,
    request_diff,
    revise,
    reword,
    score_answers,
    scripted,
    tune,
)
from tests.support.chat import chat_error, chat_reply, local
from tests.support.server import gemini_reply

TOPIC = {"type": "string", "enum": ["billing", "tech"]}
SCHEMA = {
    "$defs": {"Payer": {"type": "object", "properties": {"full_name": {"type": "string"}}}},
    "type": "object",
    "properties": {
        "_id": {"type": "string"},
        "Invoice No.": {"type": ["string", "integer"], "pattern": "^[A-Z]", "default": None},
        "topic": TOPIC,
        "payer": {"$ref": "#/$defs/Payer"},
        "details": {"type": "object", "additionalProperties": {"type": "string"}},
        "parts": {"type": "array", "items": {"$ref": "#"}},
    },
    "required": ["topic"],
    "additionalProperties": False,
}
BILLS = [(f"question {n} about my invoice", "billing") for n in range(40)]
Ticket = create_model("Ticket", topic=(Literal["billing", "tech"], ...))


def test_both_engines_send_it_untouched(server):
    make_plan("q", server.gemini(gemini_reply({"topic": "tech"})), schema=Variant(SCHEMA))
    make_plan("q", local(server, chat_reply({"topic": "tech"})), schema=Variant(SCHEMA))
    google, chat = (request.body for request in server.requests)
    sent = google["generationConfig"]["responseJsonSchema"], chat["response_format"]["json_schema"]["schema"]
    assert [*map(json.dumps, sent)] == [json.dumps(SCHEMA)] * 2


def test_strict_mode_is_given_up_and_the_schema_is_not(server):
    llm = local(
        server,
        chat_error(400, "Invalid schema: 'required' must list every key"),
        chat_reply({"topic": "tech"}),
    )
    assert make_plan("q", llm, schema=Variant(SCHEMA)).topic == "tech"
    assert server.requests[1].body["response_format"]["json_schema"] == {
        "name": "reply",
        "strict": False,
        "schema": SCHEMA,
    }


def test_what_cannot_be_sent_or_followed_is_refused_by_name(server):
    with pytest.raises(CourseError, match="allOf"):
        evaluate({"properties": {"topic": {"allOf": [TOPIC]}}}, BILLS, server.gemini())
    with pytest.raises(CourseError, match=r"\$ref: http://127.0.0.1"):
        evaluate({"properties": {"topic": {"$ref": f"{server.url}/topic.json"}}}, BILLS, server.gemini())
    assert not server.requests


def test_any_property_can_be_scored_and_a_forbidden_one_is_invalid():
    expected = {"_id": "a1", "Invoice No.": "A7", "payer.full_name": "Ana", "details": {"month": "May"}}
    reply = {
        "topic": "tech",
        "_id": "a1",
        "Invoice No.": "A7",
        "payer": {"full_name": "ana"},
        "details": {"month": "May"},
    }
    report = evaluate(SCHEMA, [("a", expected), ("b", expected)], scripted(reply, reply | {"mood": "cross"}))
    assert [(row["status"], row["value"]) for row in report.rows] == [("ok", 1), ("invalid", 0)]


def test_an_edit_changes_only_itself_and_the_code_is_the_schema():
    edited = Variant(reword(SCHEMA, "full_name", "As on the card"))
    assert [change.path for change in request_diff(SCHEMA, edited).changes] == [
        "$defs.Payer.full_name.description"
    ]
    exec(edited.as_python(), names := {})
    assert request_diff(names["SCHEMA"], edited).same and "description" not in json.dumps(SCHEMA)
    assert request_diff(revise(edited, no_descriptions=True), SCHEMA).same
    changes = request_diff(SCHEMA, revise(SCHEMA, order=["topic"], bounds=(1, 2), reason="why")).changes
    assert {change.path for change in changes} >= {"(order)", "parts.maxItems", "reason.description"}


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (chat_reply("It is about billing."), "ignored the schema"),
        (chat_reply({"category": "billing"}), "ignored the schema"),
        (chat_reply('{"topic": "bil', finish="length"), "cut off"),
    ],
)
def test_a_spoilt_run_says_so_first_and_has_no_score(server, tmp_path, reply, words):
    llm = local(server, reply)
    alone, both = (
        evaluate(Ticket, BILLS, llm),
        compare({"A": Ticket, "B": reword(Ticket, "topic", "x")}, BILLS, llm),
    )
    for report in (alone, both):
        assert words in str(report).splitlines()[0] and words in report.verdict and "%" not in str(report)
        assert "0%" not in report.export(tmp_path / "a.html").read_text(encoding="utf-8").replace("100%", "")
    assert alone.accuracy is alone.micro_f1 is both.p_value is None and not alone.by_field()
    assert evaluate(Ticket, BILLS, llm, measure="valid").accuracy == 0
    with pytest.raises(CourseError, match=words):
        tune(Ticket, BILLS, llm)
    assert words in str(score_answers(llm, part="held_out", right_plans=True)).splitlines()[0]


def test_a_few_cut_replies_are_named_and_count_as_wrong(server):
    report = evaluate(
        Ticket,
        BILLS,
        local(server, *[chat_reply("{", finish="length")] * 4, chat_reply({"topic": "billing"})),
    )
    assert report.accuracy == 0.9 and "4 of 40 replies were cut off" in str(report).splitlines()[1]


def test_a_limited_account_is_no_wrong_answer(server):
    good, limited = (
        gemini_reply({"topic": "billing"}),
        (200, {"candidates": [{"finishReason": "PUP_LIMITED_DISABLED"}]}),
    )
    llm = server.gemini(good, limited)
    partial = evaluate(Ticket, BILLS[:4], llm, concurrency=1)
    assert partial.accuracy is None and "limited this account" in str(partial).splitlines()[0]
    with pytest.raises(CourseError, match="limited this account"):
        make_plan("q", llm, schema=Plan)
    assert evaluate(Ticket, BILLS[:4], server.gemini(good)).accuracy == 1


def test_a_saved_score_of_a_replaced_model_is_pointed_out(server):
    status, body = gemini_reply({"topic": "billing"})
    llm = server.gemini((status, body), (status, body | {"modelVersion": "mock-002"}))
    evaluate(Ticket, BILLS[:1], llm)
    make_plan("q", llm, schema=Ticket)
    assert "now answers as mock-002" in evaluate(Ticket, BILLS[:1], llm).notes[0]
