"""Wording, or examples? The study on BANKING77 and NLU++: python -m tools.public_sets FOLDER banking|hotels

FOLDER is a copy of PolyAI-LDN/task-specific-datasets. docs/results.md has the design.
It runs on the model that the settings name, and resumes.
"""

import argparse
import json
import random
import sys
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

from pydantic import create_model

import helpers
from helpers import Variant, evaluate, load_inquiries, reword
from helpers.engines import LLM
from helpers.lab.trials.stats import Contrast, Rate, holm, p_text, sign_flip

from .nlupp import halves, written_arms
from .study import gap_text

SYSTEM = "You label a message to a bank with its category."
# For the first ten labels that --confusions lists. Model-written, from development rows alone.
LINES = {
    "supported_cards_and_currencies": "Which other banks' cards can top up the account. Not about our own card.",
    "exchange_rate": "What the rates are or where they come from. Not a wrong rate, a fee, or how to exchange.",
    "get_physical_card": "Where to find the PIN of a new card, or when it comes. Not ordering or activating one.",
    "top_up_by_bank_transfer_charge": "The cost of money coming in by bank transfer, and anything about SWIFT.",
    "verify_my_identity": "The documents or steps that the identity check needs. Not why there is one.",
    "card_delivery_estimate": "How long delivery takes, or asking for it sooner. Not a card that is overdue.",
    "card_payment_fee_charged": "A fee added to a card payment. Not an unexplained extra line on a statement.",
    "card_payment_not_recognised": "A card purchase that the customer did not make. Not a direct debit.",
    "declined_card_payment": "The customer's own card payment was refused or did not work.",
    "fiat_currency_support": "Which currencies the account can hold or be exchanged into.",
}
BASELINES = {"constant": "the best constant", "nearest": "the nearest row"}
AGAINST = {
    "bare labels": "the nearest row",
    "ten lines": "bare labels",
    "eight fixed examples": "bare labels",
    "eight nearest examples": "the nearest row",
    "those, and the authors' descriptions": "eight nearest examples",
}


@dataclass(frozen=True)
class Study:
    arms: dict[str, Any]
    development: list[Any]
    test: list[Any]  # mixed, so that the first rows stand for all


def of_each_label(rows: list[Any], count: int) -> list[Any]:
    """The first rows that have each answer."""
    seen, chosen = Counter[Any](), []
    for row in rows:
        seen[row.required] += 1
        if seen[row.required] <= count:
            chosen.append(row)
    return chosen


def banking(folder: Path) -> Study:
    rows = load_inquiries(folder / "test.csv", label="category")
    development, test = (rows.half(name).sample(len(rows)) for name in ("development", "test"))
    examples = of_each_label(development, 10)
    labels = json.loads((folder / "categories.json").read_text(encoding="utf-8"))
    category: Any = Literal[*labels]
    schema = create_model("Message", category=(category, ...))

    bare = worded = Variant(schema, system=SYSTEM)
    for label, line in LINES.items():
        worded = reword(worded, f"category.{label}", line)
    eight = [f"{json.dumps(row.text)} -> {json.dumps([*row.required])}" for row in examples[:8]]
    arms = {
        "bare labels": bare,
        "ten lines": worded,
        "eight fixed examples": Variant(schema, system="\n".join([SYSTEM, "Labelled examples:", *eight])),
        "eight nearest examples": Variant(schema, system=SYSTEM, examples=examples),
    }
    return Study(arms, examples, of_each_label(test, 2))


def hotels(folder: Path) -> Study:
    development, test = halves(folder, range(15, 20))
    written = written_arms(folder)
    bare, described = written["bare"], written["authors'"]
    arms = {
        "bare labels": bare,
        "eight nearest examples": Variant(bare.schema, system=bare.system, examples=development),
        "those, and the authors' descriptions": Variant(
            described.schema, system=bare.system, examples=development
        ),
    }
    # Not `sample`, which begins with a row for each label and so holds few of the messages that have none.
    return Study(arms, development, random.Random(0).sample(test, len(test)))


def table(study: Study, llm: LLM, **options: Any) -> str:
    # An arm at a time, since its requests share a prefix.
    reports: dict[str, Any] = {
        name: evaluate(arm, study.test, llm, **options) for name, arm in study.arms.items()
    }
    for report in reports.values():
        if not (report.complete and report.scored):
            return str(report)

    no_model = reports["eight nearest examples"].design.baselines
    right = {BASELINES[name]: marks for name, marks in no_model.items()}
    right |= {name: {row["inquiry"]: row["value"] for row in report.rows} for name, report in reports.items()}
    pairs = {
        name: {text: (right[AGAINST[name]][text], mark) for text, mark in right[name].items()}
        for name in reports
    }
    corrected = holm([sign_flip([b - a for a, b in own.values()]) for own in pairs.values()])

    lines = [
        "| Arm | Exact (95% interval) | Micro-F1 | Tokens | Against | Gap in points (95% interval) | Holm |",
        "|---" * 7 + "|",
    ]
    for name in BASELINES.values():
        lines.append(f"| {name} | {Rate(sum(right[name].values()), len(right[name]))} |" + " |" * 5)
    for (name, report), p in zip(reports.items(), corrected, strict=True):
        gap = gap_text(Contrast(name, pairs[name], control=False, p_value=p))
        figures = f"{report.rate()} | {report.micro_f1 or 0:.0%} | {report.tokens():,.0f}"
        lines.append(f"| {name} | {figures} | {AGAINST[name]} | {gap} | {p_text(p)} |")
    return "\n".join(lines)


def confusions(study: Study, llm: LLM, **options: Any) -> str:
    """What the ten lines were written from: bare labels on two development rows of each."""
    rows = of_each_label(study.development, 2)
    report: Any = evaluate(study.arms["bare labels"], rows, llm, **options)
    return f"{report.by_label()}\n{report.failures()}"


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("set", choices=["banking", "hotels"])
    parser.add_argument("--rows", type=int, help="only the first so many test rows")
    parser.add_argument("--confusions", action="store_true", help="read development rows, and no test row")
    parser.add_argument("--concurrency", type=int)
    parser.add_argument("--dry-run", action="store_true", help="count the requests and send nothing")
    given = parser.parse_args(words)
    if given.rows is not None and given.rows < 1:
        parser.error("--rows takes 1 or more")
    build, part = (banking, "banking_data") if given.set == "banking" else (hotels, "nlupp/data")
    if not (given.folder / part).is_dir():
        parser.error(f"{given.folder} has no {part}. Name your copy of task-specific-datasets")
    try:
        study = build(given.folder / part)
        study = replace(study, test=study.test[: given.rows])
        print(f"{len(study.arms)} arms on {len(study.test)} test rows", flush=True)
        if not given.dry_run:
            run = confusions if given.confusions else table
            print(run(study, helpers.connect(temperature=0), concurrency=given.concurrency))
    except helpers.CourseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
