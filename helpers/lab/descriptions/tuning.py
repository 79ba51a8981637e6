"""`tune`: let a model propose descriptions from failures, then test the best on inquiries that it never saw."""

import itertools
from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from typing import Any

from ...base.cards import Card, Displayable, Text
from ...base.checks import whole_number
from ...base.errors import InputError, SetupError, StopError, Stopped
from ...base.messages import say
from ...engines import LLM, current
from ...engines.scope import measure as metered
from ...engines.scope import scope
from ..files.inquiries import Inquiries, Inquiry
from ..trials.progress import Cost, Progress, notebook_progress
from ..trials.store import digest
from ..variants.edits import Variant, as_variant
from ..variants.wire import request_diff
from .design import Design
from .measures import as_measure
from .result import Comparison
from .search import MINIBATCH, Search

FEWEST = (
    36  # twelve each to read, to choose by and to confirm on. With fewer, hardly any gain could pass the test
)
MOST_JUDGING = 40


@dataclass(frozen=True, repr=False)
class Tuned(Displayable):
    start: Variant
    best: Variant
    held_out: Inquiries
    confirmation: Comparison
    search_scores: list[
        float
    ]  # of the start, then of each candidate kept. The best is flattered by being chosen
    requests: int  # sent by this call

    @property
    def held(self) -> bool:
        """Whether the gain passed the test on the inquiries that were set aside."""
        contrast = self.confirmation.contrasts[0]
        return (
            self.confirmation.complete
            and contrast.found
            and not contrast.control
            and (contrast.difference or 0) > 0
        )

    @property
    def verdict(self) -> str:
        if request_diff(self.start, self.best).same:
            return say("tune.nothing")
        search = say("tune.search", before=self.search_scores[0], after=max(self.search_scores))
        key = (
            "tune.held"
            if self.held
            else "tune.not_held"
            if self.confirmation.complete
            else "tune.unconfirmed"
        )
        return f"{search} {say(key, count=len(self.held_out))}"

    def card(self) -> Card:
        diff = request_diff(self.start, self.best)
        shown = [] if diff.same else [*diff.blocks(), replace(self.confirmation.card(), source="")]
        return Card(
            say("tune.title"),
            [Text(self.verdict), *shown],
            self.confirmation.source,
            "good" if self.held else "warn",
        )

    def __repr__(self) -> str:
        return str(self)


def tune(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    max_requests: int = 400,
    reflector: LLM | None = None,
    measure: str | Callable[..., Any] = "correct",
    concurrency: int | None = None,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Any:
    """Search for better descriptions with gepa, and confirm the best on a third of the inquiries, set aside first.

    `reflector` is a model, perhaps a stronger one, that reads the failures and writes the proposals.
    `max_requests` covers the search, the confirmation and any retries. The same call resumes.
    """
    start, how = as_variant(schema), as_measure(measure)
    llm = current(start.llm or llm)
    reflector = current(reflector or llm)
    usable = Design.of({"A": start}, inquiries, llm, how).inquiries
    if len(usable) < FEWEST:
        raise InputError(say("tune.too_few", count=len(usable), fewest=FEWEST))
    held_out, judging, reading = _divided([*usable.values()])
    confirming = 2 * len(held_out)
    if whole_number("max_requests", max_requests, 0) < (
        least := confirming + 2 * len(judging) + 2 * MINIBATCH + 1
    ):
        raise InputError(say("tune.too_little", limit=max_requests, least=least, confirming=confirming))
    plan = say(
        "tune.cost",
        limit=max_requests,
        held=len(held_out),
        confirming=confirming,
        rest=len(judging) + len(reading),
    )
    notices = dict.fromkeys(line for to in (llm, reflector) for line in Inquiries(usable.values()).notice(to))
    engine = llm.answering
    minutes = max_requests * engine.seconds_a_reply / (concurrency or engine.concurrency) / 60
    cost = Cost(max_requests, 0, max_requests * engine.live, minutes, False, llm.source, (plan, *notices))
    if dry_run:
        return cost
    if not (llm.real and reflector.real):
        raise SetupError(say("tune.needs_model"))

    tell, tries = on_progress or notebook_progress(), itertools.count(1)

    def allow() -> None:
        if next(tries) > max_requests:
            raise Stopped(say("trials.limit", limit=max_requests))

    def report(now: Progress) -> None:
        tell(Progress(search.spent + now.done, max_requests, used.requests, cost, now.elsewhere))

    options: dict[str, Any] = {"concurrency": concurrency, "on_progress": report}
    search = Search(start, llm, reflector, how, options)
    with scope(before_send=allow), metered() as used:
        try:
            best, scores = search.run(reading, judging, max_requests - confirming)
        except StopError as error:
            if engine.live:
                error.add_note(say("tune.resume"))
            raise
        confirmation = Design.of({"A": start, "B": best}, held_out, llm, how).run(Comparison, **options)
    return Tuned(start, best, Inquiries(held_out), confirmation, scores, used.requests)


def _divided(inquiries: list[Inquiry]) -> tuple[list[Inquiry], list[Inquiry], list[Inquiry]]:
    """To confirm on, to choose by, and to read: each with its share of every kind, whatever the file's order."""
    dealt = sorted(inquiries, key=lambda i: (i.kind or "", sorted(i.required or ()), digest(i.text)))
    held_out, judging, reading = (sorted(dealt[at::3], key=lambda i: digest(i.text)) for at in range(3))
    return held_out, judging[:MOST_JUDGING], [*reading, *judging[MOST_JUDGING:]]
