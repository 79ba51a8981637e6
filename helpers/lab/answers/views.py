"""The table and the failures of `score_answers`."""

from collections.abc import Sequence
from typing import Any

from ...base.cards import Card, Table
from ...base.messages import say
from ..trials.results import Results, Row, Rows, rate_of

_FAULTS = ("missing", "false", "wrong", "unasked", "ticket")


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
    columns = ("cases", "passed", *_FAULTS[:-1], "unasked_ticket", "missing_ticket", "requests")
    return Table([say(f"answers.{name}") for name in columns], [line(*part) for part in parts.items()])


def failures_card(failures: Rows) -> Card:
    def why(row: dict[str, Any]) -> str:
        return "\n".join(
            f"{say(f'answers.{fault}')}: {', '.join(row[fault])}" for fault in _FAULTS if row[fault]
        )

    rows = [
        [f"{r['customer']} {r['inquiry']}", ", ".join(r["tasks"]), r["reply"] or r["error"], why(r)]
        for r in failures
    ]
    headers = [say("fence.inquiry"), say("answers.plan"), say("run.reply"), say("answers.why")]
    return Card(
        say("answers.failures", count=len(rows)), [Table(headers, rows)] if rows else [], failures.source
    )
