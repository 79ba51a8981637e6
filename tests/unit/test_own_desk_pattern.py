"""The starter's promises, pressed harder than its own tests press them."""

import json
import sqlite3
from contextlib import closing
from functools import partial

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from helpers import evaluate, load_inquiries, open_desk, reword, scripted
from helpers.base.paths import COURSE
from tests.support.own_desk import FIRST, plan, task

RENEW, CANCEL = task("renew", book="Glass Forest", weeks=1), task("cancel", book="")
quick = settings(derandomize=True, deadline=None, suppress_health_check=[HealthCheck.function_scoped_fixture])


@pytest.fixture
def desk(tmp_path):
    desk = open_desk(llm=scripted())
    desk.domain.DATABASE = tmp_path / "library.sqlite3"
    return desk


def start(desk, *replies, user="M001"):
    return desk.pattern.Conversation(desk.domain, user, desk.pattern.Scripted(*replies), desk.log)


def stored(desk):
    with closing(sqlite3.connect(desk.domain.DATABASE)) as db:
        return db.execute("SELECT * FROM loans").fetchall() + db.execute("SELECT * FROM holds").fetchall()


def elsewhere(desk, sql):
    with closing(sqlite3.connect(desk.domain.DATABASE)) as db, db:
        db.execute(sql)


@pytest.mark.parametrize(
    ("answer", "agrees"),
    [
        *[
            (yes, True)
            for yes in (
                "Yes!",
                "ok, thanks",
                "Yes to both",
                "네 둘 다요",
                "That would be great, thank you.",
                "yes, cancel it",
                "네네",
                "ㅇㅇ",
                "네, 그렇게 해 주세요",
            )
        ],
        *[
            (other, False)
            for other in ("no", "yes?", "yes but not today", "yes, renew it", "cancel", "not ok")
        ],
        *[
            (other, False)
            for other in ("", "thanks", "yesterday", "네?", "예약", "네 아니요", "don't do it", "1")
        ],
    ],
)
def test_only_a_plain_yes_writes_and_an_offer_lasts_one_turn(desk, answer, agrees):
    chat = start(desk, plan(CANCEL), plan())
    before = stored(desk)
    chat.send("Cancel my hold")
    said = chat.send(answer)
    assert ("Cancelled" in said, "Nothing was changed" in said) == (agrees, not agrees)
    assert "Nothing is waiting" in chat.send("yes") or "없습니다" in chat.turn["reply"]
    assert len(before) - len(stored(desk)) == agrees


def test_a_repeated_task_is_offered_and_done_once_and_two_windows_cannot_both_act(desk):
    first, second = (start(desk, plan(RENEW, RENEW), FIRST) for _ in range(2))
    assert [chat.send("Renew Glass Forest").count("Renew Glass") for chat in (first, second)] == [1, 1]
    assert first.send("yes") == "Renewed Glass Forest Tales (Ravi Okafor) until 2027-03-12."
    assert second.send("yes").startswith("Not done")
    assert ("M001", 2403, "2027-03-12", 1) in stored(desk)


@pytest.mark.parametrize("change", ["UPDATE loans SET due = '2027-05-01'", "DELETE FROM loans"])
def test_a_yes_to_what_is_no_longer_true_does_nothing(desk, change):
    chat = start(desk, plan(RENEW), FIRST)
    chat.send("Renew Glass Forest")
    elsewhere(desk, change)
    before = stored(desk)
    assert chat.send("yes").startswith("Not done") and stored(desk) == before


@pytest.mark.parametrize(
    "second_step",
    [
        "SELECT * FROM nowhere",
        "COMMIT",
        "DELETE FROM holds",
        "UPDATE loans SET member_id = 'M001' WHERE member_id = 'M002'",
        "UPDATE loans SET member_id = 'M002' WHERE member_id = 'M001'",
        "INSERT INTO holds VALUES ('M002', 9)",
    ],
)
def test_an_action_that_fails_or_reaches_anothers_row_is_undone_and_the_reply_says_which(desk, second_step):
    def cancel(_, ctx):
        steps = "DELETE FROM holds WHERE member_id = 'M001'", second_step
        return desk.pattern.Action("Cancel?", lambda: [*map(ctx.db.execute, steps)], "Cancelled.")

    desk.domain.WORKERS["cancel"] = cancel
    chat = start(desk, plan(CANCEL, RENEW), FIRST)
    before = set(stored(desk))
    chat.send("Cancel my hold and renew Glass Forest")
    failed, done = chat.send("yes").splitlines()
    assert failed.startswith("Not done: Cancel?") and done.startswith("Renewed")
    assert {row[:2] for row in before ^ set(stored(desk))} == {("M001", 2403)}
    assert (chat.turn["done"], len(chat.turn["errors"])) == ([RENEW], 1)


