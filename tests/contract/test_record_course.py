"""The course's own notebooks, recorded against the stand-in server and replayed in every edition."""

import pytest

from helpers.commands.record import command as record
from helpers.commands.record.counting import answer
from tests.support.server import KEY


@pytest.mark.slow
def test_every_notebook_replays_from_one_recording(server, tmp_path, monkeypatch, capsys):
    server.replies = [lambda request: (200, answer(request.body))]
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    status = record.run(tmp_path / "class", yes=True)
    out = capsys.readouterr().out
    assert status == 0, out
    assert f"About {len(server.requests)} requests" in out
    korean = [line for line in out.splitlines() if line.startswith("  ko/")]
    assert korean and all(line.endswith("new replies: 0") for line in korean)
