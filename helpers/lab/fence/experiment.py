"""The fence, measured: the same inquiries asked in four ways, and every reply scored by the same rules."""

import re
from collections.abc import Iterable
from functools import partial
from typing import Any

from pydantic import ValidationError

from ...base.checks import whole_number
from ...base.messages import say
from ...engines import LLM, current
from ...engines.base import Json
from ..files.inquiries import Inquiry, as_inquiries
from ..trials.runner import Trial, run_trials
from .arms import ARMS, OpenPlan, send, wording
from .result import FenceResult, Reply

MAX_TOKENS = 400
_CODE_BLOCK = re.compile(r"```[a-zA-Z]*(.*?)```", re.DOTALL)


def measure_fence(
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    max_tokens: int = MAX_TOKENS,
    concurrency: int | None = None,
    max_requests: int | None = None,
) -> FenceResult:
    """Ask for each inquiry's plan by prompt alone, in JSON mode, under a `str` schema and under the enum.

    That is four requests an inquiry, each capped at `max_tokens`. A live run is saved as it goes and the same
    call resumes it; `max_requests=0` shows the cost and sends nothing. Only a real model can be measured.
    """
    given, llm = as_inquiries(inquiries), current(llm)
    max_tokens = whole_number("max_tokens", max_tokens, 1)
    if not llm.real:
        return FenceResult((), llm.source, max_tokens, real=False)

    by_text = {inquiry.text: inquiry for inquiry in given}  # asked twice, an inquiry is still one case
    specs = {arm: [*wording(arm), max_tokens] for arm in ARMS}
    trials = [
        Trial(text, arm, 0, specs[arm], partial(_ask, llm, arm, text, max_tokens))
        for text in by_text
        for arm in ARMS
    ]
    leaving = [say("fence.own_text")] if llm.answering.live and not given.shipped else []
    batch = run_trials(trials, llm, concurrency=concurrency, max_requests=max_requests, notes=leaving)
    # An inquiry counts only with all four answers, so that the arms are always compared on the same ones.
    unfinished = {result.unit for result in batch.results if result.status != "ok"}
    replies = tuple(
        read_reply(by_text[result.unit], result.variant, **result.outcome)
        for result in batch.results
        if result.unit not in unfinished
    )
    return FenceResult(replies, batch.source, max_tokens, notes=tuple(batch.notes))


def _ask(llm: LLM, arm: str, question: str, max_tokens: int) -> Json:
    response = send(llm, arm, question, max_output_tokens=max_tokens)
    finish = response.candidates[0].finish_reason if response.candidates else None
    return {"text": response.text or "", "finish": finish.value if finish else ""}


def read_reply(inquiry: Inquiry, arm: str, text: str, finish: str) -> Reply:
    """More lenient than `r.parsed`: anyone who asked by prompt alone would take the JSON out of a code block."""
    block = _CODE_BLOCK.search(text)
    form = "not_json"
    for success, candidate in [("plan", text), *([("code_block", block[1])] if block else [])]:
        try:
            plan: Any = OpenPlan.model_validate_json(candidate)
            return Reply(inquiry, arm, text, success, tuple(task.task_type for task in plan.tasks))
        except ValidationError as error:
            if error.errors()[0]["type"] != "json_invalid":
                form = "other_shape"
    return Reply(inquiry, arm, text, "cut_off" if finish == "MAX_TOKENS" else form, None)
