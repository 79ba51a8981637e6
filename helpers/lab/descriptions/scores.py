"""What `evaluate` and `compare` found, as data. views.py draws it."""

import json
from collections import Counter
from collections.abc import Iterable
from functools import cached_property
from itertools import product
from statistics import fmean
from typing import Any

from ...base.messages import say
from ..trials.cautions import Quoting
from ..trials.experiment import Report
from ..trials.results import Row, Scored
from ..trials.stats import Rate
from ..trials.verdict import against_no_model
from .design import Design
from .measures import Judged

Confusion = tuple[str | None, str | None]  # what was expected, and what came


class Graded(Report):
    def __init__(self, design: Design, scored: Scored) -> None:
        super().__init__(scored)
        self.design, self.variants, self.diffs = design, design.variants, design.diffs
        self.baseline = self.arms[0]
        self.wording = "verdict" if design.plans else "replies"
        self.extracts = any(grader.fields for grader in design.graders.values())
        about = {name: self._about(name) for name in self.arms}
        for row in self.rows:
            row.update(about[row["arm"]])
        self.notes += self._cautions()

    def _about(self, name: str) -> dict[str, Any]:
        """What a variant was, so that an export can be read without the notebook."""
        changes = self.diffs[name].changes if name in self.diffs else ()
        return {
            "model": self.design.llms[name].model,
            "temperature": self.design.llms[name].temperature,
            "differs": "\n".join(f"{change.path}: {change.after}" for change in changes),
            "request": json.dumps(self.design.bodies[name], ensure_ascii=False),
        }

    def _cautions(self) -> list[str]:
        crashes = Counter((row["arm"], row["error"]) for row in self.rows if row["status"] == "unjudged")
        notes: list[str] = [
            Quoting(say("result.crashed", name=name, detail=why[:200], count=count))
            for (name, why), count in crashes.most_common(2)
        ]
        answered = self.answered()
        lost = Counter(
            "empty" if row["status"] == "ok" else "invalid" for row in answered if row["value"] is None
        )
        notes += [say(f"result.left_{why}", count=count, total=len(answered)) for why, count in lost.items()]
        return notes

    @cached_property
    def baselines(self) -> dict[str, float]:
        """The share right with no model, on the inquiries that were answered. Empty unless the measure is `correct`."""
        texts = {row.trial.unit for row in self.answered()}
        return {
            name: fmean(marks[text] for text in texts)
            for name, marks in self.design.baselines.items()
            if texts
        }

    @property
    def headline(self) -> str:
        means = {arm: mean for arm in self.arms if (mean := self.mean(arm)) is not None}
        return against_no_model(means, self.baselines) if self.real and not self.design.seat else ""

    def replies(self, variant: str | None) -> list[Judged]:
        return [row.detail for row in self.answered(self.known_arm(variant))]

    def passes(self, row: Row) -> bool | None:
        """By the measure if it is the user's own yes or no, or there is only one variant. Else by the labels."""
        if self.scale.rate and (self.design.measure.own or not self.diffs):
            return None if row["value"] is None and row["status"] == "ok" else bool(row["value"])
        return bool(row.detail.grade.correct) if row.detail.grade.correct is not None else None

    def rate(self, variant: str | None = None, kind: str | None = None) -> Rate:
        rows = (row for row in self.answered(self.known_arm(variant)) if kind in (None, row.trial.case.kind))
        judged = [(row.trial.unit, passed) for row in rows if (passed := self.passes(row)) is not None]
        return Rate(sum(passed for _, passed in judged), len(judged), len(dict(judged)))

    def tokens(self, variant: str | None = None) -> float:
        return fmean([reply.tokens for reply in self.replies(variant)] or [0])

    def size(self, variant: str | None = None) -> float | None:
        """The mean number of labels, or of tasks, in a valid reply."""
        sizes = [len(reply.grade.got) for reply in self.replies(variant) if reply.plan is not None]
        return fmean(sizes) if sizes else None

    def failed(self, variant: str | None) -> list[dict[str, Any]]:
        """One of each confusion, the commonest first; then a second of each, and so on."""
        wrong = [row for row in self.answered(self.known_arm(variant)) if self.passes(row) is False]
        counts, seen = self.confused(variant), Counter[Confusion | None]()

        def turn(row: Row) -> tuple[int, int]:
            own = max(self._confusions(row), key=counts.__getitem__, default=None)
            seen[own] += 1
            return seen[own], -counts[own] if own else 0

        return [_failure(row, self.design.plans) for row in sorted(wrong, key=turn)]

    def confused(self, variant: str | None) -> Counter[Confusion]:
        rows = self.answered(self.known_arm(variant)) if self.scored else []
        return Counter(pair for row in rows for pair in self._confusions(row))

    def _confusions(self, row: Row) -> list[Confusion]:
        """Each label that was missed, with each that came in its place. None stands for no label."""
        grade, fields = row.detail.grade, self.design.graders[row["arm"]].fields
        pairs = (
            [*product(grade.missed or [None], grade.extra or [None])] if grade.missed or grade.extra else []
        )
        wrong = ((name, pair) for name, pair in grade.wrong.items() if fields[name].choices)
        return pairs + [(f"{name}: {pair['expected']}", f"{name}: {pair['got']}") for name, pair in wrong]

    def label_scores(self, variant: str | None) -> tuple[list[dict[str, Any]], dict[str, Any]]:
        """Each label's, the most mistakes first; and the same over all labels."""
        found, missed, extra = Counter[str](), Counter[str](), Counter[str]()
        for grade in (reply.grade for reply in self.replies(variant) if self.scored):
            found.update(name for name in grade.needed or () if name not in grade.missed)
            missed.update(grade.missed)
            extra.update(grade.extra)
        worst = sorted({*found, *missed, *extra}, key=lambda name: (-missed[name] - extra[name], name))
        rows = [{"label": name} | _scores(found[name], missed[name], extra[name]) for name in worst]
        return rows, _scores(found.total(), missed.total(), extra.total())

    def field_scores(self, variant: str | None) -> list[dict[str, Any]]:
        label, counts = self.design.graders[self.known_arm(variant)].label, dict[str, list[bool]]()
        for reply in self.replies(variant) if self.scored else ():
            grade = reply.grade
            if label and grade.needed is not None:
                counts.setdefault(label.slot.path, []).append(
                    reply.plan is not None and not grade.missed + grade.extra
                )
            for name, (*_, right) in grade.fields.items():
                counts.setdefault(name, []).append(right)
        return [
            {"field": k, "right": sum(v), "total": len(v), "accuracy": fmean(v)} for k, v in counts.items()
        ]

    def side_by_side(self, variant: str) -> Iterable[tuple[Row, Row]]:
        """The baseline's row and this variant's, for each inquiry and repeat that has both."""
        others = {(row.trial.unit, row["repeat"]): row for row in self.answered(variant)}
        pairs = ((row, others.get((row.trial.unit, row["repeat"]))) for row in self.answered(self.baseline))
        return [(a, b) for a, b in pairs if b]


def _scores(found: int, missed: int, extra: int) -> dict[str, Any]:
    parts = {"precision": extra, "recall": missed, "f1": (missed + extra) / 2}
    shares = {name: found / (found + wrong) if found + wrong else None for name, wrong in parts.items()}
    return {"support": found + missed, "missed": missed, "extra": extra} | shares


def _failure(row: Row, plans: bool) -> dict[str, Any]:
    grade, cause = row.detail.grade, row.trial.result.cause or "invalid"
    return {
        "inquiry": row.trial.unit,
        "kind": row.trial.case.kind,
        "needed": grade.needed or [],
        "got": grade.got,
        "missed": grade.missed,
        "extra": grade.extra,
        "fields": grade.wrong,
        "error": say("result.not_a_plan" if plans else "result.not_a_plan_any", cause=cause)
        if row["status"] == "invalid"
        else "",
        "reply": row["reply"],
    }
