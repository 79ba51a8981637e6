"""The library's tables, and made-up rows for them. Replace this with your own data."""

import random
import sqlite3
from datetime import date, timedelta

TABLES = """
CREATE TABLE books (id INTEGER PRIMARY KEY, title TEXT NOT NULL, author TEXT NOT NULL, copies INTEGER NOT NULL);
CREATE TABLE members (id TEXT PRIMARY KEY);
CREATE TABLE loans (
    member_id TEXT REFERENCES members, book_id INTEGER REFERENCES books,
    due TEXT NOT NULL, renewed INTEGER NOT NULL, PRIMARY KEY (member_id, book_id)
);
CREATE TABLE holds (
    member_id TEXT REFERENCES members, book_id INTEGER REFERENCES books, PRIMARY KEY (member_id, book_id)
);
"""
# A title is a word from each of the first three lines, and an author is one from each of the last two.
ENGLISH = """
Silent Amber Hidden Last Broken Golden Winter Distant Paper Hollow Burning Little Northern Secret Glass Wild
Harbor Garden Orchard River Lantern Island Kitchen Mountain Railway Forest Market Tower Meadow Bridge Desert
Letters Diaries Murders Songs Recipes Tales Maps Years Sisters Ghosts Poems Papers Nights Thieves Lessons
Mara Tobin Elsa Corin Ines Jonas Petra Ravi Lena Osric Nadia Felix
Voss Quill Harrow Lindqvist Okafor Marsh Delacroix Thorne Abara Whitlock
"""
KOREAN = """
푸른 조용한 마지막 작은 오래된 낯선 눈부신 잃어버린 깊은 하얀 따뜻한 머나먼 붉은 느린 숨겨진 겨울
바다 정원 골목 달빛 섬 숲 기차역 우체국 등대 시장 다락방 호수 사막 부엌 언덕
편지 일기 산책 노래 여행 이야기 지도 약속 식탁 사람들 수업 비밀 기록 소년 탐정
김 이 박 최 정 강 윤 한 서 문
하람 도윤 새봄 은결 지안 누리 태오 보라 시온 가온 여울 다인
"""


def create(db: sqlite3.Connection, books: int = 5000) -> None:
    """Called once, when the database has no tables."""
    draw = random.Random(0)
    db.executescript(TABLES)
    for number in range(1, books + 1):
        lines = (ENGLISH if number % 2 else KOREAN).strip().splitlines()
        *title, first, last = (draw.choice(line.split()) for line in lines)
        author = f"{first} {last}" if number % 2 else first + last
        db.execute(
            "INSERT INTO books VALUES (?, ?, ?, ?)", [number, " ".join(title), author, draw.randint(1, 3)]
        )
    shelf = draw.sample(range(1, books + 1), 400)
    for number in range(1, 101):
        member = f"M{number:03}"
        db.execute("INSERT INTO members VALUES (?)", [member])
        db.execute("INSERT INTO holds VALUES (?, ?)", [member, shelf.pop()])
        for renewed in (False, False, True):
            due = date(2027, 3, 1) + timedelta(days=draw.randrange(28))
            db.execute("INSERT INTO loans VALUES (?, ?, ?, ?)", [member, shelf.pop(), str(due), renewed])
