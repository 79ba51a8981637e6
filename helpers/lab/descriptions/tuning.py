"""`tune`: let a model propose descriptions from failures, then test the best on inquiries that it never saw."""

import itertools
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal, TypedDict, Unpack, cast, overload

from ...base.cards import Block, Card, Code, Displayable, Folded, Text
from ...base.checks import check_integer
from ...base.errors import InputError, SetupError, StopError, Stopped
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shared.scope import measure as metered
from ...engines.shared.scope import scope
from ...planning.planner import PROMPT, SYSTEM
from ..files.export import write_file
from ..files.inquiries import TEST, Inquiries, Inquiry
from ..trials.store import digest
from ..trials.trial import Cost, Progress, notebook_progress
from ..variants.edits import Variant, as_variant
from ..variants.wire import request_diff
from .comparison import Comparison
from .design import Design
from .grading import plain
from .measures import as_measure
from .search import MINIBATCH, Search

FEWEST = 36  # about twelve each for training, validation and test. With fewer, no gain is likely to pass
MOST_JUDGING = 40
ADVISED = 15  # gepa's authors advise a search of 15 to 30 times the validation set


@dataclass(frozen=True, repr=False)
class Tuned(Displayable):
    start: Variant
    best: Variant
    held_out: Inquiries
    confirmation: Comparison
    search_scores: list[
        float
    ]  # of the start, then of each candidate. The best score is too high, since it was chosen
    requests: int  # sent by this call
    notes: tuple[str, ...] = ()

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
        key = "held" if self.held else "not_held" if self.confirmation.complete else "unconfirmed"
        return f"{search} {say(f'tune.{key}', count=len(self.held_out))}"

    def as_python(self) -> str:
        """The best schema and its prompts, as source to paste."""
        return self.best.as_python()

    def export(self, path: str | Path, *, texts: bool = False) -> Path:
        """A report to an .html file, the best schema to a .py file, or the confirmation's rows to any other."""
        if (suffix := Path(path).suffix.lower()) in (".html", ".htm"):
            return self.confirmation.write_page(path, say("tune.title"), [Card("", self._blocks())], texts)
        return (
            write_file(path, self.as_python().encode()) if suffix == ".py" else self.confirmation.export(path)
        )

    def _blocks(self) -> list[Block]:
        blocks: list[Block] = [Text(self.verdict), *(Text(f"⚠ {note}") for note in self.notes)]
        if not (diff := request_diff(self.start, self.best)).same:
            blocks += diff.blocks()
            with suppress(InputError):  # the differences above are then all that can be given
                blocks.append(Folded(say("tune.code"), [Code(self.as_python())]))
        return blocks

    def card(self) -> Card:
        tested = (
            [] if request_diff(self.start, self.best).same else [replace(self.confirmation.card(), source="")]
        )
        tone: Any = "good" if self.held else "warn"
        return Card(say("tune.title"), [*self._blocks(), *tested], self.confirmation.source, tone)

    def __repr__(self) -> str:
        return str(self)


class _Options(TypedDict, total=False):
    max_requests: int
    reflector: LLM | None
    measure: str | Callable[..., Any]
    field: str | None
    system: str | None
    prompt: str
    concurrency: int | None
    on_progress: Callable[[Progress], None] | None


