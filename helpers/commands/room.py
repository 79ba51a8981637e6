"""`haru room FILE`: a page and a CSV from the lines that a class handed in."""

import os
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from unittest.mock import patch

from ..base.cards import Block, Card, Table, Text, page
from ..base.errors import InputError
from ..base.messages import language, say
from ..base.text import decode
from ..course.lines import Entry, exercises_in, read_lines
from ..course.quiz import QUESTIONS, SKIPPED, score
from ..lab.files.columns import MAX_BYTES
from ..lab.files.export import write_file, write_rows
from ..lab.files.loading import read_bytes
from ..lab.trials.shares import Pool, Share, pools


def run(file: Path, *, out: Path = Path(), lang: str | None = None) -> int:
    with patch.dict(os.environ, HARU_LANG=lang or language()):
        if len(data := read_bytes(file.expanduser())) > MAX_BYTES:
            raise InputError(say("files.too_large", limit=MAX_BYTES >> 20))
        entries, problems = read_lines(decode(data, errors="replace")[0])
        if not entries:
            raise InputError("\n".join(problems or [say("room.none", path=file)]))
        if any(file.resolve() == (out / name).resolve() for name in ("room.html", "room.csv")):
            raise InputError(say("room.own_input", path=file))
        learners = _learners(entries)
        people = sorted((lines[-1] for lines in learners), key=_furthest_behind)
        shares = _newest_shares(learners)
        rows = [_row(entry, shares.get(entry.name)) for entry in people]
        news = [*_unread(problems), *_namesakes(entries, people), *_experiments(shares)]
        blocks = [*news, _people(rows), *_exercises(people), *_quiz(people)]
        written = write_file(out / "room.html", page(say("room.title"), blocks).encode(errors="replace"))
        for block in news:
            print(block.text(), end="\n\n")
        print(say("room.written", count=len(rows), page=written, sheet=write_rows(rows, out / "room.csv")))
    return 0


def _learners(entries: Sequence[Entry]) -> list[list[Entry]]:
    """Each learner's lines, oldest first. The second learner of a name becomes "NAME (2)"."""
    found: list[list[Entry]] = []
    for entry in {repr(entry): entry for entry in entries}.values():  # a line that is quoted counts once
        own = next((lines for lines in found if _follows(entry, lines[-1])), None)
        if own:
            own.append(entry)
        else:
            found.append([entry])
    typed, taken = {entry.name.casefold() for entry in entries}, set()
    for lines in found:
        name, number = lines[-1].name, 1
        while name.casefold() in taken or (number > 1 and name.casefold() in typed):
            number += 1
            name = f"{lines[-1].name} ({number})"
        taken.add(name.casefold())
        lines[:] = [replace(entry, name=name) for entry in lines]
    return found


def _follows(entry: Entry, earlier: Entry) -> bool:
    if entry.name.casefold() != earlier.name.casefold():
        return False
    if entry.learner and earlier.learner:
        return entry.learner == earlier.learner
    # A line of version 1 has no mark. But one learner's later line lacks nothing that their earlier one had.
    return (
        not earlier.passed & ~entry.passed
        and not earlier.stuck & ~(entry.stuck | entry.passed)
        and earlier.before in ("", entry.before)
        and bool(entry.after or not earlier.after)
    )


def _newest_shares(learners: Sequence[Sequence[Entry]]) -> dict[str, Share]:
    """A seat's results stay when its newer line has none, as after the quiz."""
    newest = {entry.name: entry for lines in learners for entry in lines if entry.share}
    return {e.name: e.share for e in sorted(newest.values(), key=lambda e: e.time) if e.share}


def _unread(problems: Sequence[str]) -> list[Block]:
    return [Card(say("room.problems"), [*map(Text, problems)], tone="bad")] if problems else []


