"""The lab's results: the verdict, the plans that changed or failed, the export, and the saved experiments."""

from collections.abc import Callable
from pathlib import Path

import ipywidgets as widgets

from ...base.cards import Card, Folded, Text
from ...base.errors import CourseError, InputError
from ...base.messages import say
from ...lab.descriptions.reports import Comparison, SchemaReport
from ...lab.descriptions.saved import Saved, saved_experiments
from ...lab.files.export import unused_name
from ..panel import error_card
from .parts import button, row, set_visible

_PLANS_AT_A_TIME = 5


class Report:
    def __init__(self) -> None:
        self.result: SchemaReport | None = None
        self._limit = _PLANS_AT_A_TIME
        self.outdated, self.summary, self.plans, self.saved = (widgets.HTML() for _ in range(4))
        self.more, self.export = button(say("labui.more")), button(say("labui.export"))
        self.file_name = widgets.Text(
            "trials.xlsx", tooltip=say("labui.export_hint"), layout={"width": "240px"}
        )
        saving = row(say("labui.export_as"), self.file_name, self.export)
        self.box = widgets.VBox([self.outdated, self.summary, self.plans, self.more, saving, self.saved])
        self.more.layout.align_self = "flex-start"
        self.more.on_click(self._show_more)
        self.export.on_click(self._export)
        set_visible(self.box, False)

    def show(self, result: SchemaReport) -> None:
        self.result, self._limit, self.saved.value = result, _PLANS_AT_A_TIME, ""
        # A chart of the practice engine's plans would look like a finding.
        drawn = result.real and result.scored and all(result.values(name) for name in result.variants)
        self.summary.value = result.card().html() + (result.chart().html() if drawn else "")
        if result.failures() and (tables := result.tables()):
            self.summary.value += Folded(say("labui.by_label"), tables).html()
        if not result.diffs and (confusions := result.confusions()):
            self.summary.value += confusions.card().html()
        self._show_plans(result)
        set_visible(self.box, True)

    def mark_outdated(self, outdated: bool) -> None:
        self.outdated.value = Card("", [Text(say("labui.outdated"))], tone="warn").html() if outdated else ""

    def _show_plans(self, result: SchemaReport) -> None:
        def cards(limit: int) -> list[Card]:
            last = [*result.variants][-1]
            changed = [result.changed(last, limit=limit)] if isinstance(result, Comparison) else []
            return changed + ([failures.card()] if (failures := result.failures(limit=limit)) else [])

        self.plans.value = "".join(card.html() for card in cards(self._limit))
        set_visible(self.more, cards(self._limit) != cards(self._limit + 1))

    def _show_more(self, _: object) -> None:
        if self.result:
            self._limit *= 2
            self._show_plans(self.result)

    def _export(self, _: object) -> None:
        if self.result:
            try:
                path = self.result.export(_unused(self.file_name.value.strip()))
                self.saved.value = Card("", [Text(say("labui.exported", path=path))], tone="good").html()
            except CourseError as error:
                self.saved.value = error_card(error).html()


def _unused(name: str) -> Path:
    """A button never overwrites a file."""
    try:
        return unused_name(Path(name or "trials.xlsx").expanduser().absolute())
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(say("files.cannot_write", path=name, detail=error)) from error


class SavedPicker:
    def __init__(self, open: Callable[[Saved], None], resume: Callable[[Saved], None]) -> None:
        self.choice = widgets.Dropdown(tooltip=say("lab.saved"), layout={"flex": "1 1 300px"})
        self.open, self.resume = button(say("labui.open")), button(say("labui.resume"))
        self.problem, self._row = widgets.HTML(), row(say("lab.saved"), self.choice, self.open, self.resume)
        self.box = widgets.VBox([self._row, self.problem])
        self.open.on_click(lambda _: open(self.choice.value))
        self.resume.on_click(lambda _: resume(self.choice.value))
        self.refresh()

    def refresh(self) -> None:
        try:
            found, self.problem.value = list(saved_experiments()), ""
        except CourseError as error:
            found, self.problem.value = [], error_card(error).html()
        self.choice.options = [
            (f"{s.done}/{s.total} · {s.about} · {s.model} · {s.date} UTC", s) for s in found
        ]
        self.choice.index = 0 if found else None
        set_visible(self._row, found)
