"""Make the shipped recordings from the model that the settings name: python -m tools.record NAME ...

Only what a recording lacks is asked for, so the command resumes. For another model, name an empty folder
with --into. `listing` needs --listing, a file into which you have typed the book's code.
Each design below was fixed before its replies were seen.
"""

import argparse
import os
import sys
import tempfile
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path
from typing import Any
from unittest.mock import patch

import helpers
from helpers.base.errors import ReplyError
from helpers.base.paths import DATA
from helpers.course.lessons import source
from helpers.engines import LLM
from helpers.engines.shared.recordings import Recordings
from helpers.lab.descriptions import shelf
from helpers.lab.descriptions.ready import SIZE, STUDIED
from helpers.lab.fence.asking import ARMS
from helpers.ui.desk import SUGGESTED

from . import score_own_desk
from .cells import run_cell
from .listing import ask_listing
from .study import run_again, run_study, run_three

AT_ONCE = 4
FENCE_INQUIRIES = 33  # the shortest start of the set in which 30 inquiries need a task
PICTURED = ("운동화 환불해 주세요", "Please refund my sneakers.")
# A diligent run takes five turns. The limit keeps a model that rambles affordable.
EVIDENCE_TURNS = 6
OUTPUT_CAPS = {"evidence": "200"}


def tokens(llm: LLM) -> bool:
    for question in PICTURED:
        for arm in ARMS:
            print(helpers.token_picture(question, llm, arm=arm))
    return True


def fence(llm: LLM) -> bool:
    print(
        result := helpers.measure_fence(helpers.load_inquiries()[:FENCE_INQUIRIES], llm, concurrency=AT_ONCE)
    )
    return len(result.replies) == FENCE_INQUIRIES * len(ARMS)


def study(llm: LLM) -> bool:
    return all(run(llm, concurrency=AT_ONCE).complete for run in (run_study, run_again))


def study_8b(llm: LLM) -> bool:
    return bool(run_three(llm, concurrency=AT_ONCE).complete)


def ready(llm: LLM) -> bool:
    """The ready experiments that are not arms of the study."""
    chosen = [experiment for name, experiment in helpers.ready_experiments().items() if name not in STUDIED]
    results: list[Any] = [experiment.run(llm, concurrency=AT_ONCE) for experiment in chosen]
    return all(result.complete for result in results)


def wordings(llm: LLM) -> bool:
    for text in shelf.WORDINGS.values():
        helpers.make_plan(shelf.INQUIRY, llm, schema=helpers.reword(helpers.Plan, "tasks", text))
    return True


def evidence(llm: LLM) -> bool:
    results = [
        helpers.evidence_experiment(llm, design=design, max_turns=EVIDENCE_TURNS, concurrency=AT_ONCE)
        for design in ("article", "causes")
    ]
    print(*results, sep="\n\n")
    return not any(result.missing for result in results)


def dependencies(llm: LLM) -> bool:
    def plan(text: str) -> None:
        with suppress(ReplyError):  # recorded all the same
            helpers.make_plan(text, llm)

    with ThreadPoolExecutor(AT_ONCE) as pool:
        list(pool.map(plan, [inquiry.text for inquiry in helpers.load_inquiries() if inquiry.depends][:SIZE]))
    return True


def answers(llm: LLM) -> bool:
    results = [helpers.score_answers(llm, right_plans=right, concurrency=AT_ONCE) for right in (True, False)]
    print(*results, sep="\n\n")
    return all(result.complete for result in results)


def desk(llm: LLM) -> bool:
    ways: list[dict[str, Any]] = [{"right_plans": True}, {"schema": helpers.TUNED_PLANNER}, {}]
    results = [helpers.score_answers(llm, part="desk_held_out", concurrency=AT_ONCE, **way) for way in ways]
    print(*results, sep="\n\n")
    return all(result.complete for result in results)


def conversations(llm: LLM) -> bool:
    part, tuned = "conversations_held_out", helpers.TUNED_PLANNER
    print(result := helpers.score_answers(llm, part=part, schema=tuned, concurrency=AT_ONCE))
    return bool(result.complete)


