"""An export loses nothing of the user's, and carries none of their customers' details."""

import json
import os
import re
import stat
import sys
from typing import Literal

import pytest
from pydantic import BaseModel, create_model

from helpers import CourseError, Variant, evaluate, load_inquiries, scripted, tune
from tests.support.server import gemini_error, gemini_reply


class Ticket(BaseModel):
    topic: Literal["billing", "tech"]


def report(rows=(("my card is late.", "tech"),)):
    return evaluate(Ticket, rows, scripted(*[{"topic": "billing"}] * len(rows)))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.html"])
def test_a_private_file_stays_private(tmp_path, name):
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_text("private", encoding="utf-8")
    (folder / name).chmod(0o600)
    before = os.umask(0o022)
    try:
        report().export(folder / name)
    finally:
        os.umask(before)
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}
