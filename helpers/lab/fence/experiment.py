"""The fence, measured: the same inquiries asked in four ways, and every reply scored by the same rules."""

from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from ...base.checks import whole_number
from ...engines import LLM, current
from ...engines.base import Json
from ..files.inquiries import as_inquiries
from ..trials.progress import Progress
from ..trials.runner import conduct
from ..trials.trial import Batch, Trial
from .arms import ARMS, send, wording
from .result import FenceResult

MAX_TOKENS = 400


def measure_fence(
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    max_tokens: int = MAX_TOKENS,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Any:
    """Ask for each inquiry's plan by prompt alone, in JSON mode, under a `str` schema and under the enum.

    That is four requests an inquiry, each capped at `max_tokens`. Only a real model can be measured.
    The other options are those of `compare`.
    """
    given, llm = as_inquiries(inquiries), current(llm)
    max_tokens = whole_number("max_tokens", max_tokens, 1)
    if not llm.real:
        return FenceResult(Batch((), 0, (llm,), llm.answering), {}, max_tokens)

    by_text = {inquiry.text: inquiry for inquiry in given}  # asked twice, an inquiry is still one case
    specs = {arm: [*wording(arm), max_tokens] for arm in ARMS}
    trials = [
        Trial(text, arm, 0, specs[arm], partial(_ask, llm, arm, text, max_tokens))
        for text in by_text
        for arm in ARMS
    ]
    options: Json = {
        "concurrency": concurrency,
        "max_requests": max_requests,
        "fresh": fresh,
        "on_progress": on_progress,
    }
    report = partial(FenceResult, inquiries=by_text, max_tokens=max_tokens)
    return conduct(trials, llm, report, dry_run=dry_run, notes=given.notice(llm), **options)


def _ask(llm: LLM, arm: str, question: str, max_tokens: int) -> Json:
    response = send(llm, arm, question, max_output_tokens=max_tokens)
    finish = response.candidates[0].finish_reason if response.candidates else None
    return {"text": response.text or "", "finish": finish.value if finish else ""}
