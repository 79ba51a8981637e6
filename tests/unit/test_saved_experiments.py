"""A reply that was paid for is never lost, swapped or misreported."""

import json
import shutil
import sqlite3
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from pydantic import field_validator

from helpers import (
    TUNED_PLANNER,
    CourseError,
    Plan,
    compare,
    connect,
    description_lab,
    evaluate,
    evidence_experiment,
    make_plan,
    measure_fence,
    reword,
    saved_experiments,
)
from helpers.base.paths import COURSE, home
from tests.support.chat import PLAN
from tests.support.server import KEY, Server, gemini_error, gemini_reply

WORDING = "내가 쓴 문구"
AB = {"A": Plan, "B": reword(Plan, "instruction", WORDING)}
TEXTS = [f"문의 {number}" for number in range(8)]
GOOD = gemini_reply(PLAN)


def test_an_experiment_is_reopened_exported_and_resumed_from_the_store_alone(server, tmp_path):
    compare(AB, TEXTS, server.gemini(GOOD), max_requests=6)
    connect("practice")
    (saved,) = saved_experiments()
    assert (saved.done, saved.total) == (6, 16) and WORDING in saved.variants["B"].as_python()
    assert WORDING in saved.export(tmp_path / "so far.csv").read_text(encoding="utf-8")
    with pytest.raises(CourseError, match="connect"):
        saved.resume()
    assert saved.resume(server.gemini()).complete and len(server.requests) == 16


def test_the_lab_lists_and_resumes_it(server):
    compare(AB, TEXTS, server.gemini(GOOD), max_requests=6)
    lab = description_lab()
    assert WORDING in lab.shelf.choice.label
    lab.shelf.resume.click()
    lab.wait(60)
    assert lab.result.complete and len(server.requests) == 16


def test_two_runs_of_one_experiment_pay_once(server):
    llm = server.gemini(lambda _: (time.sleep(0.05), GOOD)[1])
    with ThreadPoolExecutor(2) as pool:
        results = list(pool.map(lambda _: compare(AB, TEXTS, llm), range(2)))
    assert all(result.complete for result in results) and len(server.requests) == 16


def test_refused_inquiries_are_named_and_block_nothing(server):
    def refusing(request):
        return gemini_error(400, "INVALID_ARGUMENT", "no") if "금지" in str(request.body) else GOOD

    result = compare(
        AB, [TEXTS[0], "금지 1", "금지 2", "금지 3", *TEXTS[1:]], server.gemini(refusing), concurrency=1
    )
    assert sum(row["status"] == "ok" for row in result.rows) == 16 and "금지 1" in " ".join(result.notes)


def test_each_trial_shows_its_newest_sample(server):
    llm = server.gemini(GOOD)
    compare(AB, TEXTS, llm)
    server.replies = [gemini_reply({"tasks": []})]
    compare(AB, TEXTS, llm, fresh=True)
    longer = compare(AB, [*TEXTS, "하나 더"], llm, measure="task_count")
    assert longer.requests == 2 and set(longer.values("A")) == {0}
    assert compare(AB, TEXTS, llm, fresh=True).requests == 16


def test_a_mended_validator_judges_the_same_replies_again(server):
    def checked(attribute):
        class Checked(Plan):
            @field_validator("tasks")
            @classmethod
            def short(cls, tasks):
                return [task for task in tasks if getattr(task, attribute)]

        return {"A": Plan, "B": Checked}

    llm = server.gemini(GOOD)
    broken = compare(checked("instructoin"), TEXTS, llm, measure="valid")
    assert "instructoin" in " ".join(broken.notes) and not broken.contrasts[0].found
    mended = compare(checked("instruction"), TEXTS, llm, measure="valid")
    assert mended.requests == 0 and set(mended.values("B")) == {1}


def test_rows_from_two_servers_keep_their_sources(server):
    compare(AB, TEXTS[:4], server.gemini(GOOD))
    with Server(GOOD) as other:
        result = compare(AB, TEXTS, other.gemini())
    assert all(str(each.server_port) in " ".join(result.notes) for each in (server, other))


def test_recording_takes_in_the_trials_that_were_saved(server, tmp_path):
    compare(AB, TEXTS, server.gemini(GOOD))
    compare(AB, TEXTS, server.gemini(record=tmp_path / "tape"))
    assert len(server.requests) == 16 and compare(AB, TEXTS, connect(recordings=tmp_path / "tape")).complete


