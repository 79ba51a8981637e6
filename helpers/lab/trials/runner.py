"""The trial runner that every experiment shares. It does not know what a trial does.

    trials = [Trial(text, name, repeat, spec, partial(work, ...)) for ...]
    estimate(trials, llm)      # a Cost; sends nothing
    run_trials(trials, llm)    # a Batch, whose .results are in the order of `trials`

Only a live model's trials are stored. The practice engine, scripts and replays are quick and are run each
time, so nothing of theirs can come back later as a model's.
"""

import queue
import random
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypedDict, TypeVar

from ...base.checks import check_integer
from ...base.errors import CourseError, EngineError, InputError, SetupError, StopError, Stopped
from ...base.messages import say
from ...base.runtime import IN_BROWSER, start_thread
from ...engines import LLM
from ...engines.replay import ReplayMiss
from ...engines.shared.engine import Call, Exchange, Json
from ...engines.shared.scope import StopEvent, current_scope, measure, raise_if_stopped, scope
from .store import RunLock, TrialStore
from .trial import Batch, Cost, Progress, Result, Trial, keys_of, notebook_progress, outcome_of, rescore_saved

Report = TypeVar("Report")
MOST_CONCURRENCY = 64
MOST_FAILURES_IN_A_ROW = 5  # then the server is down, and the other trials need not find that out
GRACE = 0.6  # seconds that Stop waits for replies under way. Later ones are still saved
Ended = tuple[int, Result | BaseException, int]


class RunOptions(TypedDict, total=False):
    """The options that every experiment takes. They are named here for the experiments' overloads."""

    concurrency: int | None
    max_requests: int | None
    fresh: bool
    on_progress: Callable[[Progress], None] | None


def run_experiment(
    trials: Sequence[Trial],
    llm: LLM,
    report: Callable[[Batch], Report],
    *,
    dry_run: bool = False,
    notes: Sequence[str] = (),
    **options: Any,
) -> Report | Cost:
    """How every experiment ends: its cost if `dry_run`, and otherwise `report` of its trials."""
    if dry_run:
        cost = estimate(
            trials, llm, concurrency=options.get("concurrency"), fresh=options.get("fresh", False)
        )
        return replace(cost, notes=tuple(notes))
    batch = run_trials(trials, llm, notes=notes, **options)
    if isinstance(batch.stop, ReplayMiss):  # running again would not help, as it does after a quota
        raise batch.stop
    return report(batch)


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
    design: Json | None = None,
) -> Batch:
    """Run the trials that are not saved yet, saving each as it ends. `design` is saved to reopen them by.

    A quota, Stop or `max_requests` ends the run early, and the Batch says so; a fault that leaves no result at
    all is raised. An interrupt raises Stopped, so that "Run all" ends too. The same call resumes.
    `fresh` takes new samples and keeps the old; an unfinished fresh run is resumed, not started over.
    `on_progress` is called on the caller's thread, first before any request. `notes` are shown with the cost.
    """
    if max_requests is not None:
        check_integer("max_requests", max_requests, 0)
    run = _Run(trials, llm, concurrency, fresh)
    cost, tell = replace(run.cost(), notes=tuple(notes)), on_progress or notebook_progress()

    def report(elsewhere: bool = False) -> None:
        tell(Progress(len(run.results), len(trials), run.spent, cost, elsewhere))

    try:
        report()
        run.start(design, max_requests, report)
    except KeyboardInterrupt:
        raise Stopped(say("trials.interrupted", done=len(run.results), total=len(trials))) from None
    finally:
        run.halted.set()
    return run.batch()


