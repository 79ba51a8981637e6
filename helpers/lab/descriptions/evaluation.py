"""`evaluate`: how often one schema gives a correct reply, and where it goes wrong."""

from collections.abc import Iterable
from typing import Any

from ...engines import LLM
from ...planning.planner import USUAL_PROMPT, USUAL_SYSTEM
from ..trials.cost import OrCost
from ..variants.edits import as_variant
from .design import Design
from .measures import Given, as_pass_or_fail
from .reports import Evaluation


def evaluate(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    measure: Given = "correct",
    field: str | None = None,
    repeats: int = 1,
    system: str | None = USUAL_SYSTEM,
    prompt: str = USUAL_PROMPT,
    **options: Any,
) -> Evaluation | OrCost:
    """Send each labelled inquiry with a class, a JSON Schema or a Variant, and count the correct replies.

    An inquiry may be a pair, such as ("운동화 언제 와요", ["주문조회"]) or ("3만 원 입금", {"amount": 30000}).
    `field` names the field that labels score, where several could. `measure` may be your own test: a
    function of a plan, or of a plan and its inquiry.
    The saved trials, and the options but for `seat`, are those of `compare`.
    """
    variants = {"A": as_variant(schema, system, prompt)}
    design = Design.of(variants, inquiries, llm, as_pass_or_fail(measure), field, repeats)
    return design.experiment(Evaluation, listed=True).run(llm, **options)
