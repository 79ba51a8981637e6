"""`compare`: the same inquiries under two or more variants, and whether the plans differ by more than noise."""

from collections.abc import Callable, Iterable, Mapping
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...planning.request import PROMPT, SYSTEM
from ..trials.progress import Progress
from ..variants.edits import as_variant
from .design import Design
from .measures import as_measure
from .result import Comparison


def compare(
    variants: Mapping[str, Any],
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    measure: str | Callable[..., Any] = "instruction_length",
    repeats: int = 1,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Any:
    """Plan every inquiry under every variant, and test each variant against the first on one measure.

    `variants` maps names to schemas or Variants. List one twice, as "A" and "A again", to see the noise.
    `measure` is a built-in's name, or a function of a plan, or of a plan and its inquiry, that returns a number or None.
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
    return Design.of(chosen, inquiries, llm, how, repeats).run(
        Comparison,
        concurrency=concurrency,
        max_requests=max_requests,
        fresh=fresh,
        dry_run=dry_run,
        on_progress=on_progress,
    )
