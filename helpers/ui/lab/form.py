"""Lesson 06's lab: a form in front of `revise`, `request_diff` and `compare`."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

import ipywidgets as widgets

from ...base.cards import Block, Card, Table, Text
from ...base.errors import CourseError
from ...base.messages import say
from ...engines import LLM
from ...lab.descriptions.comparison import usual_measure
from ...lab.descriptions.measures import MEASURES, Given, as_measure
from ...lab.descriptions.ready import Ready, ready_experiments
from ...lab.descriptions.reports import SchemaReport
from ...lab.descriptions.saved import Saved
from ...lab.files.inquiries import Inquiries, as_inquiries
from ...lab.files.loading import load_inquiries
from ...lab.trials.cost import Progress
from ...lab.variants.edits import Variant, as_variant, revise
from ...lab.variants.outline import outline_of
from ...lab.variants.wire import request_body, request_diff
from ...planning.planner import USUAL_PROMPT, USUAL_SYSTEM, Schema
from ...planning.schema import Plan
from ..panel import Panel, error_card
from .editor import Editor, SchemaBox
from .parts import button, copyable, heading, row, set_visible, tick
from .picker import Picker
from .report import Report, SavedPicker
from .settings import Settings


class Lab(Panel):
    def __init__(
        self, llm: LLM | None, base: Variant, inquiries: Inquiries | None, measure: Given, field: str | None
    ) -> None:
        super().__init__(llm)
        self._base, self._field = base, field
        self._lock = threading.RLock()  # a run ends on its own thread, perhaps in the middle of an edit
        self._running = self._updating = False
        self._shown_for: list[Any] | None = None  # what the form asked when the result on show came
        self._estimated_for: LLM | None = None  # the engine that the cost on show is for
        self.picker, self.report = Picker(inquiries, base.schema, self._refresh), Report()
        self.shelf, self.schema_box = SavedPicker(self._open, self._resume), SchemaBox(self._use_schema)
        self._editing = widgets.VBox()
        self._make_controls(measure)
        self._start_from(base, base)
        self.children = [
            heading(say("labui.step_edit")),
            self.schema_box.box,
            row(say("labui.start_from"), self.experiment, self.reset),
            self._editing,
            self.diff,
            self.python,
            heading(say("labui.step_choose")),
            self.picker.box,
            row(
                say("labui.count"),
                self.picker.count,
                self.picker.share,
                widgets.Label(say("labui.repeats")),
                self.repeats,
            ),
            row(say("labui.measure"), self.measure),
            row("", self.control, self.fresh),
            heading(say("labui.step_run")),
            self.cost,
            widgets.HBox([self.run, self.stop, self.bar, self.done], layout={"flex_flow": "row wrap"}),
            self.shelf.box,
            self.status,
            self.failure,
            self.report.box,
        ]
        self._refresh()

    def _make_controls(self, measure: Given) -> None:
        self.experiment = widgets.Dropdown(
            options=[(say("labui.own_edit"), "")],
            tooltip=say("labui.start_from"),
            layout={"flex": "1 1 260px"},
        )
        measures = [
            (f"{as_measure(m).name}: {as_measure(m).about}", m) for m in dict.fromkeys([measure, *MEASURES])
        ]
        self.measure = widgets.Dropdown(
            options=measures, tooltip=say("labui.measure"), layout={"flex": "1 1 260px"}
        )
        self.repeats = widgets.BoundedIntText(
            1, min=1, max=20, tooltip=say("labui.repeats"), layout={"width": "70px"}
        )
        self.control, self.fresh = tick(say("labui.control"), True), tick(say("labui.fresh"))
        self.reset = button(say("labui.reset"))
        self.run = button(say("labui.run"), button_style="primary")
        self.stop = button(say("labui.stop"), disabled=True)
        self.bar, self.done = widgets.IntProgress(), widgets.Label(layout={"height": "auto"})
        self.diff, self.python, self.cost, self.failure = (widgets.HTML() for _ in range(4))
        set_visible(self.bar, False)

        self.experiment.observe(self._load_experiment, "value")
        for control in (self.measure, self.repeats, self.control, self.fresh):
            control.observe(lambda _: self._refresh(), "value")
        self.reset.on_click(self._reset)
        self.run.on_click(self._run)
        self.stop.on_click(self._stop)
        # Clearing the output or running the cell again takes Stop away, and requests must not go on unseen.
        self._view_count = 0
        self.observe(lambda views: None if views.new else self._stop(None), "_view_count")

    def _start_from(self, a: Variant, b: Variant) -> None:
        """Make `a` the baseline, and fill the form with `b`."""
        with self._batch_update():
            self._base, self._ready = a, {}
            for name, experiment in ready_experiments().items():
                with suppress(CourseError):  # a user's schema may lack the field that it edits
                    self._ready[name] = (experiment, revise(a.schema, **experiment.edits))
            questions = [(experiment.question, name) for name, (experiment, _) in self._ready.items()]
            self.experiment.options = [(say("labui.own_edit"), ""), *questions]
            self.experiment.value = ""
            self._edit(b)

    def _edit(self, variant: Variant) -> None:
        self.editor = Editor(variant, self._refresh)
        self._editing.children = [self.editor.box]

    def _use_schema(self, variant: Variant) -> None:
        request_body(variant)  # one that the SDK refuses is refused here, and the form stays as it is
        self._field = None
        self._start_from(variant, variant)
        self.picker.use(variant.schema)
        self.measure.value = "correct"

    @property
    def variant(self) -> Variant:
        """B, as the form has it now."""
        return self.editor.variant()

    @property
    def result(self) -> SchemaReport | None:
        """What the last run returned."""
        return self.report.result

    @contextmanager
    def _batch_update(self) -> Iterator[None]:
        self._updating = True
        try:
            yield
        finally:
            self._updating = False
        self._refresh()

    def _load_experiment(self, _: object = None) -> None:
        if self._updating:
            return
        experiment, schema = self._ready.get(self.experiment.value, (None, self._base.schema))
        with self._batch_update():
            if self.editor.base is not self._base:
                self._edit(self._base)
            self.editor.fill_from(schema)
            if experiment:
                self.editor.box.selected_index = 1 if "order" in experiment.edits else 0
                self.measure.value = experiment.measure
                self.picker.suggest(experiment.several_tasks)

    def _reset(self, _: object) -> None:
        self.experiment.value = ""
        self._load_experiment()

    def _settings(self) -> Settings:
        """Raises CourseError while the form cannot be run."""
        return Settings(
            a=self._base,
            b=self.variant,
            control=self.control.value,
            inquiries=self.picker.chosen,
            measure=self.measure.value,
            repeats=self.repeats.value,
            field=self.picker.field or self._field,
            upload=self.picker.saved(),
        )

    def _asked(self) -> list[Any] | None:
        try:
            return self._settings().asked
        except CourseError:
            return None

    def _refresh(self) -> None:
        """Redraw all that follows from the form. Nothing here sends a request."""
        if self._updating:
            return
        with self._lock:
            self._estimated_for = self.llm
            set_visible(self.fresh, self.llm.info.live)
            runnable = self._show_edit() and self._show_cost()
            self.run.disabled = self._running or not runnable
            self.report.mark_outdated(self._asked() != self._shown_for)

    def _show_edit(self) -> bool:
        try:
            edited = self.variant
            diff = request_diff(self._base, edited)
        except CourseError as error:
            self.diff.value, self.python.value, self.cost.value = error_card(error).html(), "", ""
            return False
        card = diff.card()
        if diff.same:
            lines = [f"⚠ {warning}" for warning in diff.warnings] or [say("labui.no_edit")]
            card = replace(card, blocks=[Text(line) for line in lines])
        self.diff.value = card.html()
        try:
            self.python.value = copyable(say("labui.python"), edited.as_python())
        except CourseError as error:
            self.python.value = Text(str(error), "muted").html()
        return True

    def _show_cost(self) -> bool:
        try:
            settings = self._settings()
            card = settings.run(self.llm, fresh=self.fresh.value, dry_run=True).card()
        except CourseError as error:
            self.cost.value = error_card(error).html()
            return False
        if self._recorded(settings.b):
            card = Card("", [Text(say("labui.replays"))])
        elif not (self.llm.real or settings.only_scores):
            card = Card("", [Text(say("labui.not_a_model"))], tone="warn")
        if not self._running:
            self.cost.value = replace(card, title="").html()
        return True

    def _recorded(self, edited: Variant) -> Ready | None:
        """With no model: the ready experiment whose very wording the form holds, on the course's inquiries."""
        if self.llm.real or not self.picker.shipped:
            return None
        own = [request_body(self._base), request_body(edited)]
        return next((ready for ready, _ in self._ready.values() if ready.requests == own), None)

    def _run(self, _: object) -> None:
        priced = self._estimated_for
        self._refresh()
        # connect() may have been run since. Nothing goes to a server that the card did not name.
        if self.llm is not priced and self.llm.info.live:
            self.failure.value = Card("", [Text(say("labui.engine_changed"))], tone="warn").html()
            return
        if self.run.disabled:
            return
        settings, fresh, llm = self._settings(), self.fresh.value, self.llm
        recorded = self._recorded(settings.b)

        def work() -> None:
            if recorded:
                result = recorded.replay(measure=settings.measure, on_progress=self._show_progress)
            else:
                result = settings.run(llm, fresh=fresh, on_progress=self._show_progress)
            self._show(result, settings.asked)
            if not result.stop:  # or the next press would pay for the same experiment again
                self.fresh.value = False

        self._begin(work)

    def _open(self, saved: Saved) -> None:
        asked = self._asked()
        self._begin(lambda: self._show(saved.result(), asked))

    def _resume(self, saved: Saved) -> None:
        if not self._running:
            self._restore(saved)
            asked = self._asked()
            self._begin(lambda: self._show(saved.resume(self.llm, on_progress=self._show_progress), asked))

    def _restore(self, saved: Saved) -> None:
        variants = [*saved.variants.values()]
        # The form's own classes have validators, which saved ones lack.
        a = self._base if request_diff(replace(self._base, llm=None), variants[0]).same else variants[0]
        self._field = saved.stored.field
        self._start_from(a, replace(variants[-1], llm=a.llm))
        with self._batch_update():
            self.picker.restore(a.schema, saved.stored.upload, Inquiries(saved.inquiries))
            self.repeats.max = max(self.repeats.max, saved.stored.repeats)
            self.measure.value, self.repeats.value = saved.measure or self.measure.value, saved.stored.repeats
            self.control.value, self.fresh.value = len(variants) != 2, False

    def _show(self, result: SchemaReport, asked: list[Any] | None) -> None:
        self._shown_for = asked
        self.report.show(result)

    def _begin(self, work: Callable[[], None]) -> None:
        if not self._running:
            self.wait()
            self._running, self.run.disabled, self.stop.disabled = True, True, False
            self.failure.value, self.done.value, self.bar.value = "", "", 0
            self.start(work, self._finish)

    def _show_progress(self, progress: Progress) -> None:
        set_visible(self.bar, True)
        self.bar.max, self.bar.value, self.done.value = progress.total, progress.done, progress.line

    def _stop(self, _: object) -> None:
        with self._lock:
            if self._running:
                self.stopping.set()
                self.stop.disabled, self.status.value = True, Text(say("labui.stopping")).html()

    def _finish(self, error: Exception | None) -> None:
        with self._lock:
            self._running, self.stop.disabled, self.status.value = False, True, ""
            self.failure.value = error_card(error).html() if error else ""
            self.shelf.refresh()
            self._refresh()

    def static(self) -> Card:
        fields = [[slot.path, slot.description or "–"] for slot in outline_of(self._base.schema).slots]
        blocks: list[Block] = [
            Table(say("labui.static_headers").split("|"), fields),
            Text(say("labui.static"), "muted"),
        ]
        return Card(say("labui.title"), [*blocks, *([self.result.card()] if self.result else [])])


def description_lab(
    llm: LLM | None = None,
    *,
    schema: Schema | dict[str, Any] = Plan,
    system: str | None = USUAL_SYSTEM,
    prompt: str = USUAL_PROMPT,
    inquiries: Iterable[Any] | None = None,
    measure: Given | None = None,
    field: str | None = None,
) -> Lab:
    """Edit a copy of `schema`, see what would be sent, and compare the two. Nothing is sent before Run.

    The plain functions behind it are `revise`, `request_diff` and `compare`. The widget's `.variant` is the
    edited copy, and its `.result` is what `compare` returned.
    """
    base, given = as_variant(schema, system, prompt), None if inquiries is None else as_inquiries(inquiries)
    measure = usual_measure(base, given or load_inquiries()) if measure is None else measure
    as_measure(measure)  # refused here, not in a half-built form
    return Lab(llm, base, given, measure, field)