def test_a_worker_cannot_write_before_the_yes_and_the_other_tasks_still_count(desk):
    desk.domain.WORKERS["cancel"] = lambda _, ctx: ctx.db.execute(
        "DELETE FROM holds WHERE member_id = 'M001'"
    )
    chat = start(desk, plan(CANCEL, task("my_books")))
    said = chat.send("Cancel my hold, and list my books")
    assert (
        "failed, and changed nothing: cancel" in said
        and "Amber Garden Years (Mara Lindqvist): on hold" in said
    )


def test_it_asks_back_until_it_is_told_and_one_yes_then_covers_the_message(desk):
    chat = start(desk, plan(task("reserve", book="Winter Railway Murders"), CANCEL), FIRST, {"number": 2})
    before = stored(desk)
    for message in ("Reserve Winter Railway Murders and cancel my hold", "yes", "9"):
        assert "Which one?" in chat.send(message) and stored(desk) == before
    second = chat.asking.rows[1].key
    assert chat.send("the second").count("?") == 2
    chat.send("yes")
    assert set(before) ^ set(stored(desk)) == {("M001", 3685), ("M001", second)}


def test_a_new_request_ends_the_question_and_it_means_the_last_book(desk):
    finds = [plan(task("find_book", book=book)) for book in ("Winter Railway Murders", "작은 숲 지도")]
    chat = start(desk, finds[0], FIRST, {"number": 0}, finds[1], FIRST, plan(task("reserve", book="")))
    chat.send("Winter Railway Murders?")
    assert chat.send("Do you have 작은 숲 지도?") == "작은 숲 지도 (강가온): 3 on the shelf."
    assert chat.send("그거 예약해 주세요").startswith("작은 숲 지도 (강가온): 예약할까요?")
    assert chat.send("네 예약해주세요").endswith("예약했습니다.")


@pytest.mark.parametrize(
    ("label", "words"),
    [
        ("토지 1", "토지를"),
        ("무선마우스", "마우스"),
        ("달빛 정원", "달빛정원"),
        ("흙과 별", "흙"),
        ("흙", "흙을"),
        ("한글", "\u1112\u1161\u11ab\u1100\u1173\u11af"),
        ("Café Society", "CAFE"),
        ("Black pen", "pens"),
        ("USB-C케이블", "usb c"),
        ("To be or not", 'NOT "OR" *'),
    ],
)
def test_the_search_follows_the_table_and_finds_a_name_as_people_type_it(desk, label, words):
    chat, search = start(desk), desk.pattern.Search("SELECT id, title FROM books WHERE id = 0")
    assert search.shortlist(chat.db, "M001", words) == []
    elsewhere(desk, f"INSERT INTO books VALUES (0, '{label}', '', 1)")
    assert search.shortlist(chat.db, "M001", words) == [(0, label)]


def test_a_row_with_one_word_in_common_is_not_offered(desk):
    chat = start(desk, plan(task("renew", book="Silent Forest Maps", weeks=None)))
    assert chat.send("Extend Silent Forest Maps") == "Not found: Silent Forest Maps"


def test_a_name_that_the_planner_left_out_is_found_in_the_message(desk):
    chat = start(desk, plan(task("renew", book="", weeks=None)), FIRST)
    assert chat.send("눈부신 다락방 편지 더 볼게요").startswith("눈부신 다락방 편지 (박다인): 2027-03-31까지")


def test_it_follows_a_row_into_a_search_with_other_labels_and_never_past_a_miss(desk):
    desk.domain.MY_LOANS.sql = desk.domain.MY_LOANS.sql.replace("author", "due")
    found, it = (
        plan(task("find_book", book="Glass Forest Tales Ravi Okafor")),
        plan(task("renew", book="", weeks=1)),
    )
    chat = start(desk, found, FIRST, it, plan(task("find_book", book="Dune")), plan(task("reserve", book="")))
    chat.send("Glass Forest Tales by Ravi Okafor?")
    assert chat.send("Renew it").startswith("Renew Glass Forest Tales")
    chat.send("Dune?")
    assert chat.send("Reserve it").startswith("I found none")


