"""What a learner sees during a wait: one line, which counts and is then wiped."""

import itertools
import math
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from ...base.messages import say
from ...base.runtime import IN_BROWSER, start_thread, tell_page
from .scope import current_scope, raise_if_stopped

SLOW = 4.0  # seconds without a reply before a learner is told


class StatusLine:
    """One thread speaks for all that are waiting."""

    def __init__(self) -> None:
        self._printing, self._notice_lock = threading.Lock(), threading.Lock()

    @contextmanager
    def slow_notice(self) -> Iterator[None]:
        """In a cell or a widget, say so when a reply is slow. An experiment has its own progress bar."""
        around, over = current_scope(), threading.Event()

        def watch() -> None:
            show, speaking = around.on_wait or _print_status, False
            for seconds in itertools.count(round(SLOW)) if not over.wait(SLOW) else ():
                if (
                    around.stop and around.stop.is_set()
                ):  # this request may never end, and the next one needs its own notice
                    break
                speaking = speaking or self._notice_lock.acquire(blocking=False)
                if speaking:
                    show(_line("engine.wait_reply", seconds))
                if over.wait(1):
                    break
            if speaking:
                show("")
                self._notice_lock.release()

        if IN_BROWSER or around.sample or not (around.on_wait or _in_notebook()):
            yield
            return
        watcher = start_thread(watch)
        try:
            yield
        finally:
            over.set()
            watcher.join()

    def count_down(self, until: float, message: str) -> None:
        # In a browser Stop ends Python, which could then never wipe a line of its own.
        show = tell_page if IN_BROWSER else current_scope().on_wait or _print_status
        # One thread counts down for all. Pacing of under a second is not worth a line.
        visible = message != "engine.wait_pace" or until - time.monotonic() >= 1
        speaking, shown = False, 0
        try:
            while (left := until - time.monotonic()) > 0:
                raise_if_stopped()
                speaking = speaking or (visible and self._printing.acquire(blocking=False))
                if speaking and shown != math.ceil(left):
                    shown = math.ceil(left)
                    show(_line(message, shown))
                time.sleep(min(left, 0.1))  # short sleeps: on Windows a long wait cannot be interrupted
        finally:
            if speaking:
                self._printing.release()
                show("")


def _line(message: str, seconds: int) -> str:
    # ■ interrupts a cell, and does not reach the thread behind a widget.
    button = IN_BROWSER or current_scope().on_wait
    return say(message, seconds=seconds, stop=say("engine.stop_button") if button else "■")


def _in_notebook() -> bool:
    return type(sys.stdout).__module__.startswith(("ipykernel", "pyodide_kernel"))


def _print_status(line: str) -> None:
    # A notebook paints stderr red, and the wiped line would stay behind as an empty red bar.
    stream = sys.stdout if _in_notebook() else sys.stderr
    # Within 80 columns, Hangul's double width included: a line that wraps cannot be written over.
    print(f"\r{line} " if line else f"\r{'':<79}\r", end="", file=stream, flush=True)
