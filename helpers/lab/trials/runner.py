"""The runner that every experiment shares. It does not know what a trial does.

Only a live model's trials are stored. The practice engine, scripts and replays are quick and are run each
time, so nothing of theirs can come back later as a model's.
"""

import random
import sqlite3
import threading
import time
from collections import Counter, deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextvars import copy_context
from dataclasses import replace

from ...base.errors import CourseError, EngineError, StopError, Stopped
from ...base.messages import say
from ...base.runtime import IN_BROWSER, start_thread
from ...engines import LLM
from ...engines.replay import ReplayEngine, ReplayMiss
from ...engines.shared.engine import Call, Json
from ...engines.shared.recordings import Replies, entry_of
from ...engines.shared.scope import StopEvent, capture_exchanges, current_scope, join_sources, measure, scope
from .cost import Cost, Progress, seconds_a_request
from .store import TrialStore
from .trial import Result, Trial

MOST_FAILURES_IN_A_ROW = 5  # then the server is down, and the other trials need not find that out
GRACE = 0.6  # seconds that Stop waits for replies under way. Later ones are still saved
Ended = tuple[Result | StopError, int]  # and the requests that it took


class Run:
    """Fills in the trials' results: from the store as it is made, and from the model in `start`."""

    def __init__(self, trials: Sequence[Trial], concurrency: int | None, fresh: bool) -> None:
        self.trials = trials
        self.concurrency = 1 if IN_BROWSER else concurrency or min(t.info.concurrency for t in trials)
        keys = {trial.key: trial.shared_key for trial in trials}
        self.store = TrialStore(keys, fresh) if any(trial.info.live for trial in trials) else None
        self.requests = 0  # made by this run
        self.stop: CourseError | None = None  # why it ended early
        self._stop_button = current_scope().stop or threading.Event()
        self._halted = StopEvent(self._stop_button)
        self._round = self._failures = 0
        self._load()

    def _load(self) -> None:
        saved = self.store.saved() if self.store else {}
        for trial in self.trials:
            if trial.key in saved and not trial.answered:
                trial.result = _from_saved(trial, saved[trial.key])
        self._done = sum(trial.answered for trial in self.trials)

    def _waiting(self) -> list[Trial]:
        """Case by case, so that an early end leaves whole pairs and a model's drift falls on all arms."""
        groups: dict[tuple[str, int], list[Trial]] = {}
        for trial in self.trials:
            if not trial.answered:
                groups.setdefault((trial.unit, trial.repeat), []).append(trial)
        if self.store:  # a script's replies are written in the order of the trials
            for group in groups.values():
                random.Random(group[0].key).shuffle(group)
        return [trial for group in groups.values() for trial in group]

    def cost(self, notes: Sequence[str]) -> Cost:
        requests = Counter[LLM]()
        for trial in self.trials:
            if trial.info.live and not trial.answered:
                requests[trial.llm] += trial.how.requests
        paces = {llm: self.store.typical_seconds(llm.engine, llm.model) for llm in requests if self.store}
        seconds = sum(n * seconds_a_request(llm, self.concurrency, paces[llm]) for llm, n in requests.items())
        return Cost(
            trials=len(self.trials),
            saved=self._done,
            requests=requests.total(),
            minutes=seconds / 60,
            timed=bool(paces) and None not in paces.values(),
            source=join_sources(dict.fromkeys(trial.info.source for trial in self.trials)),
            notes=tuple(notes),
        )

    def start(
        self,
        cost: Cost,
        limit: int | None,
        tell: Callable[[Progress], None],
        design: Callable[[], Json] | None,
    ) -> None:
        """Run what is not saved yet. `tell` is called on this thread, first before any request."""

        def report(elsewhere: bool = False) -> None:
            tell(
                Progress(
                    done=self._done, total=cost.trials, requests=self.requests, cost=cost, elsewhere=elsewhere
                )
            )

        pool, lock, running = ThreadPoolExecutor(self.concurrency), None, dict[Future[Ended], Trial]()
        try:
            report()
            if self.store and limit != 0 and (lock := self._wait_for_lock(self.store, report)):
                self._load()  # another run may have ended since the estimate
                self._round = self.store.begin(design and design())
            self._run_waiting(pool, running, limit, report)
            if self.store and lock and not self.stop:  # every trial was tried, though some may have no answer
                self.store.finish()
        except KeyboardInterrupt:
            raise Stopped(say("trials.interrupted", done=self._done, total=cost.trials)) from None
        finally:
            self._halted.set()
            _clear_up(pool, lock, later=bool(running))
        self._record_saved()
        if isinstance(self.stop, ReplayMiss):  # running again would not help, as it does after a quota
            raise self.stop
        if not any(trial.answered for trial in self.trials) and not isinstance(self.stop, Stopped):
            raise self.stop or EngineError(self.trials[0].result.error)

    def _wait_for_lock(self, store: TrialStore, report: Callable[[bool], None]) -> sqlite3.Connection | None:
        while not (lock := store.take_lock()) and not self._halted.is_set():
            self._load()
            report(True)
            time.sleep(0.2)
        return lock

    def _run_waiting(
        self,
        pool: ThreadPoolExecutor,
        running: dict[Future[Ended], Trial],
        limit: int | None,
        report: Callable[[], None],
    ) -> None:
        waiting = deque(self._waiting())

        def may_start(trial: Trial) -> bool:
            held = sum(one.how.most_requests for one in (*running.values(), trial))
            affordable = limit is None or self.requests + held <= limit
            return len(running) < self.concurrency and affordable and not self._halted.is_set()

        while True:
            while waiting and may_start(waiting[0]):
                trial = waiting.popleft()
                running[self._submit(pool, trial)] = trial
            if stopping := self._stop_button.is_set():
                ended = wait(running, GRACE).done
            else:  # Windows cannot interrupt a longer wait
                ended = wait(running, 0.1, FIRST_COMPLETED).done
            for future in ended:
                self._take(running.pop(future), future.result(), waiting)
                report()
            if stopping or not (running or ended):
                break
        if self._done < len(self.trials):
            reached = say("trials.limit" if limit else "trials.only_saved", limit=limit)
            self._end(Stopped(say("engine.stopped") if self._halted.is_set() else reached))

    def _submit(self, pool: ThreadPoolExecutor, trial: Trial) -> Future[Ended]:
        if not IN_BROWSER:
            return pool.submit(copy_context().run, self._run_one, trial)
        future = Future[Ended]()  # a browser has no threads
        future.set_result(self._run_one(trial))
        return future

    def _take(self, trial: Trial, ended: Ended, waiting: deque[Trial]) -> None:
        result, requests = ended
        self.requests += requests
        if isinstance(result, StopError):
            return self._end(result)
        trial.result, self._done = result, self._done + 1
        if trial.answered:
            self._failures = 0
        # Once the server has answered anything, a refusal is about that request alone.
        elif result.cause != "refused" or not any(other.answered for other in self.trials):
            self._failures += 1
            if trial.info.live:  # these cases may be the cause, so move on to others
                waiting.rotate(-(len(waiting) // 3))
        if self._failures >= MOST_FAILURES_IN_A_ROW and waiting:
            self._end(EngineError(result.error))

    def _end(self, reason: CourseError) -> None:
        self.stop = self.stop or reason
        self._halted.set()

    def _run_one(self, trial: Trial) -> Ended:
        with (
            scope(sample=trial.sample, stop=self._halted),
            measure() as used,
            capture_exchanges() as exchanges,
        ):
            try:
                result = Result(
                    **trial.attempt(),
                    requests=used.requests,
                    input_tokens=used.input_tokens,
                    output_tokens=used.output_tokens,
                    seconds=time.perf_counter() - used.started,
                    model_version=used.model_version,
                    source=used.source,
                    server=trial.info.address,
                    round=self._round,
                    replies=[
                        entry_of(one.call, one.response, one.info) for one in exchanges if not one.error
                    ],
                )
                if self.store and trial.info.live and result.status != "missing":
                    self.store.save(trial, result)
            except StopError as error:
                return error, used.requests
        return result, used.requests

    def _record_saved(self) -> None:
        """A recording must also hold the replies that were not asked for again."""
        for trial in self.trials:
            if trial.result.date and (recordings := trial.llm.recordings):
                for entry in trial.result.replies:
                    kept = recordings.find(Call(entry["model"], entry["request"], sample=trial.sample))
                    if all(other["response"] != entry["response"] for other in kept):
                        recordings.add(entry | {"sample": trial.sample}, trial.info.redact)


def _from_saved(trial: Trial, saved: Result) -> Result:
    """What today's arm makes of the saved replies. Missing, if it now asks something else."""
    if saved.requests and not saved.replies:  # its outcome is all there is, and that cannot go in a recording
        return Result() if trial.llm.recordings else saved
    if trial.how.whole:
        return saved
    engine = ReplayEngine(Replies(saved.replies), replace(trial.info, live=False, source=saved.source))
    try:
        with scope(engine_override=engine, sample=trial.sample, listeners=(), stop=None):
            return replace(saved, **trial.attempt())
    except ReplayMiss:
        return Result()


def _clear_up(pool: ThreadPoolExecutor, lock: sqlite3.Connection | None, later: bool) -> None:
    """The lock is kept until the last reply under way is saved, so that no other run pays for it again."""

    def clear_up() -> None:
        pool.shutdown()
        if lock:
            lock.close()

    if later:
        start_thread(clear_up)
    else:
        clear_up()
