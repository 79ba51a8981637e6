"""The quiz: its questions, the marking, and the learner's attempts. The words are in messages/quiz.toml."""

import re
import sqlite3
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import UTC, datetime

from ..base.cards import Block, Card, Link, Text
from ..base.errors import InputError
from ..base.messages import say
from ..base.paths import home, open_store

CHOICES, SKIPPED = "abc", "-"
_TABLE = "CREATE TABLE attempts (answers TEXT NOT NULL, before INTEGER NOT NULL, taken_at TEXT NOT NULL)"


@dataclass(frozen=True)
class Question:
    number: int
    right: str
    lesson: str
    cell: str  # the id of the cell that shows the answer

    def words(self, choice: str = "") -> str:
        return say(f"quiz.q{self.number}{choice}")


# Handed-in lines hold answers by position. So add a question at the end, and never reorder them or their choices.
QUESTIONS = (
    Question(1, "c", "00_setup", "key"),
    Question(2, "a", "02_plan_schema", "struck"),
    Question(3, "b", "02_plan_schema", "nine"),
    Question(4, "c", "03_planner_call", "request"),
    Question(5, "a", "03_planner_call", "request"),
    Question(6, "b", "02_plan_schema", "struck"),
    Question(7, "b", "03_planner_call", "thanks-text"),
    Question(8, "a", "04_worker_mapping", "stale"),
    Question(9, "c", "05_sequential_execution", "execute"),
    Question(10, "b", "03_planner_call", "task-a"),
)


def score(answers: str) -> int:
    return sum(question.right == answer for question, answer in zip(QUESTIONS, answers, strict=False))


def _store() -> AbstractContextManager[sqlite3.Connection]:
    return open_store(home() / "quiz.sqlite3", _TABLE)


def before_and_after() -> tuple[str, str]:
    """The answers, or "". The first "before" counts, and only if no answer had been shown by then.

    With no such attempt, the first of several is taken for it.
    """
    with _store() as db:
        rows = db.execute("SELECT answers, before FROM attempts ORDER BY rowid").fetchall()
    after = [row["answers"] for row in rows if not row["before"]]
    has_before = bool(rows) and (rows[0]["before"] or len(after) > 1)
    return rows[0]["answers"] if has_before else "", after[-1] if after else ""


def submit(given: object, before: bool) -> Card:
    """Save an attempt. Before the lessons it shows no answer, so that the second attempt means something."""
    letters = "".join(map(str, given)) if isinstance(given, str | list | tuple) else ""
    answers = re.sub(r"[\s\d.,:;)]", "", letters.lower())
    if len(answers) != len(QUESTIONS) or set(answers) - {*CHOICES, SKIPPED}:
        raise InputError(say("quiz.bad_answers", count=len(QUESTIONS)))
    if set(answers) == {SKIPPED}:
        raise InputError(say("quiz.nothing"))
    with _store() as db:
        is_first = not db.execute("SELECT count(*) FROM attempts").fetchone()[0]
        now = datetime.now(UTC).isoformat(timespec="seconds")
        db.execute("INSERT INTO attempts VALUES (?, ?, ?)", (answers, bool(before), now))
    if before:
        return Card("", [Text(say("quiz.saved" if is_first else "quiz.first_stays"))], tone="good")
    earlier = before_and_after()[0]
    blocks: list[Block] = [Text(say("quiz.was", right=score(earlier)))] if earlier else []
    blocks += [_mistake(q, answer) for q, answer in zip(QUESTIONS, answers, strict=True) if answer != q.right]
    title = say("quiz.score", right=score(answers), count=len(QUESTIONS))
    return Card(title, blocks, tone="good" if score(answers) == len(QUESTIONS) else "plain")


def _mistake(question: Question, answer: str) -> Card:
    why = (
        say("quiz.skipped")
        if answer == SKIPPED
        else f"✗ {question.words(answer)}\n{question.words(f'{answer}_why')}"
    )
    link = Link(
        say("quiz.see", lesson=question.lesson[:2]), f"{question.lesson}.ipynb#cell-id={question.cell}"
    )
    return Card(f"{question.number}. {question.words()}", [Text(why), link], tone="warn")


def as_text(before: bool) -> Card:
    lines = [
        "\n".join([f"{q.number}. {q.words()}", *(f"    {choice}) {q.words(choice)}" for choice in CHOICES)])
        for q in QUESTIONS
    ]
    how = Text(say("quiz.plain", before=", before=True" if before else ""), "muted")
    return Card(say("quiz.title"), [*map(Text, lines), how])
