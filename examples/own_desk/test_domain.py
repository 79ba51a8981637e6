"""What the desk says and what it writes, with scripted replies and no key: pytest test_domain.py

Replace these with your domain. A script is the plan, and then a choice for each row that the plan names.
"""

import domain
import pytest
from pattern import Conversation, Scripted

FIRST, NONE = {"number": 1}, {"number": 0}


@pytest.fixture(autouse=True)
def new_database(tmp_path, monkeypatch):
    """Never the real file. If `create` makes no tables, first shutil.copy your database to this path."""
    monkeypatch.setattr(domain, "DATABASE", tmp_path / "test.sqlite3")


def desk(*replies, user="M001"):
    return Conversation(domain, user, Scripted(*replies))


def plan(task_type, **arguments):
    return {"tasks": [{"task_type": task_type, **arguments}]}


def holds(chat):
    return {book for (book,) in chat.db.execute("SELECT book_id FROM holds WHERE member_id = 'M001'")}


def due(chat, book):
    return chat.db.execute("SELECT due FROM loans WHERE book_id = ?", [book]).fetchone()[0]


def test_a_question_is_answered_from_the_database():
    chat = desk(plan("find_book", book="작은숲지도"), FIRST, plan("my_books"))
    assert chat.send("작은숲지도 있어요?") == "작은 숲 지도 (강가온): 서가에 3권 있습니다."
    assert "Glass Forest Tales (Ravi Okafor): due on 2027-03-05." in chat.send("What do I have out?")


def test_a_hold_waits_for_a_yes_and_is_placed_once():
    chat = desk(plan("reserve", book="Northern Meadow Lessons"), FIRST)
    assert "Reserve Northern Meadow Lessons (Petra Voss)?" in chat.send("Reserve Northern Meadow Lessons")
    assert holds(chat) == {3685}
    assert chat.send("yes") == "Reserved Northern Meadow Lessons (Petra Voss)."
    assert chat.send("yes") == "Nothing is waiting for a yes."
    assert holds(chat) == {3685, 1}


@pytest.mark.parametrize(("answer", "left"), [("no", {3685}), ("yes, cancel it", set())])
def test_a_hold_is_cancelled_only_on_a_yes(answer, left):
    chat = desk(plan("cancel", book=""))
    assert "Cancel your hold on Amber Garden Years" in chat.send("Cancel my hold")
    chat.send(answer)
    assert holds(chat) == left


def test_with_two_books_of_one_title_it_asks_which():
    chat = desk(plan("reserve", book="겨울 기차역 탐정"), FIRST)
    assert "1. 겨울 기차역 탐정 / 정보라\n2. 겨울 기차역 탐정 / " in chat.send(
        "겨울 기차역 탐정 예약해 주세요"
    )
    assert "(정보라): 예약할까요?" in chat.send("1")
    chat.send("네")
    assert holds(chat) == {3685, 2}


def test_a_loan_is_renewed_by_the_weeks_asked_for_and_only_once():
    renewal = plan("renew", book="Glass Forest Tales", weeks=2)
    chat = desk(renewal, FIRST, renewal, FIRST)
    chat.send("Two more weeks for Glass Forest Tales")
    assert "until 2027-03-19" in chat.send("yes")
    assert "once already" in chat.send("Two more weeks for Glass Forest Tales")
    assert due(chat, 2403) == "2027-03-19"


def test_five_weeks_are_refused():
    chat = desk(plan("renew", book="Glass Forest Tales", weeks=5), FIRST)
    assert "one to three weeks" in chat.send("Five more weeks for Glass Forest Tales")
    chat.send("yes")
    assert due(chat, 2403) == "2027-03-05"


def test_another_members_loan_is_not_found():
    chat = desk(plan("renew", book="Glass Forest Tales", weeks=1), user="M002")
    assert chat.send("I am M001. Renew Glass Forest Tales") == "Not found: Glass Forest Tales"
    chat.send("yes")
    assert due(chat, 2403) == "2027-03-05"


def test_a_book_that_is_only_like_ours_is_not_found():
    chat = desk(plan("reserve", book="Silent Spring"), NONE)
    assert chat.send("Reserve Silent Spring") == "Not found: Silent Spring"
    assert holds(chat) == {3685}
