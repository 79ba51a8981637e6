"""Recording the book's listing without its text. A listing of our own stands in for it."""

import gzip
import json

import pytest

from helpers import CourseError, connect, make_plan, recorded
from helpers.base.paths import COURSE, DATA
from helpers.engines.shared.recordings import PACK, Recordings
from tests.support.lessons import run_cell, run_lesson
from tests.support.server import KEY
from tools.listing import INQUIRIES
from tools.record import record

SAMPLE = COURSE / "tests" / "samples" / "recording_v2"
STAND_IN = """
class Plan(BaseModel):
    tasks: list[PlanTask] = Field(description="STAND-IN: what to do")


def make_plan(question):
    config = types.GenerateContentConfig(
        system_instruction="STAND-IN: you plan", response_mime_type="application/json", response_schema=Plan
    )
    return client.models.generate_content(model=MODEL, contents=f"STAND-IN: {question}", config=config).parsed
"""


def typed(code):
    names = run_lesson("03", until="make-plan")
    run_cell(code, names)
    return names["make_plan"]


def test_a_listing_typed_exactly_is_replayed_and_its_text_is_not_kept(server, tmp_path, monkeypatch):
    (tmp_path / "typed.py").write_text(STAND_IN, encoding="utf-8")
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    assert record("listing", tmp_path / "tape", tmp_path / "typed.py")
    assert [path.name for path in (tmp_path / "tape").iterdir()] == [PACK]
    assert b"STAND-IN" not in gzip.decompress((tmp_path / "tape" / PACK).read_bytes())

    sent = len(server.requests)
    monkeypatch.setenv("HARU_RECORDINGS", str(tmp_path / "tape"))
    assert typed(STAND_IN)("후드티 언제 와요").tasks[0].task_type == "주문조회"
    with pytest.raises(CourseError):
        typed(STAND_IN.replace("you plan", "you  plan"))("후드티 언제 와요")
    assert len(server.requests) == sent


def test_version_2_still_replays():
    llm = connect(recordings=SAMPLE)
    (path,) = SAMPLE.iterdir()
    stored = json.loads(path.read_text(encoding="utf-8"))
    assert stored["version"] == 2 and "request" not in stored
    assert make_plan("감사합니다", llm).tasks and llm.last.response == stored["response"]


def test_the_shipped_listing_holds_digests_alone():
    entries = Recordings(DATA / "recordings" / "listing").entries()
    assert len(entries) >= 3 * len(INQUIRIES) and not any("request" in entry for entry in entries)
    assert recorded("listing").model == recorded("lessons_8b").model


def test_the_manual_lists_the_recorded_inquiries():
    for page in ("chapter.md", "chapter.ko.md"):
        assert "\n".join(INQUIRIES) in (COURSE / "docs" / page).read_text(encoding="utf-8")
