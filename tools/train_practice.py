"""Train the practice planner on data/training: python -m tools.train_practice [--cross-validate]

Its settings were chosen by cross-validation on those files alone.
"""

import random
import sys
import zlib
from typing import Any

import numpy as np

from helpers import TaskType, load_inquiries
from helpers.base.paths import DATA
from helpers.engines.practice.classifier import BUCKETS, WEIGHTS, features
from helpers.lab.files.inquiries import Inquiry
from helpers.lab.grading.grader import Grader
from helpers.planning.schema import Plan

TYPES = [kind.value for kind in TaskType]
EPOCHS, RATE, DROPOUT, JOINED, MISSED = 8, 0.05, 0.3, 1.0, 1.25


def training_set() -> list[Inquiry]:
    files = sorted((DATA / "training").glob("*.csv"))
    return [*{inquiry.text: inquiry for path in files for inquiry in load_inquiries(path)}.values()]


def _joined(a: Inquiry, b: Inquiry) -> Inquiry:
    """Two needs in one message, so that the rest of a message does not count against a type."""
    none = frozenset[str]()
    return Inquiry(
        f"{a.text} {b.text}",
        (a.required or none) | (b.required or none),
        (a.optional or none) | (b.optional or none),
    )


def train(inquiries: list[Inquiry]) -> Any:
    """Logistic regression by AdaGrad. An optional type is neither right nor wrong, so it adds no loss."""
    draw, noise = random.Random(0), np.random.RandomState(0)
    plain = [i for i in inquiries if i.kind != "negation"]
    every = [*inquiries, *(_joined(*draw.sample(plain, 2)) for _ in range(int(JOINED * len(inquiries))))]
    rows = []
    for inquiry in every:
        wanted = np.array([kind in (inquiry.required or ()) for kind in TYPES])
        free = np.array([kind in (inquiry.optional or ()) for kind in TYPES])
        rows.append((np.array(sorted(features(inquiry.text))), wanted, np.where(wanted, MISSED, ~free)))
    weights, squares = np.zeros((BUCKETS, len(TYPES))), np.full((BUCKETS, len(TYPES)), 1.0)
    for _ in range(EPOCHS):
        draw.shuffle(rows)
        for found, wanted, weight in rows:
            kept = found[noise.random_sample(len(found)) >= DROPOUT]
            error = weight * (0.5 + 0.5 * np.tanh(weights[kept].sum(0) / 2) - wanted)
            squares[kept] += error**2
            weights[kept] -= RATE * error / np.sqrt(squares[kept])
    return np.round(weights * 127 / abs(weights).max()).astype(np.int8)


def correct(weights: Any, inquiries: list[Inquiry]) -> int:
    scores = (weights[sorted(features(inquiry.text))].sum(0) for inquiry in inquiries)
    plans = (
        [{"task_type": kind} for kind, value in zip(TYPES, score, strict=True) if value > 0]
        for score in scores
    )
    grader = Grader(Plan, inquiries)
    return sum(
        bool(grader.grade({"tasks": plan}, one).correct) for plan, one in zip(plans, inquiries, strict=True)
    )


def main() -> None:
    inquiries = training_set()
    if "--cross-validate" in sys.argv:
        folds = [([i for n, i in enumerate(inquiries) if n % 5 != k], inquiries[k::5]) for k in range(5)]
        print(f"{sum(correct(train(rest), fold) for rest, fold in folds)}/{len(inquiries)}")
    else:
        WEIGHTS.write_bytes(zlib.compress(train(inquiries).tobytes(), 9))
        print(f"{len(inquiries)} inquiries, {WEIGHTS.stat().st_size:,} bytes")


if __name__ == "__main__":
    main()
