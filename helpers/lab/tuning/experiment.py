"""`tune`: let a model propose descriptions from failures, then test the best on inquiries that it never saw."""

import itertools
from collections.abc import Callable
from dataclasses import replace
from typing import Annotated, Any

from pydantic import Field

from ...base.checks import Whole, checked
from ...base.errors import SetupError, StopError, Stopped
from ...base.messages import say
from ...engines import current
from ...engines.shared.scope import measure as metered
from ...engines.shared.scope import scope
from ...planning.planner import USUAL_PROMPT, USUAL_SYSTEM
from ..descriptions.design import Design
from ..descriptions.measures import as_pass_or_fail
from ..descriptions.reports import Comparison
from ..files.inquiries import Inquiries
from ..trials.cost import Cost, OrCost, Progress, notebook_progress, seconds_a_request
from ..trials.experiment import Concurrency
from ..variants.edits import as_variant
from ..variants.wire import request_body
from .search import Search
from .splitting import Budget
from .tuned import Tuned


@checked
def tune(
    schema: Any,
    inquiries: Any,
    llm: Any = None,
    *,
    max_requests: Annotated[Whole, Field(ge=0)] = 400,
    reflector: Any = None,
    measure: Any = "correct",
    field: str | None = None,
    system: str | None = USUAL_SYSTEM,
    prompt: str = USUAL_PROMPT,
    concurrency: Concurrency | None = None,
    dry_run: bool = False,
    on_progress: Callable[[Progress], Any] | None = None,
) -> Tuned | OrCost:
    """Search for better descriptions with gepa, and confirm the best on inquiries that were set aside first.

    Those are the file's test rows if it has a split column, and else a third of the rows.

    `reflector` is a model, perhaps a stronger one, that reads the failures and writes the proposals.
    `max_requests` covers the search, the confirmation and any retries. The same call resumes.
    """
    start = as_variant(schema, system, prompt)
    llm = current(start.llm or llm)
    reflector, design = (
        current(reflector or llm),
        Design.of({"A": start}, inquiries, llm, as_pass_or_fail(measure), field),
    )
    budget = Budget(design.inquiries, max_requests)
    notes = [*design.notes, *budget.notes]
    notices = dict.fromkeys(
        line for to in (llm, reflector) for line in Inquiries(design.inquiries).notice(to)
    )
    cost = Cost(
        trials=max_requests,
        saved=0,
        requests=max_requests if llm.info.live else 0,
        minutes=max_requests * seconds_a_request(llm, concurrency or llm.info.concurrency) / 60,
        timed=False,
        source=llm.source,
        notes=(budget.line, *notes, *notices),
    )
    if dry_run:
        return cost
    if not (llm.real and reflector.real):
        raise SetupError(say("tune.needs_model"))

    tell, tries = on_progress or notebook_progress(), itertools.count(1)

    def allow() -> None:
        if next(tries) > max_requests:
            raise Stopped(say("trials.limit", limit=max_requests))

    def report(now: Progress) -> None:
        tell(
            replace(now, done=search.spent + now.done, total=max_requests, requests=used.requests, cost=cost)
        )

    options: dict[str, Any] = {"concurrency": concurrency, "on_progress": report}
    search = Search(design, reflector, options)
    with scope(before_send=allow), metered() as used:
        try:
            best, scores = search.run(budget.reading, budget.judging, budget.searching, lambda: used.requests)
        except StopError as error:
            if llm.info.live:
                error.add_note(say("tune.resume"))
            raise
        both = replace(
            design,
            variants={"A": design.variants["A"], "B": best},
            bodies={"A": design.bodies["A"], "B": request_body(best, llm)},
            graders=dict.fromkeys("AB", design.graders["A"]),
            inquiries=budget.held_out,
            notes=(),
        )
        confirmation = both.experiment(Comparison, listed=True).run(llm, **options)
    if search.filtered:
        notes.append(say("tune.censored", count=search.filtered))
    best = replace(best, llm=start.llm)
    return Tuned(start, best, Inquiries(budget.held_out), confirmation, scores, used.requests, tuple(notes))
