"""The manual's own experiment, against a stand-in with a planted effect."""

import re

import pytest

from helpers import CourseError, Experiment, load_inquiries, scripted
from helpers.base.paths import COURSE
from tests.support.chat import PLAN
from tests.support.server import KEY, gemini_reply

MANUAL = (COURSE / "docs" / "lab.md").read_text(encoding="utf-8")
EXAMPLE = re.search(r"(?s)## An experiment of your own.*?```python\n(.*?)```", MANUAL)[1]


def test_under_thirty_lines_get_a_price_a_verdict_an_export_and_resuming(
    server, tmp_path, monkeypatch, capsys
):
    server.replies = [
        lambda request: gemini_reply(
            {"tasks": PLAN["tasks"] * (1 if "Plan only" in str(request.body) else 3)}
        )
    ]
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    monkeypatch.chdir(tmp_path)
    for _ in range(2):
        exec(EXAMPLE, names := {})
    printed = capsys.readouterr().out
    assert len(EXAMPLE.splitlines()) < 30 and len(server.requests) == 40
    assert "Requests to send: 40" in printed and printed.count("3.00 under plain, 1.00 under reminded") == 2
    assert len(load_inquiries("shorter.csv")) == 20 and names["report"].chart().png


@pytest.mark.parametrize(
    "arguments",
    [
        ("one text", {"A": max}, len),
        (["a", "a"], {"A": max}, len),
        (["a"], [max], len),
        (["a"], {"A": "text"}, len),
    ],
)
def test_what_is_no_experiment_is_refused(arguments):
    with pytest.raises(CourseError):
        Experiment(*arguments)


def test_a_misspelt_option_and_a_score_that_is_no_number_are_named():
    experiment = Experiment(["a"], {"A": lambda case, llm: case}, lambda trial: trial.outcome)
    with pytest.raises(CourseError, match="max_request="):
        experiment.run(scripted(), max_request=1)
    with pytest.raises(CourseError, match="must return a number"):
        experiment.run(scripted())
