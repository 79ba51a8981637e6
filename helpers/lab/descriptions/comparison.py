"""`compare`: the same inquiries under two or more variants, and whether the plans differ by more than noise."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any, Literal, overload

from ...base.checks import whole_number
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.replay.engine import ReplayMiss
from ...planning.planner import PROMPT, SYSTEM
from ..files.inquiries import Inquiries, Inquiry, as_inquiries
from ..trials.progress import Cost, Progress
from ..trials.runner import estimate, run_trials
from ..variants.edits import as_variant
from ..variants.wire import diff_of, flatten, request_body
from .measures import Measure, as_measure
from .plan_trials import plan_in, plan_trial
from .result import Comparison, Scored


@overload
def compare(
    variants: Mapping[str, Any],
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[True],
    **options: Any,
) -> Cost: ...
@overload
def compare(
    variants: Mapping[str, Any], inquiries: Iterable[Any], llm: LLM | None = None, **options: Any
) -> Comparison: ...
def compare(  # type: ignore[misc]  # the overloads pass on the keywords that are spelled out here
    variants: Mapping[str, Any],
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    measure: str | Callable[[Any], Any] = "instruction_length",
    repeats: int = 1,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Comparison | Cost:
    """Plan every inquiry under every variant, and test each variant against the first on one measure.

    `variants` maps names to schemas or Variants. List one twice, as "A" and "A again", to see the noise.
    `measure` is a built-in's name, or a function that takes a plan and returns a number or None.
    A live model's trials are saved as they end: the same call resumes, and costs nothing once finished.
    `fresh=True` takes new samples. `dry_run=True` returns the cost and sends nothing.
    """
    llm, how = current(llm), as_measure(measure)
    if (
        not isinstance(variants, Mapping)
        or len(variants) < 2
        or not all(isinstance(k, str) for k in variants)
    ):
        raise InputError(say("lab.bad_variants"))
    chosen = {name: as_variant(value, system, prompt) for name, value in variants.items()}
    bodies = {name: request_body(variant, llm) for name, variant in chosen.items()}
    first, *others = chosen
    diffs = {n: diff_of(chosen[first], bodies[first], chosen[n], bodies[n], (first, n)) for n in others}
    usable, notes = _usable(as_inquiries(inquiries), how)
    notes += [f"{name}: {warning}" for name, diff in diffs.items() for warning in diff.warnings]
    if how.label:
        notes += _unreachable_labels(usable.values(), bodies)
    numbers = range(1, whole_number("repeats", repeats, 1, 1000) + 1)
    trials = [
        plan_trial(text, name, repeat, variant, bodies[name], llm)
        for text in usable
        for repeat in numbers
        for name, variant in chosen.items()
    ]
    before = (*notes, *privacy_notice(Inquiries(usable.values()), llm))
    if dry_run:
        return replace(estimate(trials, llm, concurrency=concurrency, fresh=fresh), notes=before)

    batch = run_trials(
        trials,
        llm,
        concurrency=concurrency,
        max_requests=max_requests,
        fresh=fresh,
        on_progress=on_progress,
        notes=before,
    )
    if isinstance(batch.stop, ReplayMiss):  # running again would not help, as it does after a quota
        raise batch.stop
    scored = []
    for result in batch.results:
        inquiry, plan = usable[result.unit], plan_in(result, chosen[result.variant].schema)
        tokens = result.input_tokens + result.output_tokens
        score = None if result.status == "missing" else how.score(plan, inquiry, tokens)
        scored.append(Scored(inquiry, result, plan, score))
    return Comparison(chosen, diffs, how, scored, batch, notes)


def privacy_notice(inquiries: Inquiries, llm: LLM) -> list[str]:
    """What to say before text that is not the course's own leaves this computer."""
    return [] if inquiries.shipped else llm.answering.privacy_notice()


def _usable(inquiries: Inquiries, measure: Measure) -> tuple[dict[str, Inquiry], list[str]]:
    """No request is spent on an inquiry that would count twice, or that the measure cannot score."""
    scorable = [inquiry for inquiry in inquiries if measure.applies_to(inquiry)]
    if not scorable:
        raise InputError(say(f"lab.needs_{measure.label}"))
    usable: dict[str, Inquiry] = {}
    for inquiry in scorable:
        usable.setdefault(inquiry.text, inquiry)
    left_out = {"unlabelled": len(inquiries) - len(scorable), "duplicates": len(scorable) - len(usable)}
    return usable, [say(f"lab.{why}", count=n, measure=measure.name) for why, n in left_out.items() if n]


def _unreachable_labels(inquiries: Iterable[Inquiry], bodies: Mapping[str, Any]) -> list[str]:
    labels = {label for inquiry in inquiries for label in inquiry.required or ()}
    notes = []
    for name, body in bodies.items():
        offered = {
            value for path, values in flatten(body).items() if path.endswith("enum") for value in values
        }
        if unreachable := labels - offered:
            notes.append(say("lab.unreachable_labels", name=name, labels=", ".join(sorted(unreachable))))
    return notes
