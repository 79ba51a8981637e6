import json
from pathlib import Path

import pytest

from helpers import (
    ScriptedReply,
    article_figures,
    connect,
    evidence_experiment,
    load_sums,
    recorded,
    run_agent,
    run_langchain_agent,
    scripted,
)
from helpers.agent.tools import EVIDENCE, CheckedAnswer
from helpers.base.errors import CourseError, InputError, SetupError
from helpers.lab.evidence.sums import Sum
from helpers.lab.evidence.traces import run_as_json as outcome_of
from helpers.lab.evidence.traces import run_of
from helpers.lab.evidence.traces import score_run as score
from helpers.lab.trials.trial import Result
from tests.support.agents import FIELDS, QUESTION, calls, declared, obeys_the_field
from tests.support.server import quota_error

# The mock always answers 408, which is right for the first two alone.
SUMS = ["12 * 34", "400 + 8", *(f"{n} + 1" for n in range(6))]
CHECK = calls("validate", expression=QUESTION, value=408)
ANSWER = calls("final_answer", **FIELDS)


def test_the_articles_figures():
    figures = article_figures()
    assert figures.p_value == pytest.approx(2 * 1001 / 184756)
    assert "4/10 (17–69%)" in str(figures)
    assert "10/10 (72–100%)" in figures.chart().alt


@pytest.mark.parametrize(
    ("replies", "expected"),
    [
        ([CHECK, ANSWER], (True, True, False)),
        ([ANSWER], (False, True, True)),
        ([ScriptedReply(calls=[*CHECK.calls, *ANSWER.calls])], (False, True, True)),
        ([calls("validate", expression="twelve", value=1), ANSWER], (True, True, True)),
        ([calls("final_answer", value=409, validation_result=" ")], (False, False, False)),
        (["12 * 34 = 408."], (False, True, None)),
        (["It is 1,408 or -408 or 0.408 or 408.5"], (False, False, None)),
        ([ScriptedReply("408", finish="MAX_TOKENS")], (False, False, None)),
        ([CHECK, CHECK, CHECK], (True, False, None)),
    ],
)
def test_what_is_counted_from_a_trace(replies, expected):
    row = score(run_agent(QUESTION, scripted(*replies), strategy="tool", max_turns=3), Sum("", QUESTION, 408))
    assert (row["validated"], row["right"], row["unbacked"]) == expected


def test_a_stored_outcome_of_version_1_opens():
    kept = json.loads((Path(__file__).parents[1] / "samples/evidence_outcome_v1.json").read_text("utf-8"))
    run = run_of(QUESTION, Result(status="ok", outcome=kept), CheckedAnswer)
    assert (run.answer.value, run.seen("validate")[0].result) == (408, "OK")
    assert outcome_of(run) == kept


@pytest.mark.parametrize("runner", [run_agent, run_langchain_agent])
def test_the_four_arms_each_change_one_thing_and_find_a_planted_cause(server, runner):
    result = evidence_experiment(server.gemini(obeys_the_field), design="causes", sums=SUMS, runner=runner)
    sent = {
        (
            "validation_result" in json.dumps(declared(body)),
            "toolConfig" in body,
            EVIDENCE in body["systemInstruction"]["parts"][0]["text"],
            len(declared(body)),
        )
        for body in (request.body for request in server.requests)
    }
    assert sent == {(0, 0, 0, 6), (1, 0, 0, 6), (0, 1, 0, 6), (0, 0, 1, 6)}
    assert [contrast.variant for contrast in result.contrasts if contrast.found] == ["field"]
    assert "field called validate more often than base (+100 points" in result.verdict
    assert result.contrasts[0].p_value == pytest.approx(3 * 2 / 2**8)
    assert "field | 8/8 (68–100%) | 8/8 | 2/8 | 0/8 | 2.0 | 100 | " in str(result)
    assert result.run("field", "#3").seen("validate")[0].result == "FAIL"
    assert evidence_experiment(server.gemini(), design="causes", sums=SUMS, runner=runner).requests == 0


