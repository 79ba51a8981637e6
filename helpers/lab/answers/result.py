"""What `score_answers` returns."""

from collections.abc import Sequence
from typing import Any

from ...base.cards import Block, Card, Table, Text
from ...base.messages import say
from ..trials.rates import Rate
from ..trials.report import Report, Rows, cost_columns
from ..trials.trial import Batch
from .cases import PARTS, Case
from .scorer import judge, passes

_FAULTS = ("missing", "false", "wrong", "unasked", "ticket")


class Answers(Report):
    """Start with `.passed` of `.total`; then `.failures()`."""

    def __init__(self, batch: Batch, cases: Sequence[Case], right_plans: bool) -> None:
        rows: list[dict[str, Any]] = []
        for case, result in zip(cases, batch.results, strict=True):
            if result.status != "missing":
                got: dict[str, Any] = {"tasks": [], "reply": "", "notes": [], "wording": "code", "draft": ""}
                got |= result.outcome if result.status == "ok" else {}
                faults = judge(case, got["reply"], got["notes"])
                which = {"part": case.part, "customer": case.customer, "inquiry": case.inquiry}
                judged = {"passed": passes(faults), **faults}
                rows.append(
                    which
                    | got
                    | judged
                    | {"error": result.error, "requests": result.requests}
                    | cost_columns(result, batch)
                )
        super().__init__(batch, rows)
        self.passed, self.total = sum(row["passed"] for row in rows), len(rows)
        self._title = say("answers.right_plans" if right_plans else "answers.own_plans")

    def failures(self) -> "Failures":
        """The rows that failed, each with what was wrong."""
        return Failures((row for row in self.rows if not row["passed"]), self.source)

    def card(self) -> Card:
        def line(name: str, rows: list[dict[str, Any]]) -> list[object]:
            rate = Rate(sum(row["passed"] for row in rows), len(rows))
            return [
                say(f"answers.{name}"),
                rate if self.real else f"{rate.passed}/{rate.total}",
                *(sum(bool(row[fault]) for row in rows) for fault in _FAULTS[:-1]),
                *(sum(row["ticket"] == [fault] for row in rows) for fault in ("unasked", "missing")),
                f"{sum(row['requests'] for row in rows) / len(rows):.1f}",
            ]

        parts = {part: rows for part in PARTS if (rows := [row for row in self.rows if row["part"] == part])}
        lines = [
            line(name, rows)
            for name, rows in (parts | {"all": self.rows} if len(parts) > 1 else parts).items()
        ]
        columns = ("cases", "passed", *_FAULTS[:-1], "unasked_ticket", "missing_ticket", "requests")
        headers = [say(f"answers.{name}") for name in columns]
        notes = [*self.notes, *([] if self.real else [say("answers.unreal")])]
        blocks: list[Block] = [Table(headers, lines), *(Text(f"⚠ {note}") for note in notes)]
        return Card(self._title, blocks, self.source, "warn" if notes else "plain")


class Failures(Rows):
    def card(self) -> Card:
        def why(row: dict[str, Any]) -> str:
            return "\n".join(
                f"{say(f'answers.{fault}')}: {', '.join(row[fault])}" for fault in _FAULTS if row[fault]
            )

        rows = [
            [f"{r['customer']} {r['inquiry']}", ", ".join(r["tasks"]), r["reply"] or r["error"], why(r)]
            for r in self
        ]
        headers = [say("fence.inquiry"), say("answers.plan"), say("run.reply"), say("answers.why")]
        return Card(
            say("answers.failures", count=len(rows)), [Table(headers, rows)] if rows else [], self.source
        )
