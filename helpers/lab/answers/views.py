"""The table and the failures of `score_answers`."""

from collections.abc import Sequence
from typing import Any

from ...base.cards import Card, Table
from ...base.messages import say
from ..trials.results import Results, Row, Rows, rate_of

_FAULTS = ("missing", "false", "wrong", "unasked", "ticket")
_CONVERSATION_FAULTS = ("wrong_reply", "unasked_ticket", "duplicate_ticket", "missing_ticket")


def table(results: Results) -> Table:
    def line(name: str, rows: Sequence[Row]) -> list[object]:
        rate = rate_of(rows)
        return [
            say(f"answers.{name}"),
            rate if results.real else f"{rate.passed}/{rate.total}",
            *(sum(bool(row[fault]) for row in rows) for fault in _FAULTS[:-1]),
            *(sum(row["ticket"] == [fault] for row in rows) for fault in ("unasked", "missing")),
            f"{sum(row['requests'] for row in rows) / len(rows):.1f}",
        ]

    parts: dict[str, list[Row]] = {}
    for row in results.answered():
        parts.setdefault(row["part"], []).append(row)
    if len(parts) > 1:
        parts["all"] = results.answered()
    columns = ("cases", "passed", *_FAULTS[:-1], "unasked_offer", "missing_offer", "requests")
    return Table([say(f"answers.{name}") for name in columns], [line(*part) for part in parts.items()])


def failures_card(failures: Rows) -> Card:
    rows = [
        [f"{r['customer']} {r['inquiry']}", ", ".join(r["tasks"]), r["reply"] or r["error"], _why(r, _FAULTS)]
        for r in failures
    ]
    headers = [say("fence.inquiry"), say("answers.plan"), say("run.reply"), say("answers.why")]
    return Card(
        say("answers.failures", count=len(rows)), [Table(headers, rows)] if rows else [], failures.source
    )


def conversation_table(results: Results) -> Table:
    rows = results.answered()
    rate, turns = rate_of(rows), sum(len(row["replies"]) for row in rows)
    line = [
        say(f"answers.{rows[0]['part']}") if rows else "",
        rate if results.real else f"{rate.passed}/{rate.total}",
        *(sum(bool(row[fault]) for row in rows) for fault in _CONVERSATION_FAULTS),
        f"{sum(row['requests'] for row in rows) / max(turns, 1):.1f}",
    ]
    columns = ("cases", "passed", *_CONVERSATION_FAULTS, "requests_a_turn")
    return Table([say(f"answers.{name}") for name in columns], [line])


def conversation_failures_card(failures: Rows) -> Card:
    def transcript(row: Row) -> str:
        turns = zip(row.trial.case.turns, row["replies"], strict=True)
        return row["error"] or "\n".join(f"> {turn.inquiry}\n{reply}" for turn, reply in turns)

    rows = [[row["customer"], transcript(row), _why(row, _CONVERSATION_FAULTS)] for row in failures]
    headers = [say("desk.customer"), say("answers.conversations"), say("answers.why")]
    return Card(
        say("answers.failures", count=len(rows)), [Table(headers, rows)] if rows else [], failures.source
    )


def _why(row: dict[str, Any], faults: Sequence[str]) -> str:
    return "\n".join(f"{say(f'answers.{fault}')}: {', '.join(row[fault])}" for fault in faults if row[fault])
