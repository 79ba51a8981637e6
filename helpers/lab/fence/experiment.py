"""What does a schema enforce? The same inquiries are asked in four ways, and every reply gets the same four tests."""

from collections import Counter
from collections.abc import Sequence
from functools import partial
from typing import Any

from ...base.cards import Block, Card, Chart, Text
from ...base.checks import Count, checked
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shared.engine import Json
from ..files.inquiries import Inquiry, as_inquiries
from ..trials.cost import OrCost
from ..trials.experiment import Experiment, Report
from ..trials.results import Scored
from ..trials.stats import Rate
from ..trials.trial import Arm, Trial
from . import views
from .asking import ARMS, known_arm, send, wording
from .replies import TESTS, rate_of, read_reply, those


class Fence(Report):
    def __init__(self, max_tokens: int, scored: Scored) -> None:
        super().__init__(scored)
        # An inquiry counts only with all four answers, so that the arms are always compared on the same ones.
        answers = Counter(row["inquiry"] for row in self.answered())
        rows = [row for row in self.answered() if answers[row["inquiry"]] == len(ARMS)]
        self.replies, self.max_tokens = tuple(row.detail for row in rows), max_tokens
        if count := sum(row["form"] == "cut_off" and _thought(row.trial) for row in rows):
            self.notes.append(say("fence.thinking", count=count, cap=max_tokens))
        if not self.real:
            self.notes = []

    def rate(self, arm: str, test: str) -> Rate | None:
        """Over the inquiries that need a task. None where nothing was measured."""
        if test not in TESTS:
            raise InputError(say("fence.unknown_test", name=repr(test)[:40], names=", ".join(TESTS)))
        return rate_of(those(self.replies, known_arm(arm)), test)

    @checked
    def read(self, arm: Any, count: Count = 5) -> Card:
        """The first replies of one arm, in the inquiries' order: the types in each, and its text on a click."""
        arm = known_arm(arm)
        replies = [reply for reply in self.replies if reply.arm == arm][:count]
        return views.replies_card(replies, self.source) if replies else self.card()

    def title(self) -> str:
        return say("fence.title" if self.replies else "fence.nothing_yet" if self.real else "fence.cannot")

    def blocks(self, texts: bool) -> Sequence[Block]:
        return views.tables(self.replies, self.max_tokens) if self.real else [Text(say("fence.unreal"))]

    def chart(self) -> Chart | Card:
        """The rates with their intervals; the card instead, when there is none to draw."""
        return views.rates_chart(self.replies, self.source) or self.card()


@checked
def measure_fence(
    inquiries: Any, llm: Any = None, *, max_tokens: Count = 400, **options: Any
) -> Fence | OrCost:
    """Ask for each inquiry's plan by prompt alone, in JSON mode, under a `str` schema and under the enum.

    That is four requests an inquiry, each capped at `max_tokens`. Only a real model can be measured.
    `dry_run`, `concurrency`, `max_requests`, `fresh` and `on_progress` are as for `compare`.
    """
    given, llm = as_inquiries(inquiries), current(llm)
    experiment = Experiment(
        {inquiry.text: inquiry for inquiry in given}.values(),  # asked twice, an inquiry is still one case
        # No two of these requests are alike, so a recording needs no tag to tell them apart.
        {
            arm: Arm(run=partial(_ask, arm, max_tokens), spec=[*wording(arm), max_tokens], tagged=False)
            for arm in ARMS
        },
        _score,
        measure="correct",
        first_repeat=0,
        measures_form=True,
        cost_notes=given.notice(llm),
        report=partial(Fence, max_tokens),
    )
    return experiment.run(llm, **options if llm.real else options | {"max_requests": 0})


def _ask(arm: str, max_tokens: int, inquiry: Inquiry, llm: LLM) -> Json:
    response = send(llm, arm, inquiry.text, max_output_tokens=max_tokens)
    finish = response.candidates[0].finish_reason if response.candidates else None
    return {"text": response.text or "", "finish": finish.value if finish else ""}


def _score(trial: Trial) -> Json:
    reply = read_reply(trial.case, trial.arm, **trial.outcome)
    tests = {test: reply.passes(test) for test in TESTS}
    read = {"needs_task": reply.needs_task, "form": reply.form, "task_types": reply.task_types}
    return read | tests | {"value": tests["correct"], "text": reply.text, "detail": reply}


def _thought(trial: Trial) -> bool:
    counts = [entry["response"].get("usageMetadata") or {} for entry in trial.result.replies]
    return not trial.outcome["text"].strip() or any(count.get("thoughtsTokenCount") for count in counts)
