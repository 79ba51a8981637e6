"""A library's desk: its data, its tasks and its workers. This is the file that you replace."""

from datetime import date, timedelta
from pathlib import Path
from typing import Literal

from pattern import Action, Context, Named, Search
from pydantic import BaseModel, Field
from seed import create as create  # fills a database that has no tables yet

# The data.
DATABASE = Path(__file__).with_name("library.sqlite3")
USER = "SELECT 1 FROM members WHERE id = :user"  # finds a row if the user exists
OWNERS = {"loans": "member_id", "holds": "member_id"}  # the column that says whose a row is

TITLES = "SELECT books.id, title || ' / ' || author FROM books"
BOOKS = Search(TITLES)
MY_LOANS = Search(f"{TITLES} JOIN loans ON book_id = books.id WHERE member_id = :user")
MY_HOLDS = Search(f"{TITLES} JOIN holds ON book_id = books.id WHERE member_id = :user")


# The tasks. The model reads SYSTEM and the docstrings.
class FindBook(BaseModel):
    """They ask whether the library has a book, or whether it is on the shelf."""

    task_type: Literal["find_book"]
    book: Named


class MyBooks(BaseModel):
    """They ask what they have borrowed or reserved, or when it is due."""

    task_type: Literal["my_books"]


class Reserve(BaseModel):
    """They want to reserve a book, put it on hold or have it kept for them (예약)."""

    task_type: Literal["reserve"]
    book: Named


class Cancel(BaseModel):
    """They want to cancel a reservation or hold (예약 취소)."""

    task_type: Literal["cancel"]
    book: Named


class Renew(BaseModel):
    """They want to renew or extend a loan (연장)."""

    task_type: Literal["renew"]
    book: Named
    weeks: int | None = Field(description="In weeks, so 일주일 is 1. null if they do not say")


class Plan(BaseModel):
    tasks: list[FindBook | MyBooks | Reserve | Cancel | Renew] = Field(max_length=4)


SYSTEM = """You plan the work of a library's desk. Make one task for each thing that the member asks for, and no other.
Most messages need one task. Thanks, chat and what they decline need none.
In `book`, copy the title from the message, with the author if they give one. If they name no book, leave it "".
Write one line. For "무정 더 볼게요": {"tasks": [{"task_type": "renew", "book": "무정", "weeks": null}]}"""
HELP = (
    "I can find a book, list yours, reserve one, cancel a hold or renew a loan.",
    "도서 검색, 내 대출과 예약 조회, 예약, 예약 취소, 대출 연장을 도와드립니다.",
)


# The workers. Each only reads, and returns a sentence, or an Action for the desk to run after a yes.
def name_of(book: int, ctx: Context) -> str:
    row = ctx.db.execute("SELECT title, author FROM books WHERE id = ?", [book]).fetchone()
    return f"{row['title']} ({row['author']})"


def find_book(task: FindBook, ctx: Context) -> str:
    book = ctx.choose(BOOKS, task.book)
    sql = "SELECT copies - (SELECT count(*) FROM loans WHERE book_id = books.id) FROM books WHERE id = ?"
    name, free = name_of(book, ctx), ctx.db.execute(sql, [book]).fetchone()[0]
    return ctx.say(f"{name}: {free} on the shelf.", f"{name}: 서가에 {free}권 있습니다.")


def my_books(task: MyBooks, ctx: Context) -> str:
    lines = []
    for book, due in ctx.db.execute("SELECT book_id, due FROM loans WHERE member_id = ?", [ctx.user]):
        lines.append(f"{name_of(book, ctx)}: " + ctx.say(f"due on {due}.", f"반납일은 {due}입니다."))
    for hold in MY_HOLDS.rows(ctx.db, ctx.user):
        lines.append(f"{name_of(hold.key, ctx)}: " + ctx.say("on hold.", "예약 중입니다."))
    return "\n".join(lines) or ctx.say("You have no loans or holds.", "대출이나 예약이 없습니다.")


def reserve(task: Reserve, ctx: Context) -> str | Action:
    book = ctx.choose(BOOKS, task.book)
    name, holds = name_of(book, ctx), MY_HOLDS.rows(ctx.db, ctx.user)
    if book in [row.key for row in holds + MY_LOANS.rows(ctx.db, ctx.user)]:
        return ctx.say(
            f"{name} is already on hold or on loan to you.", f"{name}: 이미 예약했거나 대출 중입니다."
        )
    if len(holds) >= 3:
        return ctx.say("You can have three holds at most.", "예약은 세 권까지 할 수 있습니다.")
    return Action(
        question=ctx.say(f"Reserve {name}?", f"{name}: 예약할까요?"),
        do=lambda: ctx.db.execute("INSERT INTO holds VALUES (?, ?)", [ctx.user, book]),
        done=ctx.say(f"Reserved {name}.", f"{name}: 예약했습니다."),
        verb=ctx.say("reserve", "예약"),
    )


def cancel(task: Cancel, ctx: Context) -> Action:
    book = ctx.choose(MY_HOLDS, task.book)
    name = name_of(book, ctx)
    return Action(
        question=ctx.say(f"Cancel your hold on {name}?", f"{name}: 예약을 취소할까요?"),
        do=lambda: ctx.db.execute("DELETE FROM holds WHERE member_id = ? AND book_id = ?", [ctx.user, book]),
        done=ctx.say(f"Cancelled your hold on {name}.", f"{name}: 예약을 취소했습니다."),
        verb=ctx.say("cancel", "취소"),
    )


def renew(task: Renew, ctx: Context) -> str | Action:
    book = ctx.choose(MY_LOANS, task.book)
    name, mine = name_of(book, ctx), "member_id = ? AND book_id = ?"
    loan = ctx.db.execute(f"SELECT due, renewed FROM loans WHERE {mine}", [ctx.user, book]).fetchone()
    if loan["renewed"]:
        return ctx.say(f"{name} was renewed once already.", f"{name}: 이미 한 번 연장했습니다.")
    weeks = 1 if task.weeks is None else task.weeks
    if not 1 <= weeks <= 3:  # as a bound in the schema, this would make the model write 3 for 5
        return ctx.say(
            "A loan can be renewed by one to three weeks.", "연장은 1주에서 3주까지 할 수 있습니다."
        )
    due = str(date.fromisoformat(loan["due"]) + timedelta(weeks=weeks))
    return Action(
        question=ctx.say(f"Renew {name} until {due}?", f"{name}: {due}까지 연장할까요?"),
        do=lambda: ctx.db.execute(
            f"UPDATE loans SET due = ?, renewed = 1 WHERE {mine}", [due, ctx.user, book]
        ),
        done=ctx.say(f"Renewed {name} until {due}.", f"{name}: {due}까지 연장했습니다."),
        verb=ctx.say("renew", "연장"),
    )


WORKERS = {"find_book": find_book, "my_books": my_books, "reserve": reserve, "cancel": cancel, "renew": renew}
