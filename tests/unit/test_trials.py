"""Long runs: saving, resuming, stopping and limits."""

import _thread
import os
import shutil
import sqlite3
import subprocess
import sys
import threading
from contextlib import closing
from pathlib import Path

import pytest

from helpers import CourseError, Experiment, Plan, compare, connect, make_plan, revise
from helpers.base.errors import EngineError, QuotaError, SetupError
from helpers.base.paths import home
from helpers.course.exercises.kit import answering
from helpers.engines.shared.scope import scope
from helpers.lab.trials.trial import Arm
from tests.support.server import KEY, gemini_error, gemini_reply, quota_error

EMPTY = gemini_reply({"tasks": []})
DAILY = quota_error("Day")
ROOT = Path(__file__).parents[2]


def run(llm, units=5, calls=1, **options):
    def ask(unit, llm):
        return [len(make_plan(unit, llm).tasks) for _ in range(calls)]

    arms = dict.fromkeys("AB", Arm(run=ask, spec={}, requests=calls, most_requests=calls))
    experiment = Experiment(
        [f"u{n}" for n in range(units)], arms, lambda trial: trial.outcome and trial.outcome[0]
    )
    return experiment.run(llm, **{"concurrency": 1} | options)


def test_a_finished_experiment_costs_nothing_and_a_longer_one_only_the_rest(server):
    llm = server.gemini(EMPTY)
    first, second = run(llm), run(llm)
    assert (first.requests, second.requests, run(llm, units=6).requests) == (10, 0, 2)
    assert [row["value"] for row in second.rows] == [0] * 10 and "10 of these replies were saved" in str(
        second
    )


def test_an_edited_arm_is_asked_again_and_an_edited_reading_is_not(server):
    def report(prompt, read):
        arms = {"A": lambda case, llm: read(make_plan(case, llm, prompt=prompt))}
        return Experiment(["q"], arms, lambda trial: trial.outcome).run(server.gemini(EMPTY))

    ways = [("{question}", bool), ("{question}", lambda plan: len(plan.tasks)), ("Plan: {question}", bool)]
    assert [(found.requests, found.values()) for found in (report(*way) for way in ways)] == [
        (1, [1]),
        (0, [0]),
        (1, [1]),
    ]


def test_another_model_or_field_order_is_another_trial(server):
    turned = revise(Plan, order=["instruction"])
    compare({"A": Plan, "B": Plan}, ["q"], server.gemini(EMPTY))
    assert compare({"A": Plan, "B": turned}, ["q"]).requests == 1
    assert compare({"A": Plan, "B": turned}, ["q"], server.gemini(model="other")).requests == 2


def test_a_daily_quota_keeps_whole_pairs_and_the_same_call_resumes(server):
    llm = server.gemini(*[EMPTY] * 4, DAILY)
    batch = run(llm)
    assert isinstance(batch.stop, QuotaError) and len(server.requests) == 5
    assert [row["inquiry"] for row in batch.rows] == ["u0", "u0", "u1", "u1"] and batch.missing == 6
    cost = run(llm, dry_run=True)
    assert (cost.saved, cost.requests, cost.timed) == (4, 6, True)
    server.replies = [EMPTY]
    assert (run(llm).requests, run(llm).missing) == (6, 0)


def test_fresh_samples_resume_too_and_delete_nothing(server):
    llm = server.gemini(EMPTY)
    run(llm)
    assert run(llm, dry_run=True, fresh=True).requests == 10
    assert run(llm).requests == 0  # the estimate opened no round
    spent = [run(llm, fresh=True, max_requests=4), run(llm, fresh=True), run(llm), run(llm, fresh=True)]
    assert [batch.requests for batch in spent] == [4, 6, 0, 10]
    with closing(sqlite3.connect(home() / "trials.sqlite3")) as db:
        assert db.execute("SELECT count(*) FROM samples").fetchone() == (30,)


@pytest.mark.parametrize(("calls", "limit", "sent"), [(1, 7, 7), (3, 10, 9), (1, 0, 0)])
def test_max_requests_holds_with_many_at_once(server, calls, limit, sent):
    llm = server.gemini(EMPTY)
    batch = run(llm, calls=calls, concurrency=8, max_requests=limit)
    assert len(server.requests) == batch.requests == sent and f"max_requests={limit}" in batch.notes[0]