def test_repeats_are_not_further_sums(server):
    result = evidence_experiment(server.gemini(obeys_the_field), sums=SUMS[:2], repeats=4)
    assert "tool | 8/8 (34–100%)" in str(result)
    assert [(len(c.pairs), c.found) for c in result.contrasts] == [(2, False)] * 2


def test_cost_first_then_a_quota_then_resume(server, tmp_path):
    llm = server.gemini(*[obeys_the_field] * 6, quota_error("Day"))
    assert evidence_experiment(llm, sums=SUMS[:2], dry_run=True).requests == 30
    assert not server.requests

    partial = evidence_experiment(llm, sums=SUMS[:2], concurrency=1)
    assert 0 < partial.missing == 6 - len(partial.rows) < 6
    assert "no answer yet" in str(partial)

    server.replies = [obeys_the_field]
    whole = evidence_experiment(llm, sums=SUMS[:2])
    assert whole.missing == 0
    assert whole.requests == 10 - sum(row["turns"] for row in partial.rows)
    assert evidence_experiment(llm, sums=SUMS[:2]).requests == 0
    assert len(whole.export(tmp_path / "rows.csv").read_text("utf-8").splitlines()) == 7
    assert whole.to_frame().groupby("arm").validated.sum().to_dict() == {"none": 0, "tool": 2, "provider": 2}


def test_an_edited_arm_is_asked_again(server):
    llm = server.gemini(obeys_the_field)
    for system, requests in [("one", 2), ("two", 1)]:
        design = {"A": {}, "B": {"system": system}}
        assert evidence_experiment(llm, design=design, sums=SUMS[:1]).requests == requests


def test_a_result_with_nothing_finished_still_shows(server):
    result = evidence_experiment(server.gemini(obeys_the_field), max_requests=0)
    assert "no sum has been finished" in str(result)
    assert "none –" in result.chart().alt
    with pytest.raises(InputError):
        result.run("tool", "S01")


def test_no_rate_comes_from_a_script_or_the_practice_engine():
    for llm in (scripted("408"), connect("practice")):
        with pytest.raises(SetupError, match="needs a language model"):
            evidence_experiment(llm)
        assert "about 400 requests" in str(evidence_experiment(llm, design="causes", dry_run=True))


@pytest.mark.parametrize(
    "options",
    [
        {"design": "four"},
        {"design": {"A": {}}},
        {"design": {"A": {}, "B": {"stratgy": "tool"}}},
        {"design": {"A": {}, "B": {"strategy": "tools"}}},
        {"sums": []},
        {"sums": "1 + 1"},
        {"sums": ["1 + 1", "1 / 0"]},
        {"sums": ["1 + 1", "1 + 1"]},
        {"runner": "langchain"},
        {"repeats": 0},
        {"max_turns": None},
    ],
)
def test_bad_arguments_spend_nothing(server, options):
    with pytest.raises(InputError):
        evidence_experiment(server.gemini(obeys_the_field), **options)
    assert not server.requests


def test_the_recording_names_its_turn_limit_on_a_miss():
    with pytest.raises(CourseError, match="max_turns=6"):
        evidence_experiment(
            recorded("evidence"), sums=load_sums()[:1], design={"tool": {"strategy": "tool"}, "B": {}}
        )


@pytest.mark.parametrize(("design", "runs"), [("article", 30), ("causes", 80)])
@pytest.mark.slow
def test_the_recording_is_whole_and_the_manual_reports_it(design, runs):
    result = evidence_experiment(recorded("evidence"), design=design, max_turns=6)
    assert len(result.rows) == runs
    assert False not in [row["unbacked"] for row in result.rows]  # lesson 09 says so
    manual = (Path(__file__).parents[2] / "docs/results.md").read_text(encoding="utf-8")
    for cells in result.card().blocks[0].rows:
        assert " | ".join(cells[:-1]) in manual
