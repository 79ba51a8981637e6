"""The course's own notebooks, recorded against the stand-in server and replayed in both languages."""

import shutil

import pytest

from helpers.base.paths import NOTEBOOKS
from helpers.commands.record import command as record
from helpers.commands.record.counting import answer
from tests.support.server import KEY


@pytest.mark.slow
def test_the_lessons_replay_from_one_recording(server, tmp_path, monkeypatch, capsys):
    # Both languages and both kinds of code, in half the kernels. test_record_command has all four editions.
    for edition in ("", "ko/solutions"):
        (tmp_path / "notebooks" / edition).mkdir(parents=True)
        for path in (NOTEBOOKS / edition).glob("[01][0-9]_*.ipynb"):
            if not path.name.startswith("11"):  # the slowest by far, and it only replays its own recording
                shutil.copy(path, tmp_path / "notebooks" / edition)
    monkeypatch.chdir(tmp_path)
    server.replies = [lambda request: (200, answer(request.body) | {"modelVersion": "mock-001"})]
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    status = record.run(tmp_path / "class", yes=True)
    out = capsys.readouterr().out
    assert status == 0, out
    assert f"About {len(server.requests)} requests" in out
    korean = [line for line in out.splitlines() if line.startswith("  ko/")]
    assert len(korean) == 14 and all(line.endswith("new replies: 0") for line in korean)