def test_a_longer_request_is_not_called_a_change_in_the_plans(server):
    def counted(request):
        usage = {"promptTokenCount": len(json.dumps(request.body)), "candidatesTokenCount": 7}
        return 200, GOOD[1] | {"usageMetadata": usage}

    verdict = compare(AB, TEXTS, server.gemini(counted), measure="tokens").verdict
    assert "request" in verdict and "changed the plans" not in verdict


def test_a_damaged_row_names_the_file(server):
    compare(AB, TEXTS, server.gemini(GOOD))
    with closing(sqlite3.connect(home() / "trials.sqlite3")) as db, db:
        db.execute("UPDATE samples SET result = '{' WHERE id = 1")
    with pytest.raises(CourseError, match="trials.sqlite3"):
        compare(AB, TEXTS)


def test_an_escaped_key_is_kept_out_of_a_message(server):
    escaped = KEY.replace("-", "\\u002d")
    with pytest.raises(CourseError) as raised:
        make_plan("q", server.gemini((400, f'{{"error": {{"message": "bad {escaped}"}}}}')))
    assert KEY not in str(raised.value) and "***" in str(raised.value)


def test_format_2_opens():
    """The sample holds a stand-in server's replies, and is never regenerated."""
    home().mkdir()
    shutil.copy(COURSE / "tests" / "samples" / "trials-v2.sqlite3", home() / "trials.sqlite3")
    (saved,) = saved_experiments()
    assert (saved.done, saved.total) == (2, 4) and WORDING in saved.about
    assert saved.result("task_count").values("B") == [1]


def test_format_3_opens():
    """The sample holds a stand-in server's replies, and is never regenerated."""
    home().mkdir()
    shutil.copy(COURSE / "tests" / "samples" / "trials-v3.sqlite3", home() / "trials.sqlite3")
    extraction, labels = (saved.result() for saved in saved_experiments())
    assert [(row["field"], row["right"], row["total"]) for row in extraction.by_field()] == [("amount", 1, 2)]
    assert labels.by_field() == [{"field": "second", "right": 1, "total": 1, "accuracy": 1}]


def test_the_tuned_planners_trials_reopen_with_their_tasks(server):
    live = evaluate(
        TUNED_PLANNER, [("있나요", ["재고확인"])], server.gemini(gemini_reply({"topics": ["stock"]}))
    )
    assert live.passed == saved_experiments()[0].result().passed == 1 and not live.notes


def test_every_kind_of_experiment_in_format_3_keeps_its_keys_and_a_wrong_score_is_mended(server):
    """The sample holds a stand-in server's replies, and is never regenerated."""
    home().mkdir()
    shutil.copy(COURSE / "tests" / "samples" / "trials-v3-studies.sqlite3", home() / "trials.sqlite3")
    llm, variants = server.gemini(model="sample"), {"A": Plan, "B": reword(Plan, "tasks", "sample")}
    assert measure_fence(["재고 있나요"], llm).rate("enum", "valid").passed == 1
    design = {"A": {}, "B": {"strategy": "tool"}}
    assert evidence_experiment(llm, sums=["12 * 34"], design=design).values("B") == [1]
    assert compare(variants, [("재고 있나요", ["주문조회"])], llm, measure="correct", repeats=2).values() == [
        1
    ]
    assert not server.requests
    _, json_schema, signed, limited = saved_experiments()
    assert (json_schema.result().passed, json_schema.resume(llm).complete) == (1, True)
    assert signed.result().passed == 1  # it was 2, since -1 matched 1
    assert (limited.done, limited.result().accuracy) == (1, 1)  # the account's refusal was a wrong reply


def test_format_4_opens():
    """The sample holds a stand-in server's replies, and is never regenerated."""
    home().mkdir()
    shutil.copy(COURSE / "tests" / "samples" / "trials-v4.sqlite3", home() / "trials.sqlite3")
    given, aliased = (saved.result() for saved in saved_experiments())
    assert [row["status"] for row in given.rows] == ["ok", "invalid"]
    assert [(row["field"], row["right"]) for row in aliased.by_field()] == [("total", 1), ("due", 2)]
