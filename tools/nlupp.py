"""Run the study on NLU++ hotels on the model that the settings name: python -m tools.nlupp FOLDER

FOLDER is nlupp/data in a copy of PolyAI-LDN/task-specific-datasets. docs/results.md has the design.
The command resumes.
"""

import argparse
import json
import random
import sys
from pathlib import Path
from typing import Any, Literal

from pydantic import Field, create_model

import helpers
from helpers.engines import LLM
from helpers.lab.trials.stats import holm, p_text

from .study import gap_text

SYSTEM = "You label a message to a hotel with every intent that it expresses. It may have none."
TUNING_REQUESTS = 600
AGAINST = {"authors'": "bare", "shuffled": "authors'", "tuned": "authors'"}


def written_arms(folder: Path) -> dict[str, Any]:
    """The three arms that no model worded."""
    ontology = json.loads((folder / "ontology.json").read_text(encoding="utf-8"))["intents"]
    meanings = {k: v["description"] for k, v in ontology.items() if {"general", "hotels"} & {*v["domain"]}}
    ring = random.Random(0).sample(
        sorted(meanings), len(meanings)
    )  # each takes the next one's, so none its own
    wrong = {name: meanings[ring[ring.index(name) - 1]] for name in meanings}

    def arm(texts: dict[str, str]) -> Any:
        lines = "\n".join(f"{name}: {text}" for name, text in texts.items())
        intents: Any = list[Literal[*meanings]]  # type: ignore[valid-type]
        schema = create_model("Message", intents=(intents, Field(description=lines or None)))
        return helpers.Variant(schema, system=SYSTEM)

    return {"bare": arm({}), "authors'": arm(meanings), "shuffled": arm(wrong)}


def folds(folder: Path, numbers: range) -> Any:
    return helpers.load_inquiries([folder / "hotels" / f"fold{n}.json" for n in numbers], missing="none")


def halves(folder: Path, test_folds: range) -> tuple[Any, list[Any]]:
    reading, test = folds(folder, range(10)), folds(folder, test_folds)
    seen = {inquiry.text for inquiry in reading}
    return reading, [inquiry for inquiry in test if inquiry.text not in seen]


def study(folder: Path, llm: LLM, test_folds: range, **options: Any) -> str:
    (reading, test), arms = halves(folder, test_folds), written_arms(folder)
    found = helpers.tune(arms["authors'"], reading, llm, max_requests=TUNING_REQUESTS, **options)
    arms["tuned"] = found.best
    # An arm at a time, since its requests share a prefix. The pairs below reuse these trials.
    reports = {name: helpers.evaluate(arm, test, llm, **options) for name, arm in arms.items()}
    if unfinished := [report for report in reports.values() if not report.complete]:
        return str(unfinished[0])
    pairs = {
        name: helpers.compare({base: arms[base], name: arms[name]}, test, llm, **options).contrasts[0]
        for name, base in AGAINST.items()
    }
    corrected = dict(zip(pairs, holm([pair.p_value or 1.0 for pair in pairs.values()]), strict=True))
    lines = [
        "| Arm | Exact set (95% interval) | Precision | Recall | Micro-F1 | Tokens | Against | Gap in points (95% interval) | Holm |",
        "|---" * 9 + "|",
    ]
    for name, report in reports.items():
        shares = [f"{share or 0:.0%}" for share in (report.precision, report.recall, report.micro_f1)]
        test_of = (
            [AGAINST[name], gap_text(pairs[name]), p_text(corrected[name])] if name in pairs else [""] * 3
        )
        cells = [name, report.rate(), *shares, f"{report.tokens():,.0f}", *test_of]
        lines.append("| " + " | ".join(map(str, cells)) + " |")
    empty = sum(not inquiry.required for inquiry in test)
    lines.append(f"| always an empty list | {empty}/{len(test)} |" + " |" * 7)
    return "\n".join([*lines, "", found.verdict, found.confirmation.verdict, *found.notes])


def main(words: list[str] | None = None) -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--folds", type=int, choices=range(1, 11), default=10, help="how many test folds")
    parser.add_argument("--concurrency", type=int)
    parser.add_argument("--dry-run", action="store_true", help="count the requests and send nothing")
    given = parser.parse_args(words)
    if not (given.folder / "ontology.json").is_file():
        parser.error(f"{given.folder} has no ontology.json. Name the folder nlupp/data")
    test_folds = range(10, 10 + given.folds)
    try:
        _, test = halves(given.folder, test_folds)
        print(f"At most {4 * len(test) + TUNING_REQUESTS:,} requests", flush=True)
        if not given.dry_run:
            llm = helpers.connect(temperature=0)
            print(study(given.folder, llm, test_folds, concurrency=given.concurrency))
    except helpers.CourseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
