"""Where the code runs. The browser edition's Python has no threads, sockets, numpy, matplotlib or pandas."""

import contextvars
import shutil
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

IN_BROWSER: bool = sys.platform == "emscripten"
INSTALLED = (Path(__file__).resolve().parents[1] / "_course").is_dir()  # as a package, so with no run.py

# What to type for the course's commands. Windows may have a `python` that only opens its Store; macOS has none.
_PYTHONS = ("py", "python") if sys.platform == "win32" else ("python", "python3")
COMMAND = "haru" if INSTALLED else f"{next(filter(shutil.which, _PYTHONS), 'python')} run.py"


def tell_page(waiting: bool | str) -> None:
    """Tell a browser's page whether Python is waiting, or what to say of the wait."""
    if IN_BROWSER:
        getattr(import_module("js"), "haruWaiting", bool)(waiting)


@contextmanager
def page_notice() -> Iterator[None]:
    """In a browser, have the page say that Python is waiting. Python itself can show nothing until the wait ends."""
    tell_page(True)
    try:
        yield
    finally:
        tell_page(False)


def start_thread(job: Callable[[], None]) -> threading.Thread:
    """Start it on a thread, in a copy of this context. In a browser it has ended by the time this returns."""
    thread = threading.Thread(target=contextvars.copy_context().run, args=(job,), daemon=True)
    if IN_BROWSER:
        thread.run()
    else:
        thread.start()
    return thread
