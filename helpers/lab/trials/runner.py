"""The trial runner that every experiment shares. It does not know what a trial does.

    trials = [Trial(text, name, repeat, spec, partial(work, ...)) for ...]
    estimate(trials, llm)      # a Cost; sends nothing
    run_trials(trials, llm)    # a Batch, whose .results are in the order of `trials`

Only a live model's trials are stored. The practice engine, scripts and replays are quick and are run each
time, so nothing of theirs can come back later as a model's.
"""

import contextvars
import json
import queue
import random
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any, Literal

from ...base.checks import whole_number
from ...base.errors import CourseError, EngineError, InputError, ReplyError, StopError, Stopped
from ...base.messages import say
from ...engines import LLM
from ...engines.base import Engine
from ...engines.scope import current_scope, measure, scope
from .progress import Cost, Progress, notebook_progress
from .store import TrialStore, digest

MOST_CONCURRENCY = 64
MOST_FAILURES_IN_A_ROW = 5  # then the server is down, and the other trials need not find that out


@dataclass(frozen=True)
class Trial:
    unit: str  # what is asked about: an inquiry's text, a sum. Not a position, which changes with the slice
    variant: str  # part of a recording's key, so the same in every language
    repeat: int
    spec: Any  # JSON for all that decides what is sent, such as the request's body; key order counts
    run: Callable[[], Any]  # makes the requests and returns the outcome, as JSON
    requests: int = 1  # how many it usually takes, for the estimate
    most_requests: int = 1  # how many it may take; it starts only if `max_requests` has room for these
    rejudged: bool = False


@dataclass(frozen=True)
class Result:
    unit: str
    variant: str
    repeat: int
    # "invalid": a ReplyError, which is an outcome. "missing": no answer, or not run; asked again next time.
    status: Literal["ok", "invalid", "missing"]
    outcome: Any = None  # what `run` returned; when invalid, the reply's text
    cause: str = ""  # ReplyError.cause; when missing, "engine" or "not_run"
    error: str = ""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    model_version: str = ""
    source: str = ""
    reused: bool = False  # read from the store, not run now


@dataclass(frozen=True)
class Batch:
    results: tuple[Result, ...]  # one for each trial
    requests: int  # made by this run
    engine: Engine
    source: str
    stop: CourseError | None = None  # why the run ended early

    @property
    def missing(self) -> int:
        return sum(result.status == "missing" for result in self.results)

    @property
    def notes(self) -> list[str]:
        """What a reader of the result must be told: an early end, missing trials, a change of model."""
        notes = [str(self.stop)] if self.stop else []
        if self.missing:
            notes += [r.error for r in self.results if r.cause == "engine" and r.error not in notes][:1]
            notes.append(say("trials.missing", missing=self.missing, total=len(self.results)))
        versions = sorted({result.model_version for result in self.results} - {""})
        if len(versions) > 1:
            notes.append(say("trials.versions", versions=", ".join(versions)))
        return notes


def conduct(
    trials: Sequence[Trial],
    llm: LLM,
    report: Callable[[Batch], Any],
    *,
    dry_run: bool = False,
    notes: Sequence[str] = (),
    **options: Any,
) -> Any:
    """How every experiment ends: its cost if `dry_run`, and otherwise `report` of its trials."""
    if dry_run:
        cost = estimate(
            trials, llm, concurrency=options.get("concurrency"), fresh=options.get("fresh", False)
        )
        return replace(cost, notes=tuple(notes))
    return report(run_trials(trials, llm, notes=notes, **options))


def estimate(
    trials: Sequence[Trial], llm: LLM, *, concurrency: int | None = None, fresh: bool = False
) -> Cost:
    """What `run_trials` would still have to send."""
    return _Run(trials, llm, concurrency, fresh).cost()


def run_trials(
    trials: Sequence[Trial],
    llm: LLM,
    *,
    concurrency: int | None = None,
    max_requests: int | None = None,
    fresh: bool = False,
    on_progress: Callable[[Progress], None] | None = None,
    notes: Sequence[str] = (),
) -> Batch:
    """Run the trials that are not saved yet, saving each as it ends.

    A quota, Stop or `max_requests` ends the run early, and the Batch says so; a fault that leaves no result at
    all is raised. An interrupt raises Stopped, so that "Run all" ends too. The same call resumes.
    `fresh` takes new samples and keeps the old; an unfinished fresh run is resumed, not started over.
    `on_progress` is called on the caller's thread, first before any request. `notes` are shown with the cost.
    """
    if max_requests is not None:
        whole_number("max_requests", max_requests, 0)
    run = _Run(trials, llm, concurrency, fresh)
    cost, report = replace(run.cost(), notes=tuple(notes)), on_progress or notebook_progress()
    try:
        run.work_through(
            max_requests, lambda: report(Progress(len(run.results), len(trials), run.spent, cost))
        )
    except KeyboardInterrupt:
        raise Stopped(say("trials.interrupted", done=len(run.results), total=len(trials))) from None
    finally:
        run.halt.set()  # trials under way are still saved when they end
    return run.batch()


class _Halt(threading.Event):
    """Set by this run, or by the Stop button around it. Setting it leaves the button's own event alone."""

    def __init__(self) -> None:
        super().__init__()
        self._outer = current_scope().stop

    def is_set(self) -> bool:
        return super().is_set() or bool(self._outer and self._outer.is_set())