def test_as_many_run_at_once_as_asked(server):
    together = threading.Barrier(5, timeout=30)
    llm = server.gemini(lambda _: (together.wait(), EMPTY)[1])
    assert run(llm, concurrency=5).missing == 0 and not together.broken


def test_stop_keeps_the_trial_under_way(server):
    button = threading.Event()
    llm = server.gemini(EMPTY, lambda _: (button.set(), EMPTY)[1])
    with scope(stop=button):
        assert run(llm).missing == 8
    assert run(llm).requests == 8


def test_an_interrupt_ends_the_cell_and_the_same_call_resumes(server):
    def interrupt(progress):
        if progress.done == 3:
            _thread.interrupt_main()

    llm = server.gemini(EMPTY)
    with pytest.raises(CourseError, match="Interrupted after 3 of 10"):
        run(llm, on_progress=interrupt)
    assert run(llm).requests == 7


def test_a_killed_process_loses_only_the_trial_under_way(server):
    code = "from helpers import Plan, compare; compare({'A': Plan, 'B': Plan}, list('abcde'), concurrency=1)"
    settings = {"HARU_ENGINE": "gemini", "GEMINI_API_KEY": KEY, "GOOGLE_GEMINI_BASE_URL": server.url}
    server.replies = [*[EMPTY] * 6, lambda _: child.kill(), EMPTY]
    child = subprocess.Popen([sys.executable, "-c", code], env=os.environ | settings, cwd=ROOT)
    assert child.wait(120) != 0
    result = compare({"A": Plan, "B": Plan}, list("abcde"), server.gemini())
    assert result.complete and result.requests == 4


def test_a_fault_that_leaves_nothing_is_raised_early(server):
    with pytest.raises(SetupError):
        run(server.gemini(gemini_error(404, "NOT_FOUND", "no such model")))
    with pytest.raises(EngineError):
        run(server.gemini(gemini_error(418, "UNKNOWN", "no")), units=50)
    assert len(server.requests) == 1 + 5


def test_a_change_of_model_version_is_pointed_out(server):
    batch = run(server.gemini(EMPTY, (200, EMPTY[1] | {"modelVersion": "mock-002"})))
    assert "mock-001, mock-002" in batch.notes[0]


def test_variants_run_together_in_shuffled_order(server):
    seen = []
    arms = {name: lambda case, _, name=name: seen.append((case, name)) for name in "AB"}
    Experiment(range(20), arms, bool).run(server.gemini(), concurrency=1)
    assert [unit for unit, _ in seen] == sorted([*range(20)] * 2)
    assert {variant for _, variant in seen[::2]} == {"A", "B"}


def test_only_a_live_models_trials_are_stored(server):
    run(connect("practice"))
    llm = server.gemini(EMPTY)
    with answering({"tasks": []}):
        assert not run(llm, units=2).real
    assert not (home() / "trials.sqlite3").exists() and run(llm).requests == 10


def test_a_recording_tells_variants_and_repeats_apart(server, tmp_path):
    def longer_each_time(_):
        task = {
            "task_type": "주문조회",
            "instruction": "x" * len(server.requests),
            "depends_on_previous": False,
        }
        return gemini_reply({"tasks": [task]})

    def values(llm):
        result = compare({"A": Plan, "A again": Plan}, ["q", "r"], llm, repeats=2, concurrency=1)
        return [row["value"] for row in result.rows]

    live = values(server.gemini(longer_each_time, record=tmp_path / "tape"))
    assert len(set(live)) == 8 and values(connect(recordings=tmp_path / "tape")) == live


def test_trials_saved_in_format_1_are_still_found(server):
    """The sample holds a stand-in server's replies. It also fixes how a trial's identity is computed."""
    home().mkdir(parents=True)
    shutil.copy(ROOT / "tests" / "samples" / "trials-v1.sqlite3", home() / "trials.sqlite3")
    batch = run(server.gemini(model="sample"), units=1)
    assert not server.requests
    assert sorted(row["status"] for row in batch.rows) == ["invalid", "ok"]
