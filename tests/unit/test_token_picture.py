import pytest

from helpers import CourseError, Plan, connect, recorded, token_picture
from helpers.engines.shared.schemas import json_schema
from helpers.lab.fence.asking import ARMS
from helpers.lab.fence.pieces import can_start
from helpers.lab.fence.tokens import TokenPicture, cut_into_pieces
from tests.support.server import gemini_reply
from tools.record import PICTURED

SCHEMA = json_schema(Plan.model_json_schema())
TYPE = '{"tasks": [{"task_type": "'
BYTE = "\ufffd"


def test_every_start_of_a_valid_plan_is_allowed():
    text = TYPE + '재고확인", "instruction": "a \\"b\\" {}", "depends_on_previous": false} ]\n} '
    for schema in (SCHEMA, {"type": "object"}):
        assert all(can_start(text[:end], schema) for end in range(len(text) + 1))
    assert can_start('{"a": [-1.5e3, null, {}], "b": tr', {"type": "object"})


@pytest.mark.parametrize(
    "text", [TYPE + BYTE, TYPE + "주" + BYTE * 2, TYPE + '주문조회", "instruction": "' + BYTE]
)
def test_a_lost_byte_may_be_any_letter(text):
    assert can_start(text, SCHEMA)


@pytest.mark.parametrize(
    "text",
    [
        "```",
        BYTE,
        "{}",
        '{"plan',
        '{"tasks": {',
        '{"tasks": []} Hope',
        TYPE + "refund",
        TYPE + "환",
        TYPE + '주문"',
        TYPE + '주문조회"}',
        '{"tasks": [{"depends_on_previous": "',
        '{"tasks": [{"depends_on_previous": fine',
        '{"tasks": [{"' + BYTE,
    ],
)
def test_what_the_schema_forbids(text):
    assert not can_start(text, SCHEMA)


def pieces(text, tokens, wished=None, schema=SCHEMA):
    """`wished` maps a position to a token that was likelier than the one written."""
    written = [(token, 0.1) for token in tokens]
    wishes = [((wished[i], 0.8),) if i in (wished or {}) else (one,) for i, one in enumerate(written)]
    return cut_into_pieces(text, written, wishes, schema)


def test_byte_tokens_are_joined_and_whole_ones_are_not():
    tokens = [BYTE, BYTE, "이", " " + BYTE, BYTE, ".", "주문", "조회", " ", BYTE]
    found = pieces("한이 글.주문조회 ", tokens, schema=None)
    expected = [("한이", 3), (" 글", 2), (".", 1), ("주문", 1), ("조회", 1), (" ", 1), (BYTE, 1)]
    assert [(piece.text, piece.count) for piece in found] == expected


@pytest.mark.parametrize(
    ("wish", "schema", "fate"),
    [("refund", SCHEMA, "blocked"), ("재고", SCHEMA, "passed_over"), ("refund", None, "passed_over")],
)
def test_blocked_means_that_the_wish_breaks_the_schema(wish, schema, fate):
    found = pieces(TYPE + "주문조회", [TYPE, *[BYTE] * 12], {1: wish}, schema)
    assert [piece.fate for piece in found] == ["wanted", fate]


def test_a_server_that_ignores_the_schema_blocked_nothing():
    assert pieces("Sure", ["Sure"], {0: "Here"})[0].fate == "passed_over"


@pytest.mark.parametrize(("arm", "language"), list(zip(ARMS, ["en", "ko"] * 2, strict=True)))
def test_the_recordings_replay_and_draw(arm, language, monkeypatch):
    monkeypatch.setenv("HARU_LANG", language)
    llm = recorded("tokens")
    picture = token_picture(PICTURED[0], llm, arm=arm)
    assert "".join(piece.text for piece in picture.pieces) == llm.last.text
    assert bool(picture.blocked) == (arm == "enum")
    assert "granite" in picture._repr_mimebundle_()["text/plain"]


def test_a_token_stays_text():
    found = pieces("<b>$a$", ["<b>", "$a$"], schema=None)
    assert "<b>" not in TokenPicture(found, "<b>", "test", False)._repr_mimebundle_()["text/html"]


def test_no_picture_without_probabilities(server):
    with pytest.raises(CourseError, match="Only a language model"):
        token_picture("hi", connect())
    with pytest.raises(CourseError, match="without log-probabilities"):
        token_picture("hi", server.gemini(gemini_reply("{}")))
