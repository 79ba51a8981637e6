"""The shipped recordings still replay, and what lesson 07 and docs/results.md say of them is what they hold."""

import re

import pytest

from helpers import load_inquiries, measure_fence, recorded, token_picture
from helpers.base.paths import COURSE, DATA
from helpers.engines.shared.recordings import Recordings
from helpers.lab.fence.tokens import percent
from tests.support.lessons import run_lesson
from tests.support.server import KEY
from tools import record
from tools.record import FENCE_INQUIRIES as INQUIRIES
from tools.record import PICTURED

LESSON = (COURSE / "lessons" / "07_when_plans_fail.md").read_text(encoding="utf-8")


@pytest.fixture(scope="module")
def fence():
    return measure_fence(load_inquiries()[:INQUIRIES], recorded("fence"))


def figures(cell, pattern):
    """What the pattern finds in a cell's English, which has to be what it finds in the Korean."""
    english, korean = re.split(r"<!-- [a-z0-9-]+ -->|```python", LESSON.split(f"<!-- {cell} -->")[1])[:2]
    assert set(re.findall(pattern, english)) == set(re.findall(pattern, korean))
    return re.findall(pattern, english)


def replies(fence, arm):
    return [reply for reply in fence.replies if reply.arm == arm and reply.needs_task]


def test_every_recording_replays_and_none_is_spare(fence):
    assert not fence.notes
    assert len(fence.replies) == len(Recordings(DATA / "recordings" / "fence").entries()) == 132


def test_the_rates_in_the_lesson(fence):
    quoted = [
        ("prompt", "valid"),
        ("str", "inside"),
        ("enum", "inside"),
        ("prompt", "correct"),
        ("enum", "correct"),
    ]
    total = len(replies(fence, "enum"))
    assert figures("fence-rates", r"\d+/\d+") == [f"{fence.rate(*which).passed}/{total}" for which in quoted]
    assert figures("arms", r"\b3\d") == [str(INQUIRIES), str(total)]


def test_the_failures_in_the_lesson(fence):
    outside = [(reply.arm, reply.task_types) for reply in fence.replies if not reply.passes("inside")]
    assert outside == [(arm, ("환불",)) for arm in ("prompt", "json", "str")]
    socks = replies(fence, "enum")[4]
    assert "양말" in socks.inquiry.text and socks.task_types == ("주문조회",)


def test_the_pictures_in_lessons_02_and_07():
    (struck,) = token_picture(PICTURED[0], recorded("tokens")).blocked
    lesson = (COURSE / "lessons" / "02_plan_schema.md").read_text(encoding="utf-8")
    assert all(f"{text} ({percent(chance)})" in lesson for text, chance in (struck.written, struck.wishes[0]))
    assert not token_picture(PICTURED[0], recorded("tokens"), arm="str").blocked
    assert token_picture(PICTURED[1], recorded("tokens")).pieces


def test_the_table_in_the_docs(fence):
    page = (COURSE / "docs" / "results.md").read_text(encoding="utf-8")
    assert all(f"| {row} |" in page for row in fence.card().blocks[0].text().splitlines())


@pytest.mark.filterwarnings("error::UserWarning")
def test_the_korean_chart_misses_no_glyph(fence, monkeypatch):
    monkeypatch.setenv("HARU_LANG", "ko")
    assert "열거형 스키마" in fence.chart().alt


def test_the_command_records_and_resumes(server, tmp_path, monkeypatch):
    token = {"token": "{", "logprob": -1, "top_logprobs": [{"token": "{", "logprob": -1}]}
    server.replies = [(200, {"choices": [{"message": {"content": "{"}, "logprobs": {"content": [token]}}]})]
    for name, value in {"HARU_BASE_URL": f"{server.url}/v1", "HARU_MODEL": "mock", "HARU_RECORD": ""}.items():
        monkeypatch.setenv(name, value)
    monkeypatch.setattr(record, "FENCE_INQUIRIES", 2)
    for _ in range(2):
        with pytest.raises(SystemExit, match="^0$"):
            record.main(["tokens", "fence", "--into", str(tmp_path)])
        assert len(server.requests) == 16 and len(list(tmp_path.glob("*/*"))) == 2


def test_the_lesson_makes_about_ten_requests_on_a_live_engine(server, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    run_lesson("07")
    assert len(server.requests) == 9 and "about 10 requests on" in LESSON
