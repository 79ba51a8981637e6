"""The shipped recordings still replay, and what lesson 07 and docs/fence.md say of them is what they hold."""

import re

import pytest

from helpers import load_inquiries, measure_fence, recorded, token_picture
from helpers.base.paths import COURSE, DATA
from helpers.lab.fence.arms import ARMS
from helpers.lab.fence.tokens import percent
from helpers.lab.files.inquiries import is_correct
from tests.support.lessons import run_lesson
from tests.support.server import KEY
from tools import record_fence
from tools.record_fence import INQUIRIES, PICTURED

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
    assert len(fence.replies) == len(list((DATA / "recordings" / "fence").glob("*.json"))) == 132
    assert len(list((DATA / "recordings" / "tokens").glob("*.json"))) == len(ARMS)


def test_the_rates_in_the_lesson(fence):
    quoted = [("json", "valid"), ("str", "valid"), ("str", "inside"), ("enum", "inside"), ("enum", "correct")]
    counts = [fence.rate(*which).passed for which in quoted]
    counts.append(sum(is_correct(["티켓생성"], reply.inquiry) for reply in replies(fence, "enum")))
    total = len(replies(fence, "enum"))
    assert figures("fence-rates", r"\d+/\d+") == [f"{count}/{total}" for count in counts]
    assert figures("arms", r"\b3\d") == [str(INQUIRIES), str(total)]


def test_the_failures_in_the_lesson(fence):
    invalid = [reply.form for reply in replies(fence, "enum") if reply.task_types is None]
    assert set(invalid) == {"cut_off"} and figures("fence-replies", r"\d+") == [str(len(invalid))]
    sizes = sorted(len(r.task_types) for r in replies(fence, "enum") if r.task_types is not None)
    outside = [size for size in sizes if not 1 <= size <= 4]
    assert figures("bounds", r"\d+")[-3:] == [str(number) for number in (len(sizes), *outside)]
    assert not any(reply.passes("inside") for reply in replies(fence, "str")[:5])
    socks = replies(fence, "enum")[4]
    assert "양말" in socks.inquiry.text and socks.task_types == ()


def test_the_picture_in_the_lesson():
    picture = token_picture(PICTURED, recorded("tokens"))
    brace, key = picture.blocked
    assert (brace.text, key.wishes[0][0]) == ("{", "description")
    assert figures("tokens-read", r"[\d.]+%") == [percent(brace.written[1]), percent(key.wishes[0][1])]
    assert [piece.fate for piece in picture.pieces if piece.text == "주문조회"] == ["wanted"]


def test_the_table_in_the_docs(fence):
    page = (COURSE / "docs" / "fence.md").read_text(encoding="utf-8")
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
    monkeypatch.setattr(record_fence, "INQUIRIES", 2)
    monkeypatch.setattr("sys.argv", ["record_fence", str(tmp_path)])
    for _ in range(2):
        with pytest.raises(SystemExit, match="^0$"):
            record_fence.main()
        assert len(server.requests) == len(list(tmp_path.glob("*/*.json"))) == 12


def test_the_lesson_makes_four_requests_on_a_live_engine(server, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    run_lesson("07")
    assert len(server.requests) == 4 and "four requests" in LESSON
