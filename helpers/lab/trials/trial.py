"""A trial, its result, a batch of results, and an experiment's cost and progress."""

import json
import math
import sys
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from typing import Any, Literal

from ...base.cards import Card, Displayable, Text
from ...base.errors import CourseError, EngineError, Refused, ReplyError
from ...base.messages import say
from ...engines import LLM
from ...engines.replay import ReplayMiss
from ...engines.shared.engine import Call, Engine, Json
from ...engines.shared.scope import join_sources, scope
from .store import digest


@dataclass(frozen=True)
class Trial:
    unit: str  # what is asked about: an inquiry's text, a sum. Not a position, which changes with the slice
    variant: str  # part of a recording's key, so the same in every language
    repeat: int
    spec: Any  # JSON for all that decides what is sent, such as the request's body; key order counts
    run: Callable[[], Any]  # makes the requests and returns the outcome, as JSON
    requests: int = 1  # how many it usually takes, for the estimate
    most_requests: int = 1  # how many it may take; it starts only if `max_requests` has room for these
    rescored: bool = (
        False  # its outcome rests on code that may change, so it is run again on the saved replies
    )
    llm: LLM | None = None  # where it is not the experiment's
    shared: bool = (
        False  # `spec` is the whole request, so a sample taken under another variant's name will do
    )

    @property
    def sample(self) -> str:
        return f"{self.variant}#{self.repeat}"


def keys_of(trials: Sequence[Trial], models: Sequence[list[Any]]) -> tuple[list[str], list[str | None]]:
    """Each trial's identity, and the same without the variant's name where its samples are shared."""
    pairs = [*zip(trials, models, strict=True)]
    keys = [digest([*model, t.unit, t.spec, t.variant, t.repeat]) for t, model in pairs]
    return keys, [digest([*model, t.unit, t.spec, t.repeat]) if t.shared else None for t, model in pairs]


@dataclass(frozen=True)
class Result:
    unit: str
    variant: str
    repeat: int
    # "invalid": a ReplyError, which is an outcome. "missing": no answer, or not run; asked again next time.
    status: Literal["ok", "invalid", "missing"]
    outcome: Any = None  # what `run` returned; when invalid, the reply's text
    cause: str = ""  # ReplyError.cause; when missing, "refused", "engine" or "not_run"
    error: str = ""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    model_version: str = ""
    source: str = ""
    reused: bool = False  # read from the store, not run now
    server: str = ""
    round: int = 0
    date: str = ""
    exchanges: list[Json] = field(default_factory=list, repr=False)  # each `sample`, `request` and `response`

    @property
    def lost(self) -> bool:
        """Format 1 kept no text when a validator crashed, so there is nothing in such a row to judge."""
        return self.cause == "invalid" and not self.outcome and not self.exchanges


def outcome_of(trial: Trial) -> Result:
    which = (trial.unit, trial.variant, trial.repeat)
    try:
        # Through JSON, so that a new outcome and a saved one cannot be told apart.
        return Result(*which, "ok", json.loads(json.dumps(trial.run())))
    except ReplyError as error:
        return Result(*which, "invalid", error.text, error.cause, str(error))
    except EngineError as error:
        return Result(
            *which, "missing", None, "refused" if isinstance(error, Refused) else "engine", str(error)
        )


class _SavedReplies(Engine):
    def __init__(self, saved: Result) -> None:
        self.saved, self.left = saved, saved.exchanges[:]

    def describe(self, model: str) -> str:
        return self.saved.source

    def send(self, call: Call) -> Json:
        for at, exchange in enumerate(self.left):
            if json.dumps(exchange["request"]) == json.dumps(call.body):
                reply: Json = self.left.pop(at)["response"]
                return reply
        raise ReplayMiss


def rescore_saved(trial: Trial, saved: Result) -> Result | None:
    """What today's code makes of the saved replies. None if it now asks something else."""
    try:
        with scope(engine_override=_SavedReplies(saved), meters=(), listeners=(), stop=None):
            now = outcome_of(trial)
    except ReplayMiss:
        return None
    return replace(saved, status=now.status, outcome=now.outcome, cause=now.cause, error=now.error)