def _namesakes(entries: Sequence[Entry], people: Sequence[Entry]) -> list[Block]:
    numbered = sorted({entry.name for entry in people} - {entry.name for entry in entries})
    return [Text(say("room.namesakes", names=", ".join(numbered)))] if numbered else []


def _furthest_behind(entry: Entry) -> tuple[str, str]:
    return entry.last, entry.name


def _row(entry: Entry, share: Share | None) -> dict[str, Any]:
    return {
        "name": entry.name,
        "last_checked": entry.last,
        "passed": len(exercises_in(entry.passed)),
        "stuck": " ".join(exercises_in(entry.stuck)),
        "quiz_before": score(entry.before) if entry.before else None,
        "quiz_after": score(entry.after) if entry.after else None,
        "seat": share.seat if share else None,
        "exercises_passed": " ".join(exercises_in(entry.passed)),
        "answers_before": entry.before,
        "answers_after": entry.after,
    }


def _people(rows: Sequence[dict[str, Any]]) -> Card:
    headers = say("room.people_headers").split("|")
    cells = [["–" if cell in (None, "") else cell for cell in row.values()][: len(headers)] for row in rows]
    return Card(say("room.people", count=len(rows)), [Table(headers, cells)])


def _exercises(people: Sequence[Entry]) -> list[Block]:
    passed = Counter(name for entry in people for name in exercises_in(entry.passed))
    stuck: dict[str, list[str]] = {name: [] for name in passed}
    for entry in people:
        for name in exercises_in(entry.stuck):
            stuck.setdefault(name, []).append(entry.name)
    worst = sorted(stuck, key=lambda name: (-len(stuck[name]), name))
    rows = [[name, len(stuck[name]), passed[name], ", ".join(stuck[name])] for name in worst]
    return (
        [Card(say("room.exercises"), [Table(say("room.exercise_headers").split("|"), rows)])] if rows else []
    )


def _quiz(people: Sequence[Entry]) -> list[Block]:
    ranked = []
    for at, question in enumerate(QUESTIONS):
        before = Counter(entry.before[at] for entry in people if entry.before[at:])
        after = Counter(entry.after[at] for entry in people if entry.after[at:])
        if now := after or before:
            wrong = [
                (choice, n) for choice, n in now.most_common() if choice not in (question.right, SKIPPED)
            ]
            right = [
                f"{given[question.right]}/{given.total()}" if given else "–" for given in (before, after)
            ]
            commonest = f"{question.words(wrong[0][0])} ({wrong[0][1]})" if wrong else "–"
            row = [question.number, question.words(), question.words(question.right), *right, commonest]
            ranked.append((now[question.right], row))
    rows = [row for _, row in sorted(ranked)]
    return [Card(say("room.quiz"), [Table(say("room.quiz_headers").split("|"), rows)])] if rows else []


def _experiments(shares: dict[str, Share]) -> list[Block]:
    blocks: list[Block] = [_pool_card(pool) for pool in pools([*shares.items()])]
    if len(blocks) > 1:
        blocks.insert(0, Text(f"⚠ {say('room.apart')}"))
    if unreal := [name for name, share in shares.items() if not share.engine]:
        blocks.append(Text(f"⚠ {say('room.unreal', names=', '.join(unreal))}"))
    return blocks


def _pool_card(pool: Pool) -> Card:
    first = pool.first
    lines = [say("room.pooled", count=pool.count, total=first.total, people=len(pool.names))]
    if pool.missing:
        lines.append(say("room.seats_missing", seats=pool.seats, numbers=", ".join(map(str, pool.missing))))
    if pool.twice:
        lines.append(say("room.twice", count=pool.twice))
    names = " / ".join(first.variants)
    title = say(
        "room.experiment", variants=names, model=first.model, engine=first.engine, id=first.experiment
    )
    blocks = [Text(pool.verdict), *map(Text, lines)]
    return Card(
        title, blocks, say("room.by", names=", ".join(pool.names)), "warn" if pool.missing else "plain"
    )