class _Run:
    def __init__(self, trials: Sequence[Trial], llm: LLM, concurrency: int | None, fresh: bool) -> None:
        self.trials, self.llms = trials, tuple(trial.llm or llm for trial in trials)
        self.engines = {llm: llm.answering for llm in self.llms}
        usual = min(engine.concurrency for engine in self.engines.values())
        asked = check_integer(
            "concurrency", usual if concurrency is None else concurrency, 1, MOST_CONCURRENCY
        )
        self.concurrency = 1 if IN_BROWSER else asked
        self.keys, shared = keys_of(trials, [to.identity for to in self.llms])
        if len(set(self.keys)) < len(trials):
            raise InputError(say("trials.twins"))
        self.live = [self.engines[llm].live for llm in self.llms]
        self.store = TrialStore(self.keys, shared, fresh) if any(self.live) else None
        # A one-request trial holds a slot only while it waits for the reply. Others are built or saved meanwhile.
        overlap = (
            self.concurrency > 1 and all(self.live) and all(t.most_requests == 1 and t.shared for t in trials)
        )
        self.request_slots = threading.Semaphore(self.concurrency) if overlap else None
        self.lock: RunLock | None = None
        self.spent = self.round = 0
        self.stop: CourseError | None = None
        self.stop_button = current_scope().stop or threading.Event()
        self.halted = StopEvent(self.stop_button)
        self.load()

    def load(self) -> None:
        self.results: dict[int, Result] = {}
        saved = self.store.saved() if self.store else {}
        for i, (trial, key) in enumerate(zip(self.trials, self.keys, strict=True)):
            if self.store and key in saved:
                try:
                    result = replace(Result(**saved[key]), variant=trial.variant, reused=True)
                except TypeError as error:
                    raise SetupError(say("core.store_unusable", path=self.store.path, detail=error)) from None
                if not result.lost and (now := rescore_saved(trial, result) if trial.rescored else result):
                    self.results[i] = now

    def waiting(self) -> list[int]:
        """Unit by unit, so that an early end leaves whole pairs and a model's drift falls on all variants."""
        groups: dict[tuple[str, int], list[int]] = {}
        for i, trial in enumerate(self.trials):
            if i not in self.results:
                groups.setdefault((trial.unit, trial.repeat), []).append(i)
        if self.store:  # a script's replies are written in the order of the trials
            for group in groups.values():
                random.Random(self.keys[group[0]]).shuffle(group)
        return [i for group in groups.values() for i in group]

    def cost(self) -> Cost:
        requests, seconds, timed = Counter[LLM](), 0.0, True
        for i in self.waiting():
            requests[self.llms[i]] += self.trials[i].requests * self.live[i]
        for llm, count in (+requests).items():
            pace = self.store.typical_seconds(llm.engine, llm.model) if self.store else None
            rpm, timed = llm.transport.retry_policy.rpm, timed and pace is not None
            seconds += count * max(
                (pace or self.engines[llm].seconds_per_reply) / self.concurrency, 60 / rpm if rpm else 0
            )
        source = " · ".join(dict.fromkeys(engine.describe(llm.model) for llm, engine in self.engines.items()))
        return Cost(
            len(self.trials),
            len(self.results),
            requests.total(),
            seconds / 60,
            timed and bool(seconds),
            source,
        )

    def start(self, design: Json | None, max_requests: int | None, report: Callable[..., None]) -> None:
        if not self.store or max_requests == 0:
            return self.run_waiting(max_requests, report)
        lock = RunLock(self.store.path.parent, self.store.id)
        try:
            while not lock.take():
                if self.stop_button.is_set():
                    lock.ask_to_stop()
                    return self.end(Stopped(say("engine.stopped")))
                self.load()
                report(True)
                time.sleep(0.2)
        except KeyboardInterrupt:
            lock.ask_to_stop()
            raise
        self.lock = lock
        try:
            self.load()  # another run may have ended since the estimate
            self.round = self.store.begin(design)
            self.run_waiting(max_requests, report)
            if not self.stop:  # every trial was tried, though some may never get an answer
                self.store.finish()
        finally:
            lock.release()

    def run_waiting(self, max_requests: int | None, report: Callable[[], None]) -> None:
        waiting, running, failures = deque(self.waiting()), set[int](), 0
        ended: queue.SimpleQueue[Ended] = queue.SimpleQueue()
        last_active, threads = time.monotonic(), self.concurrency * (2 if self.request_slots else 1)

        def has_room() -> bool:
            held = sum(self.trials[i].most_requests for i in (*running, waiting[0]))
            return max_requests is None or self.spent + held <= max_requests

        while time.monotonic() - last_active < GRACE or not self.stop_button.is_set():
            last_active = last_active if self.stop_button.is_set() else time.monotonic()
            if self.lock and self.lock.asked_to_stop:
                self.halted.set()
            while waiting and len(running) < threads and not self.halted.is_set() and has_room():
                running.add(index := waiting.popleft())
                if self.lock:
                    self.lock.hold()
                start_thread(partial(self.run_one, index, ended.put))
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
                if result.status != "missing":
                    failures = 0
                # Once the server has answered anything, a refusal is about that request alone.
                elif result.cause != "refused" or all(r.status == "missing" for r in self.results.values()):
                    failures += 1
                    if self.live[index]:  # these trials may be the cause, so move on to others
                        waiting.rotate(-(len(waiting) // 3))
                if failures >= MOST_FAILURES_IN_A_ROW and waiting:
                    self.end(EngineError(result.error))
            report()
        if len(self.results) < len(self.trials):
            limit = say("trials.limit" if max_requests else "trials.only_saved", limit=max_requests)
            self.end(Stopped(say("engine.stopped") if self.halted.is_set() else limit))

    def end(self, reason: CourseError) -> None:
        self.stop = self.stop or reason
        self.halted.set()

    def run_one(self, index: int, on_done: Callable[[Ended], None]) -> None:
        trial, llm, raw = self.trials[index], self.llms[index], list[Json]()

        held, outer = list[threading.Semaphore](), current_scope().before_send

        def take_slot() -> None:
            if self.request_slots and not held:
                self.request_slots.acquire()
                held.append(self.request_slots)
                raise_if_stopped()
            if outer:
                outer()

        def keep(exchange: Exchange) -> None:
            if not exchange.error:
                if held:
                    held.pop().release()
                raw.append(
                    {
                        "sample": current_scope().sample,
                        "request": exchange.request,
                        "response": exchange.response,
                    }
                )

        result: Result | BaseException
        listeners = (*current_scope().listeners, keep)
        with (
            scope(sample=trial.sample, stop=self.halted, listeners=listeners, before_send=take_slot),
            measure() as used,
        ):
            try:
                result = replace(
                    outcome_of(trial),
                    requests=used.requests,
                    input_tokens=used.input_tokens,
                    output_tokens=used.output_tokens,
                    seconds=time.perf_counter() - used.started,
                    model_version=used.model_version,
                    source=used.source,
                    server=self.engines[llm].address,
                    round=self.round,
                    exchanges=raw,
                )
                if self.store and self.live[index] and result.status != "missing":
                    self.store.save(self.keys[index], llm.engine, llm.model, vars(result))
            except BaseException as error:  # raised again on the caller's thread
                result = error
        if isinstance(result, StopError):  # before its slot is free, or one more request would be sent
            self.end(result)
        if held:
            held.pop().release()
        if self.lock:
            self.lock.release()
        on_done((index, result, used.requests))

    def record_saved(self) -> int:
        """A recording must also hold the replies that were not asked for again. Returns how many have none."""
        lacking = 0
        for i, result in self.results.items():
            llm = self.llms[i]
            if result.reused and (recordings := llm.transport.recordings):
                lacking += not result.exchanges
                for exchange in result.exchanges:
                    with scope(sample=exchange["sample"] and self.trials[i].sample):
                        call = Call(llm.model, exchange["request"])
                        if all(entry["response"] != exchange["response"] for entry in recordings.find(call)):
                            recordings.save(call, exchange["response"], self.engines[llm], result.date)
        return lacking

    def batch(self) -> Batch:
        results = tuple(
            self.results.get(i) or Result(t.unit, t.variant, t.repeat, "missing", cause="not_run")
            for i, t in enumerate(self.trials)
        )
        if all(result.status == "missing" for result in results):
            if self.stop is None:
                raise EngineError(results[0].error)
            if not isinstance(self.stop, Stopped):
                raise self.stop
        engine = min(self.engines.values(), key=lambda engine: engine.real)
        return Batch(results, self.spent, self.llms, engine, self.stop, self.record_saved())
