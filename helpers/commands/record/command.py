"""`haru record DIR`: record every lesson once, so that a class needs no key and no network."""

import math
import shutil
import tempfile
import time
from collections import Counter
from pathlib import Path
from typing import Any

from ...base.errors import CourseError, SetupError, StopError
from ...base.messages import say
from ...base.settings import KEYS
from ...engines.connect import connect, engine_of_settings
from ...engines.shared.client import LLM
from ...engines.shared.recordings import Recordings, load
from ...lab.trials.cost import seconds_a_request
from .counting import COUNTING
from .rehearsal import Notebook, NotebookRun, notebooks

TRIES = 3


def run(folder: Path, *, yes: bool = False) -> int:
    kept = Recordings(folder)
    try:
        llm, todo = _live_model(kept), notebooks()
        _show_cost(todo, kept, llm)
        if not (yes or _confirmed()):
            print(say("record.declined"))
            return 1
        kept.prepare()
    except CourseError as error:
        print(error)
        return 1
    except KeyboardInterrupt:
        print("\n" + say("record.declined"))
        return 130

    recorder = _Recorder(kept, llm)
    try:
        failed = [notebook.name.as_posix() for notebook in todo if not recorder.record(notebook)]
    except (CourseError, KeyboardInterrupt) as error:
        print(f"{error}\n" + say("record.resume", count=len(kept.files()), path=kept.folder))
        return 1 if isinstance(error, CourseError) else 130
    if failed:
        print(say("record.incomplete", names=", ".join(failed)))
        return 1
    print(
        say(
            "record.done",
            notebooks=len(todo),
            count=len(kept.files()),
            path=kept.folder,
            name=kept.folder.name,
        )
    )
    return 0


def _live_model(kept: Recordings) -> LLM:
    llm = connect(engine_of_settings(replay=False) or "practice")
    if not llm.info.live:
        raise SetupError(" ".join([*llm.notes, say("engine.record_unreal", engine=llm.engine)]))
    if others := {load(path)["model"] for path in kept.files()} - {llm.model}:
        raise SetupError(say("record.other_model", path=kept.folder, found=min(others), model=llm.model))
    return llm


def _show_cost(todo: list[Notebook], kept: Recordings, llm: LLM) -> None:
    print(say("record.counting"), flush=True)
    started, distinct = time.monotonic(), {notebook.code(): notebook for notebook in reversed(todo)}
    counts: Counter[str] = Counter()
    # On a copy of the folder, so that what is recorded already, or by an earlier lesson, is not counted.
    with tempfile.TemporaryDirectory() as scratch:
        for path in kept.files():
            shutil.copy(path, scratch)
        copy, settings = Recordings(scratch), COUNTING | {"HARU_RECORD": scratch, "HARU_MODEL": llm.model}
        for lesson in dict.fromkeys(notebook.name.stem for notebook in todo):
            before = set(copy.files())
            runs = [n.run_in_scratch(**settings) for n in distinct.values() if n.name.stem == lesson]
            # An experiment also files the replies that it reuses, and those cost no request.
            asked = {request.key for run in runs for request in run.requests}
            counts[lesson] = sum(path.name.split("-")[0] in asked for path in set(copy.files()) - before)
            # A run that ended early gives only the least that the count can be.
            print(
                f"  {lesson:<30}{counts[lesson]:>4}{'+' if any(r.problem for r in runs) else ''}", flush=True
            )
    a_run = (time.monotonic() - started) / len(distinct)
    seconds = seconds_a_request(llm, 1)
    minutes = math.ceil((counts.total() * seconds + a_run * (len(todo) + len(distinct))) / 60)
    figures: dict[str, Any] = {"requests": counts.total(), "minutes": minutes, "seconds": round(seconds, 1)}
    print(say("record.cost", model=llm.model, engine=llm.engine, **figures))


def _confirmed() -> bool:
    try:
        return input(say("record.ask")).strip().lower() in ("y", "yes", "ㅛ", "네", "예")
    except EOFError:
        return False


class _Recorder:
    def __init__(self, kept: Recordings, llm: LLM) -> None:
        self.kept, self.llm = kept, llm
        self.needed: set[str] = set()  # by the notebooks that replay so far

    def record(self, notebook: Notebook) -> bool:
        """Whether the notebook now replays. One that does so already costs no request."""
        before = len(self.kept.files())
        run = self._replay(notebook) if before else None
        if run is None or run.problem:
            run = self._live(notebook)
            if not run.problem and run.requests:
                run = self._replay(notebook)
        if run.problem:
            outcome = say("record.failed", detail=run.problem)
        else:
            self.needed |= {request.key for request in run.requests}
            outcome = say("record.replays", count=len(self.kept.files()) - before)
        print(f"  {notebook.name.as_posix():<46}{outcome}", flush=True)
        return not run.problem

    def _replay(self, notebook: Notebook) -> NotebookRun:
        # As on a learner's laptop, so that a lesson which calls a model some other way is found out.
        blank = dict.fromkeys((*KEYS, "HARU_BASE_URL", "HARU_ENGINE", "HARU_MODEL", "HARU_RECORD"), "")
        return notebook.run_in_scratch(**blank, HARU_RECORDINGS=str(self.kept.folder))

    def _live(self, notebook: Notebook) -> NotebookRun:
        settings = {"HARU_ENGINE": self.llm.engine, "HARU_MODEL": self.llm.model, "HARU_RECORDINGS": ""}
        for tries_left in reversed(range(TRIES)):
            run = notebook.run_in_scratch(**settings, HARU_RECORD=str(self.kept.folder))
            if run.fault and run.fault.stops:
                raise StopError(run.fault.error)
            if run.fault or not (run.crash and tries_left and self._move_aside(notebook, run)):
                break
        return run

    def _move_aside(self, notebook: Notebook, run: NotebookRun) -> bool:
        """Move away the reply that a cell failed on. Kept, it would fail that cell for the whole class."""
        if not run.requests or run.requests[-1].key in self.needed:
            return False
        if notebook.run_in_scratch(**COUNTING).crash == run.crash:  # the cell fails whatever the reply is
            return False
        aside = Recordings(self.kept.folder / "unusable")
        aside.prepare()
        for path in self.kept.files(run.requests[-1].key):
            path.replace(aside.folder / path.name)
        print("  " + say("record.set_aside", detail=run.crash, path=aside.folder), flush=True)
        return True
