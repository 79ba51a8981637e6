"""The quiz, handing in, and the room's page."""

import csv
import json
import re
import shutil
import textwrap
import time
import zlib
from base64 import b32encode
from dataclasses import astuple, replace
from typing import Literal

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from pydantic import BaseModel

from helpers import (
    CourseError,
    Plan,
    check,
    compare,
    connect,
    hand_in,
    hint,
    load_inquiries,
    quiz,
    recorded,
    reword,
    scripted,
    solution,
)
from helpers.base.messages import catalogue
from helpers.base.paths import COURSE, home
from helpers.cli import main
from helpers.course.lessons.source import lessons, read
from helpers.course.lines import read_lines, write_line
from helpers.course.quiz import QUESTIONS, before_and_after
from helpers.lab.descriptions.ready import ONLY_ASKED
from helpers.lab.trials.shares import pools
from tests.support.server import KEY, gemini_reply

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


def local(server, model):
    choice = {"message": {"content": '{"tasks": []}'}, "finish_reason": "stop"}
    server.replies = [(200, {"model": model, "choices": [choice]})]
    asked = (
        "granite" if "\\" in model else model
    )  # the SDK sends no backslash, but a server may answer with one
    return connect("local", base_url=f"{server.url}/v1", model=asked)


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
    for name in ("", " ", "...", "…", "Your name", "내 이름", None, "x" * 41):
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


class Mail(BaseModel):
    topic: Literal["billing", "tech"]


def test_the_room_too_says_first_that_no_model_would_do_as_well(server):
    llm = server.gemini(gemini_reply({"topic": "tech"}))
    variants = {"A": Mail, "B": reword(Mail, "topic", "Why")}
    rows = [(f"message {n} .", ["billing" if n % 4 else "tech"]) for n in range(12)]
    whole = compare(variants, rows, llm)
    (pool,) = pooled(hand_in(f"Seat {n}", compare(variants, rows, llm, seat=(n, 3))) for n in (1, 2, 3))
    assert pool.verdict == whole.verdict and "75%" in pool.verdict.splitlines()[0]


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


def test_version_2_lines_and_the_learners_mark_open(room):
    sample = (COURSE / "tests" / "samples" / "hand-in-v2.txt").read_text(encoding="utf-8")
    page, rows = room(sample)
    assert [(row["name"], row["stuck"], row["quiz_before"], row["seat"]) for row in rows] == [
        ("민지", "02a", "3", "7")
    ]
    assert "4 of 126 inquiries" in page
    home().mkdir(exist_ok=True)
    shutil.copy(COURSE / "tests" / "samples" / "learner-v1.sqlite3", home() / "learner.sqlite3")
    assert len(room(f"{sample}\n{hand_in('민지')}")[1]) == 1


def as_version_1(line, **changes):
    (entry,), _ = read_lines(line)
    *own, share, _ = astuple(replace(entry, **changes))
    packed = zlib.compress(json.dumps([*own, share and share[:-2]]).encode(), 9, -15)
    data = b32encode(packed).decode().rstrip("=").lower()
    return f"{entry.name} HARU1-{data}-{zlib.crc32(data.encode()) & 0xFFFFFF:06x}"


def test_namesakes_are_two_learners_each_with_their_seat(room, server, monkeypatch, tmp_path):
    lines = []
    for seat, name in enumerate(["Minji", "minji", "Minji (2)"], 1):
        monkeypatch.setenv("HARU_HOME", str(tmp_path / f"laptop {seat}"))
        lines += [hand_in(name, share(seat, server.gemini())), hand_in(name)]
    page, rows = room("\n".join(lines))
    assert {row["name"]: row["seat"] for row in rows} == {"Minji": "1", "minji (3)": "2", "Minji (2)": "3"}
    assert "6 of 8 inquiries, from 3 learners" in page and "a row of its own: minji (3)" in page


def test_version_1_namesakes_are_told_apart_by_what_they_had_done(room):
    line = hand_in("Minji")
    first = as_version_1(line, time=1, before="a" * 10)
    later = as_version_1(line, time=3, before="a" * 10, passed=1)
    other = as_version_1(line, time=2, before=RIGHT)
    assert len(room(f"{first}\n{later}\n> {first}")[1]) == 1
    rows = room(f"{first}\n{other}\n{later}")[1]
    assert [(row["quiz_before"], row["passed"]) for row in rows] == [("3", "1"), ("10", "0")]


@pytest.mark.parametrize(
    "path",
    [
        r"C:\Users\{}\granite.gguf",
        "/home/{}/models/granite.gguf",
        "~{}/granite.gguf",
        "{}/granite.gguf",
        r"\\files\{}\granite.gguf",
        "/Users/{}/granite.gguf/",
    ],
)
def test_a_line_holds_no_folder_and_such_shares_pool(server, path):
    lines = [
        hand_in(f"Seat {seat}", share(seat, local(server, path.format(user)), seats=2))
        for seat, user in enumerate(["alice", "bob"], 1)
    ]
    entries = read_lines("\n".join(lines))[0]
    assert "alice" not in str(entries) and "granite.gguf" in entries[0].share.model
    assert [pool.count for pool in pooled(lines)] == [8]
    old = [
        as_version_1(line, share=replace(entry.share, model=path.format(user)))
        for line, entry, user in zip(lines, entries, ["alice", "bob"], strict=True)
    ]
    assert [(pool.count, pool.first.model) for pool in pooled(old)] == [(8, "granite.gguf")]


def test_two_makers_models_of_one_name_are_not_pooled(server):
    lines = [hand_in(f"Seat {n}", share(n, local(server, f"maker{n}/granite"))) for n in (1, 2)]
    assert len(pooled(lines)) == 2


QUOTES = [
    'Reacted to "{}..." with 👍',
    'Removed a 👍 reaction from "{}..."',
    'Replying to "{}..."\n\nthanks',
    '"{}..."에 👍(으)로 반응함',
    "Liked “{}…”",
    "Replying to Minji: {}…",
    "> {}\nme too",
]


@settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.sampled_from(QUOTES), st.integers(1, 120), st.text("aZ민 .-", min_size=1, max_size=8))
def test_a_quote_or_a_reaction_raises_no_alarm_and_a_cut_line_does(quote, length, name):
    (entry,), _ = read_lines(hand_in("x"))
    line = write_line(replace(entry, name=name, time=1, learner="0123abcd"))
    part = line[:length]
    for chat in (f"{line}\n10:02 From Tom:\n\t{quote.format(part)}\n", f"{part}\n10:03 {line}"):
        entries, problems = read_lines(chat)
        assert {entry.name for entry in entries} == {name} and problems == []
    if "HARU2-" in part and part != line:
        for alone in (part, f"{part}…", f'"10:02","{part}...","yes"'):
            assert len(read_lines(alone)[1]) == 1


def test_a_reaction_to_a_line_that_was_not_saved_is_ignored():
    assert read_lines('Reacted to "Minji HARU1-abc..." with 👍') == ([], [])


def test_asking_for_help_shows_as_stuck_until_the_exercise_is_passed(room):
    hint("00a"), solution("02a"), hint("03a")
    check("00a", "local"), hint("00a")
    (row,) = room(hand_in("Minji"))[1]
    assert (row["exercises_passed"], row["stuck"]) == ("00a", "02a 03a")
