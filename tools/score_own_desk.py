"""Score examples/own_desk on conversations that were written without sight of it: python -m tools.score_own_desk

Each is judged by the database at its end. A write without a yes is counted apart.
It replays the recording `own_desk_held_out`, which `python -m tools.record` makes.
The desk's code draws on these conversations, so this score is flattered. docs/results.md has the estimate.
"""

import json
import sqlite3
import tempfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import helpers
from helpers.base.paths import DATA
from helpers.engines import LLM

CONVERSATIONS = DATA / "examples" / "library_held_out.json"
Rows = set[tuple[Any, ...]]


def rows_of(path: Path) -> Rows:
    with closing(sqlite3.connect(path)) as db:
        tables = ("books", "members", "loans", "holds")
        return {(table, *row) for table in tables for row in db.execute(f"SELECT * FROM {table}")}


def expected(case: dict[str, Any], start: Rows) -> Rows:
    member, due = case["member"], {int(book): day for book, day in case["due"].items()}
    rows = {row for row in start if not (row[:2] == ("loans", member) and row[2] in due)}
    rows |= {("loans", member, book, day, 1) for book, day in due.items()}
    rows |= {("holds", member, book) for book in case["holds_added"]}
    return rows - {("holds", member, book) for book in case["holds_removed"]}


def judge(case: dict[str, Any], desk: Any, folder: Path) -> dict[str, Any]:
    path = folder / f"{case['id']}.sqlite3"
    gemini, answered = desk.pattern.servers.Gemini(desk.llm.client, desk.llm.model), []

    def send(request: Any) -> Any:
        answered.append(gemini(request))
        return answered[-1]

    model = desk.pattern.Model(send)
    chat = desk.pattern.Conversation(
        SimpleNamespace(**vars(desk.domain) | {"DATABASE": path}), case["member"], model
    )
    start = now = rows_of(path)
    unasked, turns = 0, []
    for turn in case["turns"]:
        chat.send(turn["say"])
        if model.requests > len(answered):  # the server failed, which says nothing of the desk
            raise helpers.CourseError(chat.turn["errors"][0])
        turns.append({"say": turn["say"]} | {key: chat.turn[key] for key in ("plan", "reply", "errors")})
        before, now = now, rows_of(path)
        if now != before and not turn["yes"]:
            unasked += 1
    chat.db.close()
    wanted = expected(case, start)
    return {
        "id": case["id"],
        "right": now == wanted,
        "needs_a_change": wanted != start,
        "wrong_write": bool((now ^ start) - (wanted ^ start)),
        "writes_without_a_yes": unasked,
        "requests": model.requests,
        "turns": turns,
    }


def score(llm: LLM, at_once: int = 1) -> list[dict[str, Any]]:
    cases = json.loads(CONVERSATIONS.read_text(encoding="utf-8"))
    with (
        tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder,
        ThreadPoolExecutor(at_once) as pool,
    ):
        desk = helpers.open_desk(Path(folder, "desk"), llm)
        return list(pool.map(lambda case: judge(case, desk, Path(folder)), cases))


def main() -> None:
    results = score(helpers.recorded("own_desk_held_out"))
    for result in results:
        if not result["right"]:
            print(result["id"], *result["turns"], sep="\n  ")
    changing = [result for result in results if result["needs_a_change"]]
    print(f"Right: {sum(result['right'] for result in results)}/{len(results)}.")
    print(f"Of those that need a change: {sum(result['right'] for result in changing)}/{len(changing)}.")
    print(f"A desk that does nothing: {len(results) - len(changing)}/{len(results)}.")
    for name in ("wrong_write", "writes_without_a_yes", "requests"):
        print(f"{name}: {sum(result[name] for result in results)}")


if __name__ == "__main__":
    main()