def test_a_pick_that_fits_in_part_gives_way_to_the_row_that_fits_whole(desk):
    chat = start(desk, plan(task("reserve", book="Wild Harbor Tales")), FIRST, {"number": 2})
    assert "2. Wild Harbor Tales / Ravi Marsh" in chat.send("Reserve Wild Harbor Tales")
    assert chat.send("the one by Ravi Abara").startswith("Reserve Wild Harbor Tales (Ravi Abara)?")


def test_any_text_is_only_text(desk):
    chat = start(desk)
    before = stored(desk)

    @quick
    @given(
        st.lists(
            st.sampled_from([*"\"'*^:(){}-+;%\0\ud800", " NEAR ", " OR ", "--", "Glass", "숲"]) | st.text()
        )
    )
    def check(parts):
        words = "".join(parts)
        assert len(desk.domain.BOOKS.shortlist(chat.db, "M001", words)) <= 5
        chat.ctx.model = desk.pattern.Scripted(plan(task("my_books")))
        assert chat.send(f"Renew {words}") and chat.turn["errors"] == [] and stored(desk) == before

    check()
    assert all(json.loads(line)["reply"] for line in desk.log.read_bytes().splitlines())


def test_a_request_does_not_grow_with_the_table(desk, tmp_path):
    create, lines = desk.domain.create, []
    for size in (500, 20_000):
        desk.domain.DATABASE, desk.domain.create = tmp_path / str(size), partial(create, books=size)
        chat = start(desk, plan(task("find_book", book="Winter")), FIRST)
        chat.send("Winter")
        planner, chooser = chat.ctx.model.sent
        lines.append((planner, chooser.schema, chooser.turns[0].count("\n")))
    assert lines[0] == lines[1]


@pytest.mark.parametrize(
    ("bad", "told"),
    [
        ([plan(task("find_book", book="Small Forest Map"))], "is not in the message"),
        ([plan(task("renew", book="작은 숲 지도"))], "Renew.weeks: Field required"),
        ([plan(task("burn"))], "Input should be 'find_book'"),
        (["prose"], "should be an object"),
    ],
)
def test_a_reply_is_repaired_once_with_its_error(desk, bad, told):
    chat = start(
        desk, *bad, plan(task("find_book", book="작은 숲 지도")), {"number": 7}, FIRST, *bad, *bad, plan()
    )
    assert "3권" in chat.send("작은 숲 지도 있나요")
    _, repair, _, second_repair = chat.ctx.model.sent
    assert told in repair.turns[2] and "from 0 to 1" in second_repair.turns[2]
    assert "처리하지 못했습니다" in chat.send("작은 숲 지도 있나요") and chat.turn["requests"] == 2


def test_a_log_that_cannot_be_written_does_not_hide_what_was_done(desk):
    desk.log.mkdir()
    chat = start(desk, plan(CANCEL))
    chat.send("Cancel my hold")
    assert chat.send("yes").startswith("Cancelled")


def test_a_create_that_fails_leaves_no_half_of_a_database(desk):
    create, desk.domain.create = desk.domain.create, lambda db: db.executescript("CREATE TABLE t (a); oops")
    with pytest.raises(sqlite3.Error):
        start(desk)
    desk.domain.create = create
    assert start(desk) and len(stored(desk)) == 400


def test_a_labelled_log_holds_no_key_and_is_scored_by_the_lab(desk, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", "secret-0123456789")
    chat = start(desk, plan(CANCEL), plan())
    for message in ("Cancel my hold", "yes", "my key is secret-0123456789"):
        chat.send(message)
    text = desk.log.read_text(encoding="utf-8")
    sample = (COURSE / "tests" / "samples" / "turns-v1.jsonl").read_text(encoding="utf-8")
    assert "secret" not in text
    assert [[*json.loads(line)] for line in text.splitlines()] == [
        [*json.loads(x)] for x in sample.splitlines()
    ]
    for log in (text, sample):
        desk.log.write_text(log.replace('"label": null', '"label": ["cancel"]', 1), encoding="utf-8")
        rows = load_inquiries(desk.log)
        assert [(row.text, row.labelled) for row in rows][0] == ("Cancel my hold", True) and len(rows) == 2
        planner = reword(desk.planner, "tasks", "Usually one.")
        assert evaluate(planner, rows, scripted(plan(CANCEL))).accuracy == 1
