"""`compare`: the same inquiries under two or more variants, and whether the replies differ by more than noise."""

from collections.abc import Iterable, Mapping
from typing import Any

from ...base.errors import InputError, SetupError
from ...base.messages import say
from ...engines import LLM
from ...planning.planner import USUAL_PROMPT, USUAL_SYSTEM
from ..files.inquiries import Inquiries, as_inquiries
from ..trials.cost import OrCost
from ..variants.edits import Variant, as_variant
from ..variants.outline import outline_of
from .design import Design
from .measures import MEASURES, Given, as_measure
from .reports import Comparison


def compare(
    variants: Mapping[str, Any],
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    measure: Given | None = None,
    field: str | None = None,
    repeats: int = 1,
    seat: tuple[int, int] | None = None,
    system: str | None = USUAL_SYSTEM,
    prompt: str = USUAL_PROMPT,
    **options: Any,
) -> Comparison | OrCost:
    """Plan every inquiry under every variant, and test each variant against the first on one measure.

    `variants` maps names to schemas or Variants. List one twice, as "A" and "A again", to see the noise.
    `measure` is a built-in's name, or a function of a plan, or of a plan and its inquiry, that returns a number or None.
    By default it is `instruction_length` for a plan that has instructions, and else `correct`.
    `seat=(7, 30)` runs the seventh of thirty shares of the inquiries, for `hand_in`.

    A live model's trials are saved as they end: the same call resumes, and costs nothing once finished.
    The options are `dry_run` (returns the cost and sends nothing), `max_requests`, `concurrency`,
    `fresh` (takes new samples) and `on_progress`.
    """
    if (
        not isinstance(variants, Mapping)
        or len(variants) < 2
        or not all(isinstance(k, str) for k in variants)
    ):
        raise InputError(say("lab.bad_variants"))
    chosen = {name: as_variant(value, system, prompt) for name, value in variants.items()}
    given = as_inquiries(inquiries)
    how = as_measure(usual_measure([*chosen.values()][0], given) if measure is None else measure)
    design = Design.of(chosen, given, llm, how, field, repeats)
    if seat is not None:
        design = design.for_seat(seat=seat)
    return run_comparison(design, **options)


def run_comparison(design: Design, **options: Any) -> Comparison | OrCost:
    llms = [*design.llms.values()]
    if not options.get("dry_run") and any(llm.engine in ("practice", "demo") for llm in llms):
        raise SetupError(say("engine.unread"))
    return design.experiment(Comparison, listed=True).run(llms[0], **options)


def usual_measure(variant: Variant, inquiries: Inquiries) -> str:
    outline, labelled = outline_of(variant.schema), any(inquiry.labelled for inquiry in inquiries)
    has_instructions = MEASURES["instruction_length"].fits(outline)
    return "instruction_length" if has_instructions and (outline.is_plan or not labelled) else "correct"
