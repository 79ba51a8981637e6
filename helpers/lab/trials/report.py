"""The shape of every experiment's result: rows, a frame and an export."""

from collections.abc import Iterable, Mapping, Sequence
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from ...base.cards import Block, Card, Chart, Displayable, Table, Text, page
from ...base.checks import not_in_browser
from ...base.messages import say
from ..files.export import write_file, write_rows
from .rates import Rate, draw
from .trial import Batch, Result


class Rows(Displayable, list[dict[str, Any]]):
    """A list of dicts. `.rows` and `.rows()` are both in use, so calling it gives the list again."""

    def __init__(self, rows: Iterable[dict[str, Any]], source: str) -> None:
        super().__init__(rows)
        self.source = source

    def __call__(self) -> list[dict[str, Any]]:
        return [dict(row) for row in self]

    def _repr_pretty_(self, printer: Any, _: bool) -> None:
        printer.text(str(self))  # or IPython saves the whole list as the card's plain text

    def card(self) -> Card:
        return Card(
            "", [Table(list(self[0]), [list(row.values()) for row in self])] if self else [], self.source
        )


class Report(Displayable):
    def __init__(self, batch: Batch, rows: Iterable[dict[str, Any]]) -> None:
        self.source, self.real, self.notes = batch.source, batch.engine.real, batch.notes
        self.requests, self.missing, self.complete = batch.requests, batch.missing, not batch.missing
        self.stopped = batch.stop is not None  # before every trial was tried
        self.rows = Rows(rows, self.source)
        today = str(datetime.now(UTC).date())
        days = sorted(
            r.date[:10] or today for r in batch.results if batch.engine.live and r.status != "missing"
        )
        self._days = [*dict.fromkeys(days[:1] + days[-1:])]

    def to_frame(self) -> Any:
        """The rows as a pandas DataFrame."""
        not_in_browser("to_frame()")
        import pandas

        return pandas.DataFrame(self.rows())

    def _rate_chart(self, rates: Mapping[str, Mapping[str, Rate]]) -> Chart:
        return draw(rates, self.source)

    def export(self, path: str | Path) -> Path:
        """Write the rows to a .csv, .xlsx or .jsonl file, or a report that stands alone to an .html file."""
        if Path(path).suffix.lower() in (".html", ".htm"):
            return self.write_page(path, self.card().title)
        return write_rows(self.rows, path)

    def write_page(self, path: str | Path, title: str, first: Sequence[Block] = ()) -> Path:
        dates = [say("result.sampled", days=" – ".join(self._days))] if self._days else []
        when = Text(" ".join([*dates, say("result.exported", today=date.today())]), "muted")
        return write_file(path, page(title, [when, *first, *self._page()]).encode(errors="replace"))

    def _page(self) -> list[Block]:
        return [self.card(), self.rows.card()]

    save = export

    def __repr__(self) -> str:
        return str(self)


def cost_columns(result: Result, batch: Batch) -> dict[str, Any]:
    """What every experiment's rows end with."""
    return {
        "input_tokens": result.input_tokens,
        "output_tokens": result.output_tokens,
        "seconds": round(result.seconds, 3) if batch.engine.timed else None,
        "model_version": result.model_version,
        "server": result.server,
        "source": result.source or batch.source,
    }
