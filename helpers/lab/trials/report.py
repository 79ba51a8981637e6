"""What every experiment's result has: rows, rates with their intervals, and an export."""

import copy
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from datetime import UTC, date, datetime
from pathlib import Path
from typing import Any

from ...base.cards import BLUE, PERCENT, Block, Card, Chart, Displayable, Table, Text, chart, page
from ...base.checks import require_installed
from ...base.messages import say
from ..files.export import write_file, write_rows
from .stats import wilson
from .trial import Batch, Result


@dataclass(frozen=True)
class Rate:
    passed: int
    total: int
    units: int = 0  # how many different cases those are, when some are repeats

    @property
    def interval(self) -> tuple[float, float]:
        # Repeats of one case are not independent, so the interval is as wide as the number of cases makes it.
        units = self.units or self.total
        return wilson(self.passed * units / self.total if self.total else 0, units)

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.passed}/{self.total} ({low * 100:.0f}–{high:.0%})" if self.total else "–"


def draw(rates: Mapping[str, Mapping[str, Rate]], source: str) -> Chart:
    def paint(drawn: Any) -> None:
        panels = drawn.subplots(1, len(rates), sharey=True, squeeze=False)[0]
        for panel, (title, by_arm) in zip(panels, rates.items(), strict=True):
            for row, rate in enumerate(by_arm.values()):
                if rate.total:
                    panel.barh(row, rate.passed / rate.total, height=0.62, color=BLUE, alpha=0.55)
                    panel.plot(
                        rate.interval, [row, row], color="black", linewidth=1.2, marker="|", clip_on=False
                    )
                    panel.text(
                        rate.interval[1] + 0.04, row, f"{rate.passed}/{rate.total}", va="center", fontsize=9.5
                    )
            panel.set_title(title, loc="left", fontsize=11)
            panel.set(xlim=(0, 1.32), xticks=[0, 0.5, 1])  # with room for the count beside a full bar
            panel.spines["bottom"].set_bounds(0, 1)
            panel.xaxis.set_major_formatter(PERCENT)
            panel.set_yticks(range(len(by_arm)), list(by_arm))
        panels[0].invert_yaxis()

    lines = [
        f"{title}: " + "; ".join(f"{arm} {rate}" for arm, rate in by_arm.items())
        for title, by_arm in rates.items()
    ]
    size = max(7, 2.3 * len(rates)), 1.3 + 0.4 * max(map(len, rates.values()))
    return chart(paint, size, "\n".join(lines), f"{say('trials.whiskers')}\n{source}")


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
        require_installed("to_frame()")
        import pandas

        return pandas.DataFrame(self.rows())

    def _rate_chart(self, rates: Mapping[str, Mapping[str, Rate]]) -> Chart:
        return draw(rates, self.source)

    def export(self, path: str | Path, *, texts: bool = False) -> Path:
        """Write the rows to a .csv, .xlsx or .jsonl file, or a report that stands alone to an .html file."""
        if Path(path).suffix.lower() in (".html", ".htm"):
            return self.write_page(path, self.card().title, texts=texts)
        return write_rows(self.rows, path)

    def write_page(
        self, path: str | Path, title: str, first: Sequence[Block] = (), texts: bool = False
    ) -> Path:
        dates = [say("result.sampled", days=" – ".join(self._days))] if self._days else []
        holds = say("result.with_texts" if texts else "result.no_texts")
        when = Text(" ".join([*dates, say("result.exported", today=date.today()), holds]), "muted")
        blocks = self._page() if texts else self._figures()
        return write_file(path, page(title, [when, *first, *blocks]).encode(errors="replace"))

    def _figures(self) -> list[Block]:
        bare = copy.copy(self)
        bare.notes = [say("result.notes_left_out", count=len(self.notes))] if self.notes else []
        vars(bare)["by_kind"] = {}
        return [bare.card()]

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
