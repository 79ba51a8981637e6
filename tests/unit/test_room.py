"""The quiz, handing in, and the room's page."""

import csv
import re
import shutil
import textwrap
import time

import pytest

from helpers import (
    CourseError,
    Plan,
    check,
    compare,
    hand_in,
    load_inquiries,
    quiz,
    recorded,
    reword,
    scripted,
)
from helpers.base.messages import catalogue
from helpers.base.paths import COURSE, home
from helpers.cli import main
from helpers.course.hand_in import read_lines
from helpers.course.lessons.source import lessons, read
from helpers.course.quiz import QUESTIONS, before_and_after
from helpers.lab.descriptions.ready import ONLY_ASKED
from helpers.lab.trials.shares import pools
from tests.support.server import KEY

RIGHT = "cabcabbacb"
VARIANTS = {"chapter": Plan, "reworded": reword(Plan, "tasks", ONLY_ASKED)}
TEST = load_inquiries().half("test")


@pytest.fixture
def room(tmp_path):
    def run(text, encoding="utf-8"):
        (tmp_path / "chat.txt").write_bytes(text.encode(encoding))
        assert main(["room", str(tmp_path / "chat.txt"), "--out", str(tmp_path / "out")]) == 0
        with (tmp_path / "out" / "room.csv").open(encoding="utf-8-sig", newline="") as file:
            return (tmp_path / "out" / "room.html").read_text(encoding="utf-8"), list(csv.DictReader(file))

    return run


def share(seat, llm, variants=VARIANTS, seats=4):
    return compare(variants, TEST[:8], llm, measure="correct", seat=(seat, seats))


def pooled(lines):
    return pools([(entry.name, entry.share) for entry in read_lines("\n".join(lines))[0]])


def test_each_wrong_choice_says_why_and_links_to_a_cell_that_exists():
    assert "".join(question.right for question in QUESTIONS) == RIGHT
    for question in QUESTIONS:
        explained = {choice for choice in "abc" if f"q{question.number}{choice}_why" in catalogue("quiz")}
        assert explained == set("abc") - {question.right}
        assert question.cell in [cell.id for cell in read(lessons([question.lesson])[0])]
    shown = str(quiz("CABCAB aacb"))
    assert "9 of 10" in shown and "raises nothing" in shown and "03_planner_call.ipynb#cell-id=" in shown


def test_the_quiz_before_shows_no_answers_and_the_one_after_compares():
    assert "right" not in str(quiz("a" * 10, before=True))
    form = quiz()
    assert "c) Nothing" in str(form.static())
    form.submit.click()
    assert "at least one" in str(form.result.outputs)
    for choice, letter in zip(form.choices, RIGHT, strict=True):
        choice.value = letter
    form.submit.click()
    assert "10 of 10" in str(form.result.outputs) and "Before, you had 3" in str(form.result.outputs)
    assert before_and_after() == ("a" * 10, RIGHT)


def test_the_first_before_stays():
    quiz("a" * 10, before=True)
    assert "first answers stay" in str(quiz("b" * 10, before=True))
    quiz(RIGHT), quiz(RIGHT, before=True)
    assert before_and_after() == ("a" * 10, RIGHT)


@pytest.mark.parametrize("answers", ["abc", "x" * 10, 5, ""])
def test_bad_answers_are_refused(answers):
    with pytest.raises(CourseError, match="10 letters"):
        quiz(answers)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16", "cp949"])
def test_a_chat_log_becomes_a_page_and_a_sheet(room, encoding, monkeypatch):
    check("00a", "gemini")
    quiz("a" * 10, before=True)
    old, other = hand_in("민지"), hand_in("=1+1<script>")
    later = time.time() + 60
    monkeypatch.setattr(time, "time", lambda: later)
    check("00a", "local"), check("05c", lambda plan: 0), quiz(RIGHT)
    new = hand_in(" 민지 ")
    assert len(new) < 160 and "\n" not in new
    wrapped = "\r\n".join(textwrap.wrap(other.split()[1], 40)).upper()
    page, rows = room(
        f'[민지] [오후 2:10] {new}\n안녕하세요\n"10:02","{old}"\n{wrapped}\n[준호] {old[:30]}\n', encoding
    )
    assert [
        (row["name"], row["passed"], row["stuck"], row["quiz_before"], row["quiz_after"]) for row in rows
    ] == [
        ("'=1+1<script>", "0", "00a", "3", ""),
        ("민지", "1", "05c", "3", "10"),
    ]
    assert "<script>" not in page and re.search(r"Line \d+ is damaged.*\[준호\]", page)


