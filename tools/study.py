"""Repeat docs/results.md on the model that the settings name: python -m tools.study [--three] [--dry-run]"""

import argparse
import sys
from typing import Any

import helpers
from helpers.engines import LLM
from helpers.lab.descriptions.ready import arms, arms_8b
from helpers.lab.trials.stats import holm, p_text


def run_study(llm: LLM, chosen: tuple[str, ...] = (), **options: Any) -> Any:
    variants = {name: arms()[name][0] for name in chosen or arms()}
    return helpers.compare(variants, helpers.load_inquiries().half("test"), llm, measure="correct", **options)


def run_three(llm: LLM, chosen: tuple[str, ...] = (), **options: Any) -> Any:
    """The chapter's Plan, lesson 06's rewording of it, and the tuned Planner."""
    variants = {name: arms_8b()[name] for name in chosen or arms_8b()}
    return helpers.compare(variants, helpers.load_inquiries().half("test"), llm, measure="correct", **options)


def run_again(llm: LLM, **options: Any) -> Any:
    """The baseline against itself, on half of the inquiries."""
    twice = dict.fromkeys(["chapter", "chapter again"], helpers.Plan)
    return helpers.compare(
        twice, helpers.load_inquiries().half("test")[:63], llm, measure="correct", **options
    )


def table(llm: LLM) -> str:
    """One row for each arm. On a live model the pairs reuse the trials of the whole run."""
    whole = run_study(llm)
    if not (whole.complete and whole.real):
        return str(whole)
    pairs = {
        name: run_study(llm, (against, name)).contrasts[0] for name, (_, against) in arms().items() if against
    }
    corrected = dict(zip(pairs, holm([pair.p_value for pair in pairs.values()]), strict=True))
    lines = [
        "| Arm | Correct (95% interval) | Tasks | Tokens | Against | Gap in points (95% interval) | Holm |",
        "|---" * 7 + "|",
    ]
    for name in whole.arms:
        gap = gap_text(pairs[name]) if name in pairs else ""
        p = p_text(corrected[name]) if name in corrected else ""
        lines.append("| " + " | ".join(map(str, [*cells_of(whole, name), arms()[name][1], gap, p])) + " |")
    return "\n".join(lines)


def table_of_three(llm: LLM) -> str:
    """Each Planner, and its gap to the chapter's."""
    whole = run_three(llm)
    if not (whole.complete and whole.real):
        return str(whole)
    gaps = ["|"] + [f"{gap_text(pair)} | {p_text(pair.p_value)}" for pair in whole.contrasts]
    lines = [
        "| Planner | Correct (95% interval) | Tasks | Tokens | Gap in points (95% interval) | Holm |",
        "|---" * 6 + "|",
    ]
    for name, gap in zip(whole.arms, gaps, strict=True):
        lines.append("| " + " | ".join(map(str, [*cells_of(whole, name), gap])) + " |")
    return "\n".join(lines)


def cells_of(result: Any, name: str) -> list[object]:
    return [name, result.rate(name), f"{result.size(name):.2f}", f"{result.tokens(name):,.0f}"]


def gap_text(pair: Any) -> str:
    interval = (
        " ({:+z.0f} to {:+z.0f})".format(*(100 * end for end in pair.interval)) if pair.interval else ""
    )
    return f"{pair.difference * 100:+z.0f}{interval}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--dry-run", action="store_true", help="show the cost and send nothing")
    parser.add_argument("--recorded", action="store_true", help="use the shipped recording")
    parser.add_argument("--three", action="store_true", help="only the three Planners of the main road")
    given = parser.parse_args()
    try:
        if given.three:
            llm = helpers.recorded("study_8b") if given.recorded else helpers.connect(temperature=0)
            print(run_three(llm, dry_run=True) if given.dry_run else table_of_three(llm))
            return
        llm = helpers.recorded("study") if given.recorded else helpers.connect(temperature=0)
        print(run_study(llm, dry_run=True), run_again(llm, dry_run=True), sep="\n", flush=True)
        if not given.dry_run:
            print(table(llm), run_again(llm).changed(limit=0), sep="\n")
    except helpers.CourseError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
