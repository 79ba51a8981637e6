"""What the course's widgets share: a static form, and work that runs while Stop stays pressable."""

import sys
import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from ..base.cards import Card, Text
from ..base.errors import SetupError, describe_error
from ..base.messages import say
from ..base.runtime import IN_BROWSER
from ..engines import LLM, current
from ..engines.shared.scope import scope


def error_card(error: Exception) -> Card:
    return Card("", [Text(describe_error(error))], tone="bad")


class Panel(widgets.VBox):  # type: ignore[misc]
    """A widget that a saved notebook, which has no kernel behind it, shows as `static()`."""

    def __init__(self, llm: LLM | None) -> None:
        if widgets.__version__.startswith("7."):
            raise SetupError(say("view.old_widgets"))
        super().__init__(layout=widgets.Layout(max_width="940px"))
        self._given = llm and current(llm)
        self.status = widgets.HTML()  # a quota's countdown
        self.stopping = threading.Event()
        self._job: threading.Thread | None = None

    @property
    def llm(self) -> LLM:
        """The one that it was given, or else whatever the last `connect()` is by now."""
        return current(self._given)

    def static(self) -> Card:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), **self.static()._repr_mimebundle_()}

    def _ipython_display_(self) -> None:
        if colab := sys.modules.get("google.colab"):
            colab.output.enable_custom_widget_manager()
        # In a new kernel the widget becomes an English error that says nothing of what to do. This line stays.
        line = Text(say("view.run_again"), "muted")
        display({"text/html": line.html(), "text/plain": line.text()}, self._repr_mimebundle_(), raw=True)

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job.is_alive()

    def start(self, work: Callable[[], None], finish: Callable[[Exception | None], None]) -> None:
        """Run `work` on a thread, then `finish` with its error, if any. A second press meanwhile is ignored."""
        stopping = threading.Event()

        def countdown(line: str) -> None:
            if not stopping.is_set():
                self.status.value = Text(line).html() if line else ""

        def job() -> None:
            failure = None
            try:
                with scope(stop=stopping, on_wait=countdown):
                    work()
            except Exception as error:  # a thread's traceback would go to a log that no learner reads
                failure = error
            if self.stopping is stopping:
                finish(failure)

        if self.busy:
            return
        self.stopping = stopping
        if IN_BROWSER or "google.colab" in sys.modules:  # Colab shows no change that a thread makes
            return job()
        self._job = threading.Thread(target=job, daemon=True)
        self._job.start()

    def abandon(self) -> None:
        """Stop the work and forget it, though its request may take minutes more. Its `finish` is never called."""
        self.stopping.set()
        self.stopping, self._job, self.status.value = threading.Event(), None, ""

    def wait(self, timeout: float | None = None) -> None:
        """Block until the work that a button started is over."""
        if job := self._job:
            job.join(timeout)
