"""What the course's widgets share: a static form, and work that runs while Stop stays pressable."""

import threading
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from ..base.cards import Card, Text
from ..base.errors import in_words
from ..engines.scope import scope


def error_card(error: Exception) -> Card:
    return Card("", [Text(in_words(error))], tone="bad")


class Panel(widgets.VBox):  # type: ignore[misc]
    """A widget that a saved notebook, which has no kernel behind it, shows as `static()`."""

    def __init__(self) -> None:
        super().__init__(layout=widgets.Layout(max_width="940px"))
        self.status = widgets.HTML()  # a quota's countdown
        self.stopping = threading.Event()
        self._job: threading.Thread | None = None

    def static(self) -> Card:
        raise NotImplementedError

    def _repr_mimebundle_(self, **options: Any) -> dict[str, Any]:
        return {**super()._repr_mimebundle_(**options), **self.static()._repr_mimebundle_()}

    @property
    def busy(self) -> bool:
        return self._job is not None and self._job.is_alive()

    def start(self, work: Callable[[], None], finish: Callable[[Exception | None], None]) -> None:
        """Run `work` on a thread, then `finish` with its error, if any. A second press meanwhile is ignored."""

        def countdown(line: str) -> None:
            self.status.value = Text(line).html() if line else ""

        def job() -> None:
            failure = None
            try:
                with scope(stop=self.stopping, on_wait=countdown):
                    work()
            except Exception as error:  # a thread's traceback would go to a log that no learner reads
                failure = error
            finish(failure)

        if not self.busy:
            self.stopping.clear()
            self._job = threading.Thread(target=job, daemon=True)
            self._job.start()

    def wait(self, timeout: float | None = None) -> None:
        """Block until the work that a button started is over."""
        if self._job:
            self._job.join(timeout)