def test_no_changed_letter_goes_unnoticed():
    line = hand_in("x")
    for at in range(line.index("-") + 1, len(line)):
        entries, problems = read_lines(line[:at] + ("a" if line[at] != "a" else "b") + line[at + 1 :])
        assert not entries and len(problems) == 1


def test_a_file_with_no_lines_and_a_bad_name_are_explained(tmp_path, capsys):
    (tmp_path / "chat.txt").write_text("hello", encoding="utf-8")
    for name in ("chat.txt", "absent.txt"):
        assert (
            main(["room", str(tmp_path / name), "--out", str(tmp_path)]) == 1
            and name in capsys.readouterr().err
        )
    for name in ("", " ", None, "x" * 41):
        with pytest.raises(CourseError, match="your name"):
            hand_in(name)


def test_thirty_shares_give_the_verdict_of_the_same_trials_run_whole():
    llm = recorded("study_8b")
    whole = compare(VARIANTS, TEST, llm, measure="correct")
    shares = [compare(VARIANTS, TEST, llm, measure="correct", seat=(n, 30)) for n in range(30, 0, -1)]
    assert {mine.requests for mine in shares} == {8, 10}
    (pool,) = pooled(hand_in(f"learner {n}", mine) for n, mine in enumerate(shares))
    assert (pool.verdict, pool.count, pool.missing) == (whole.verdict, 126, [])
    assert pool.contrasts[0].interval == whole.contrasts[0].interval


def test_missing_seats_are_named_and_an_inquiry_counts_once(server):
    llm = server.gemini()
    lines = [hand_in("a", share(1, llm)), hand_in("b", share(1, llm)), hand_in("c", share(2, llm, seats=8))]
    (pool,) = pooled(lines)
    assert (pool.count, pool.twice, pool.missing) == (3, 2, [2, 3, 4])
    sent = str(read_lines(lines[0])[0])
    assert KEY not in sent and TEST[0].text not in sent


def test_other_models_other_wordings_and_the_practice_engine_are_never_pooled(server, room):
    llm, other = server.gemini(), {**VARIANTS, "reworded": reword(Plan, "tasks", "another wording")}
    shares = [
        share(1, llm),
        share(2, server.gemini(model="gemini-x")),
        share(3, llm, other),
        share(4, scripted(*[{"tasks": []}] * 4)),
    ]
    lines = [hand_in(name, mine) for name, mine in zip("abcd", shares, strict=True)]
    assert [pool.names for pool in pooled(lines)] == [["a"], ["b"], ["c"]]
    page, rows = room("\n".join([*lines, hand_in("a")]))
    assert "no real model answered: d" in page and [row["seat"] for row in rows] == [*"1234"]


@pytest.mark.parametrize("seat", [7, (0, 4), (5, 4), (1, 9), ("1", 4)])
def test_a_bad_seat_is_refused(seat):
    with pytest.raises(CourseError, match="seat"):
        compare(VARIANTS, TEST[:8], seat=seat)


def test_version_1_lines_and_attempts_open(room):
    page, rows = room((COURSE / "tests" / "samples" / "hand-in-v1.txt").read_text(encoding="utf-8"))
    assert [(row["name"], row["exercises_passed"], row["answers_after"], row["seat"]) for row in rows] == [
        ("민지", "00a", RIGHT, "7")
    ]
    assert "4 of 126 inquiries" in page
    home().mkdir(exist_ok=True)
    shutil.copy(COURSE / "tests" / "samples" / "quiz-v1.sqlite3", home() / "quiz.sqlite3")
    assert before_and_after() == ("a" * 10, RIGHT)