def _run_cells(*numbers: str) -> None:
    """What Run All sends in these lessons, with the exercises solved."""
    for lesson in source.lessons([*numbers]):
        names = {"__name__": "__main__"}
        for cell in source.read(lesson):
            if cell.is_code:
                run_cell(cell.versions.get("solution") or cell.versions["code"], names)


def lessons_8b(llm: LLM) -> bool:
    _run_cells("00", "01", "02", "03", "04", "05", "06", "07", "08", "13")
    planners: list[Any] = [helpers.Plan, helpers.TUNED_PLANNER]
    for planner in planners:
        for question in SUGGESTED:
            print(helpers.answer_inquiry(question, llm, schema=planner))
        chat = helpers.Conversation(llm, schema=planner)
        for message in (SUGGESTED[0], "그럼 흰색은요?"):  # the follow-up that lesson 05 suggests
            print(chat.send(message))
    return True


def _run_live(number: str, recording: str, llm: LLM) -> bool:
    shipped = helpers.recorded
    with patch.object(helpers, "recorded", lambda name: llm if name == recording else shipped(name)):
        _run_cells(number)
    return True


def improving(llm: LLM) -> bool:
    return _run_live("11", "improving", llm)


def tuning(llm: LLM) -> bool:
    """What docs/results.md reports under "A Planner of topics". Lesson 11 replays the search."""
    rows, tuned = helpers.load_inquiries(), helpers.TUNED_PLANNER
    results: list[Any] = [
        helpers.compare({"chapter": helpers.Plan, "tuned": tuned}, rows.half("test"), llm, measure="correct"),
        helpers.score_answers(llm, schema=tuned),
        helpers.tune(helpers.Plan, rows.half("development"), llm, max_requests=300),
    ]
    print(*results, sep="\n\n")
    return bool(results[0].complete and results[1].complete)


def own_desk(llm: LLM) -> bool:
    return _run_live("14", "own_desk", llm)


def own_desk_held_out(llm: LLM) -> bool:
    score_own_desk.score(llm, AT_ONCE)
    return True


def replanning(llm: LLM) -> bool:
    return _run_live("12", "replanning", llm)


JOBS: dict[str, Callable[[LLM], bool]] = {
    job.__name__: job
    for job in (
        tokens,
        fence,
        evidence,
        dependencies,
        answers,
        desk,
        conversations,
        study,
        study_8b,
        ready,
        wordings,
        lessons_8b,
        improving,
        tuning,
        replanning,
        own_desk,
        own_desk_held_out,
    )
}


def record(name: str, folder: Path, listing: Path | None = None) -> bool:
    """Whether the recording is now complete. If so, it is packed into one file."""
    # A new home: a trial saved by a notebook would be reused, and its requests never recorded.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as home:
        cap = {"HARU_MAX_TOKENS": OUTPUT_CAPS[name]} if name in OUTPUT_CAPS else {}
        with patch.dict(os.environ, HARU_HOME=home, HARU_RECORD=str(folder), **cap):
            llm = helpers.connect()
            if not llm.info.live:
                sys.exit("Name a live model first: HARU_BASE_URL and HARU_MODEL, or GEMINI_API_KEY.")
            if others := {entry["model"] for entry in Recordings(folder).entries()} - {llm.model}:
                sys.exit(f"{folder} holds replies of {min(others)}. Name another folder with --into.")
            if name == "listing" and listing:
                try:
                    ask_listing(listing.read_text(encoding="utf-8"))
                finally:  # the book's sentences are not ours to keep, even from a run that stops
                    Recordings(folder).pack(digests_only=True)
                return True
            if complete := JOBS[name](llm):
                Recordings(folder).pack()
    return complete


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="+", choices=[*JOBS, "listing"])
    parser.add_argument("--listing", type=Path, metavar="FILE")
    parser.add_argument("--into", type=Path, default=DATA / "recordings", metavar="FOLDER")
    given = parser.parse_args(words)
    if "listing" in given.names and not (given.listing and given.listing.is_file()):
        parser.error("listing needs --listing FILE, a Python file with the book's classes and make_plan")
    try:
        done = [record(name, given.into.resolve() / name, given.listing) for name in given.names]
        sys.exit(0 if all(done) else 1)
    except helpers.CourseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