@overload
def tune(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[False] = False,
    **options: Unpack[_Options],
) -> Tuned: ...
@overload
def tune(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    dry_run: Literal[True],
    **options: Unpack[_Options],
) -> Cost: ...
def tune(
    schema: Any,
    inquiries: Iterable[Any],
    llm: LLM | None = None,
    *,
    max_requests: int = 400,
    reflector: LLM | None = None,
    measure: str | Callable[..., Any] = "correct",
    field: str | None = None,
    system: str | None = SYSTEM,
    prompt: str = PROMPT,
    concurrency: int | None = None,
    dry_run: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
) -> Tuned | Cost:
    """Search for better descriptions with gepa, and confirm the best on inquiries that were set aside first.

    Those are the file's test rows if it has a split column, and else a third of the rows.

    `reflector` is a model, perhaps a stronger one, that reads the failures and writes the proposals.
    `max_requests` covers the search, the confirmation and any retries. The same call resumes.
    """
    start = as_variant(schema, system, prompt)
    llm = current(start.llm or llm)
    reflector, engine = current(reflector or llm), llm.answering
    design = Design.of({"A": start}, inquiries, llm, as_measure(measure), field=field)
    usable, limit = [*design.inquiries.values()], check_integer("max_requests", max_requests, 0)
    held_out, searched = split_inquiries(usable, most=max(FEWEST // 3, limit // 6))
    if len(usable) < FEWEST or len(searched) < 2 * MINIBATCH or not held_out:
        raise InputError(
            say("tune.too_few", count=len(usable), fewest=FEWEST, searched=len(searched), held=len(held_out))
        )
    confirming, a_round = 2 * len(held_out), 2 * MINIBATCH + 1
    if (room := (limit - confirming - a_round) // 2) < MINIBATCH:
        least = confirming + a_round + 2 * MINIBATCH
        raise InputError(say("tune.too_little", limit=limit, least=least, confirming=confirming))
    affordable = max(MOST_JUDGING // 2, (limit - confirming) // ADVISED)
    size = min(MOST_JUDGING, affordable, len(searched) // 2, room)
    judging, reading = searched[:size], searched[size:]
    notes = [*design.notes]
    if limit - confirming < ADVISED * size:
        advised = ADVISED * size + len(split_inquiries(usable, most=ADVISED * size // 4)[0]) * 2
        notes.append(say("tune.small_budget", limit=limit, judging=size, advised=advised))
    plan = say("tune.cost", limit=limit, held=len(held_out), confirming=confirming, rest=len(searched))
    notices = dict.fromkeys(line for to in (llm, reflector) for line in Inquiries(usable).notice(to))
    rpm = llm.transport.retry_policy.rpm
    seconds = max(engine.seconds_per_reply / (concurrency or engine.concurrency), 60 / rpm if rpm else 0)
    cost = Cost(
        limit, 0, limit * engine.live, limit * seconds / 60, False, llm.source, (plan, *notes, *notices)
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
        tell(Progress(search.spent + now.done, max_requests, used.requests, cost, now.elsewhere))

    options: dict[str, Any] = {"concurrency": concurrency, "on_progress": report}
    search = Search(design, reflector, options)
    with scope(before_send=allow), metered() as used:
        try:
            best, scores = search.run(reading, judging, limit - confirming, lambda: used.requests)
        except StopError as error:
            if engine.live:
                error.add_note(say("tune.resume"))
            raise
        best = replace(best, llm=start.llm)
        confirming_on = Design.of(
            {"A": start, "B": best},
            held_out,
            llm,
            design.measure,
            field=design.graders["A"].label if design.graders["A"].choices else field,
        )
        confirmation = cast(Comparison, confirming_on.run(Comparison, **options))
    notes += [say("tune.censored", count=search.filtered)] * bool(search.filtered)
    return Tuned(start, best, Inquiries(held_out), confirmation, scores, used.requests, tuple(notes))


_ALIKE = 0.7  # the share of their three-letter runs that near-duplicates have in common


def split_inquiries(inquiries: Sequence[Inquiry], most: int) -> tuple[list[Inquiry], list[Inquiry]]:
    """At most `most` to confirm on, and those to search. None of the first has a near-duplicate in the second.

    A file's own test rows are the first, and else a third of the rows. Both lists are in a fixed random order.
    """
    letters = {inquiry.text: re.sub(r"[\W_]", "", plain(inquiry.text)) for inquiry in inquiries}
    dealt = sorted(inquiries, key=lambda inquiry: (digest(letters[inquiry.text]), inquiry.text))
    marked = any(inquiry.split in TEST for inquiry in dealt)
    aside, searched = list[Inquiry](), dict[str, dict[str, Inquiry]]()
    for inquiry in dealt:
        if inquiry.split in TEST if marked else int(digest(letters[inquiry.text]), 16) % 3 == 0:
            aside.append(inquiry)
        else:  # two that differ in a number are two cases
            searched.setdefault(re.sub(r"\D", "", inquiry.text), {})[inquiry.text] = inquiry
    runs = {text: {f" {said} "[at : at + 3] for at in range(len(said))} for text, said in letters.items()}
    held: list[Inquiry] = []
    for inquiry in aside:
        if len(held) < most:
            own, near = runs[inquiry.text], searched.get(re.sub(r"\D", "", inquiry.text), {})
            twins = [
                t for t in near if (both := len(own & runs[t])) >= _ALIKE * (len(own) + len(runs[t]) - both)
            ]
            for text in twins if marked else ():
                del near[text]
            held += [inquiry] if marked or not twins else []
    kept = {text for group in searched.values() for text in group}
    return held, [inquiry for inquiry in dealt if inquiry.text in kept]