class _Run:
    def __init__(self, trials: Sequence[Trial], llm: LLM, concurrency: int | None, fresh: bool) -> None:
        self.trials, self.llm, self.engine = trials, llm, llm.answering
        self.live = self.engine.live
        concurrency = self.engine.concurrency if concurrency is None else concurrency
        self.concurrency = whole_number("concurrency", concurrency, 1, MOST_CONCURRENCY)
        model = [llm.engine, llm.model, *self.engine.identity()]
        self.keys = [digest([*model, t.unit, t.spec, t.variant, t.repeat]) for t in trials]
        if len(set(self.keys)) < len(trials):
            raise InputError(say("trials.twins"))
        self.store = TrialStore(llm.engine, llm.model, self.keys, fresh) if self.live else None
        saved = self.store.saved() if self.store else {}
        self.results = {
            i: replace(Result(**saved[key]), reused=True) for i, key in enumerate(self.keys) if key in saved
        }
        self.spent = 0
        self.stop: CourseError | None = None
        self.halt = _Halt()

    def waiting(self) -> list[int]:
        """Unit by unit, so that an early end leaves whole pairs and a model's drift falls on all variants."""
        groups: dict[tuple[str, int], list[int]] = {}
        for i, trial in enumerate(self.trials):
            if i not in self.results:
                groups.setdefault((trial.unit, trial.repeat), []).append(i)
        if self.live:  # a script's replies are written in the order of the trials
            for group in groups.values():
                random.Random(self.keys[group[0]]).shuffle(group)
        return [i for group in groups.values() for i in group]

    def cost(self) -> Cost:
        requests = sum(self.trials[i].requests for i in self.waiting()) if self.live else 0
        timed = self.store.typical_seconds() if self.store and requests else None
        minutes = requests * (timed or self.engine.seconds_a_reply) / self.concurrency / 60
        if rpm := self.llm.transport.gate.rpm:
            minutes = max(minutes, requests / rpm)
        source = self.engine.describe(self.llm.model)
        return Cost(len(self.trials), len(self.results), requests, minutes, timed is not None, source)

    def work_through(self, max_requests: int | None, report: Callable[[], None]) -> None:
        waiting, running, failures = deque(self.waiting()), set[int](), 0
        ended: queue.SimpleQueue[tuple[int, Result | BaseException, int]] = queue.SimpleQueue()

        def has_room() -> bool:
            held = sum(self.trials[i].most_requests for i in (*running, waiting[0]))
            return max_requests is None or self.spent + held <= max_requests

        report()
        if self.store and waiting:
            self.store.begin()
        while True:
            while waiting and len(running) < self.concurrency and not self.halt.is_set() and has_room():
                running.add(index := waiting.popleft())
                job = (self.attempt, index, ended.put)
                threading.Thread(target=contextvars.copy_context().run, args=job, daemon=True).start()
            if not running:
                break
            try:
                index, result, requests = ended.get(timeout=0.1)  # Windows cannot interrupt a longer wait
            except queue.Empty:
                continue
            running.remove(index)
            self.spent += requests
            if isinstance(result, StopError):
                self.end(result)
            elif isinstance(result, BaseException):
                raise result
            else:
                self.results[index] = result
                failures = failures + 1 if result.status == "missing" else 0
                if failures >= MOST_FAILURES_IN_A_ROW:
                    self.end(EngineError(result.error))
            report()
        if len(self.results) < len(self.trials):
            limit = say("trials.limit", limit=max_requests)
            self.end(Stopped(say("engine.stopped") if self.halt.is_set() else limit))
        elif self.store and all(result.status != "missing" for result in self.results.values()):
            self.store.finish()

    def end(self, reason: CourseError) -> None:
        self.stop = self.stop or reason
        self.halt.set()

    def attempt(self, index: int, hand_in: Callable[[tuple[int, Result | BaseException, int]], None]) -> None:
        trial = self.trials[index]
        with scope(sample=f"{trial.variant}#{trial.repeat}", stop=self.halt), measure() as used:
            try:
                with measure() as timed:
                    result = _outcome(trial)
                result = replace(
                    result,
                    requests=used.requests,
                    input_tokens=used.input_tokens,
                    output_tokens=used.output_tokens,
                    seconds=timed.seconds,
                    model_version=used.model_version,
                    source=used.source,
                )
                if self.store and result.status != "missing":
                    self.store.save(self.keys[index], asdict(result))
            except BaseException as error:  # raised again on the caller's thread
                hand_in((index, error, used.requests))
            else:
                hand_in((index, result, used.requests))

    def batch(self) -> Batch:
        results = tuple(
            self.results.get(i) or Result(t.unit, t.variant, t.repeat, "missing", cause="not_run")
            for i, t in enumerate(self.trials)
        )
        if results and all(result.status == "missing" for result in results):
            if self.stop is None:
                raise EngineError(results[0].error)
            if not isinstance(self.stop, Stopped):
                raise self.stop
        return Batch(results, self.spent, self.engine, self.engine.describe(self.llm.model), self.stop)


def _outcome(trial: Trial) -> Result:
    which = (trial.unit, trial.variant, trial.repeat)
    try:
        # Through JSON, so that a new outcome and a saved one cannot be told apart.
        return Result(*which, "ok", json.loads(json.dumps(trial.run())))
    except ReplyError as error:
        return Result(*which, "invalid", error.text, error.cause, str(error))
    except EngineError as error:
        return Result(*which, "missing", None, "engine", str(error))