@dataclass(frozen=True)
class Batch:
    results: tuple[Result, ...]  # one for each trial
    requests: int  # made by this run
    llms: tuple[LLM, ...]  # for each trial, what it was to be sent to
    engine: Engine  # one that is not a real model, if there is any such
    stop: CourseError | None = None  # why the run ended early
    unrecorded: int = 0  # saved trials that a recording was to have, and that have no raw reply

    @property
    def missing(self) -> int:
        return sum(result.status == "missing" for result in self.results)

    @property
    def source(self) -> str:
        # One wording for each server and version: a saved row may be in the other language.
        named = {(r.server, r.model_version): r.source for r in self.results if r.source}
        return join_sources(named.values()) or self.engine.describe(self.llms[0].model)

    def _ages_differ(self) -> bool:
        """Whether most inquiries have one variant's reply from an earlier run than another's."""
        units: dict[tuple[str, int], list[datetime | None]] = {}
        for r in self.results:
            if r.status != "missing" and r.server + r.date:
                units.setdefault((r.unit, r.repeat), []).append(
                    datetime.fromisoformat(r.date) if r.date else None
                )
        apart = [
            len(saved) < len(times) or max(saved) - min(saved) > timedelta(hours=1)
            for times in units.values()
            if (saved := [time for time in times if time])
        ]
        return sum(apart) > len(units) / 2

    @property
    def notes(self) -> list[str]:
        """What a reader of the result must be told: an early end, missing trials, samples that do not match."""
        notes = [str(self.stop)] if self.stop else []
        notes += [r.error for r in self.results if r.status == "missing" and r.error not in ("", *notes)][:1]
        if refused := [*dict.fromkeys(r.unit for r in self.results if r.cause == "refused")]:
            names = ", ".join(f"“{unit[:40]}”" for unit in refused[:10]) + ", …" * (len(refused) > 10)
            notes.append(say("trials.refused", count=len(refused), names=names))
        if self.missing:
            notes.append(say("trials.missing", missing=self.missing, total=len(self.results)))
        if self.unrecorded:
            notes.append(say("trials.unrecorded", count=self.unrecorded))
        rounds = [r.round for r in self.results if r.status != "missing" and r.server + r.date]
        if older := len(rounds) - rounds.count(max(rounds, default=0)):
            notes.append(say("trials.older", count=older))
        if self._ages_differ():
            notes.append(say("trials.ages"))
        for llm in dict.fromkeys(self.llms if self.results else ()):
            own = [result for result, to in zip(self.results, self.llms, strict=True) if to is llm]
            if len(versions := sorted({result.model_version for result in own} - {""})) > 1:
                notes.append(say("trials.versions", versions=", ".join(versions)))
            here = llm.answering.address
            if others := sorted({result.server for result in own} - {"", here}):
                notes.append(say("trials.servers", others=", ".join(others), here=here))
        return notes


@dataclass(frozen=True)
class Cost(Displayable):
    trials: int
    saved: int  # of those, finished earlier
    requests: int  # still to be sent; 0 when no server is asked
    minutes: float
    timed: bool  # whether `minutes` rests on this model's earlier trials, or on a guess
    source: str
    notes: tuple[str, ...] = ()

    @property
    def line(self) -> str:
        if not self.requests:
            return say("trials.cost_none", trials=self.trials)
        key = "trials.cost_timed" if self.timed else "trials.cost_guessed"
        minutes = math.ceil(self.minutes)
        return say(key, trials=self.trials, saved=self.saved, requests=self.requests, minutes=minutes)

    def card(self) -> Card:
        blocks = [Text(line) for line in (self.line, *self.notes)]
        return Card(say("trials.cost"), blocks, self.source, "warn" if self.notes else "plain")


@dataclass(frozen=True)
class Progress(Displayable):
    done: int  # saved, new and failed trials alike
    total: int
    requests: int  # sent by this run
    cost: Cost  # as estimated before the first request
    elsewhere: bool = False  # another run has the experiment, and this one is waiting for it

    @property
    def line(self) -> str:
        line = say("trials.progress", done=self.done, total=self.total, requests=self.requests)
        return f"{line} · {say('trials.elsewhere')}" if self.elsewhere else line

    def card(self) -> Card:
        filled = 24 * self.done // max(self.total, 1)
        bar = Text(f"{'█' * filled}{'░' * (24 - filled)}  {self.line}")
        return Card("", [*self.cost.card().blocks, bar], self.cost.source)


def notebook_progress() -> Callable[[Progress], None]:
    """One output that updates in place. It appears only when requests go to a server, and shows no clock."""
    from IPython.core.getipython import get_ipython
    from IPython.display import DisplayHandle

    handle, shown = DisplayHandle(), False

    def show(progress: Progress) -> None:
        nonlocal shown
        if not progress.cost.requests:
            return
        if get_ipython() is not None:
            handle.display(progress, update=shown)
        elif progress.cost.notes and not shown:  # a script gets no bar, but must hear where its text goes
            print(*progress.cost.notes, sep="\n", file=sys.stderr)
        shown = True

    return show
