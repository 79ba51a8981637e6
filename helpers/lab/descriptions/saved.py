"""Experiments that were run on a live model, to reopen, resume or export after a restart."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.cards import Card, Displayable, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shared.engine import Engine, Json
from ..files.inquiries import Inquiry
from ..trials.store import TrialStore
from ..variants.convert import schema_from
from ..variants.edits import Variant
from ..variants.outline import is_plan
from ..variants.tuned import Topics
from ..variants.wire import flatten, request_body
from .comparison import Comparison
from .design import Design
from .evaluation import Evaluation
from .grading import Grader, grader_for
from .measures import as_measure

Measure = str | Callable[..., Any] | None


class _SavedModel(Engine):
    """The model that an experiment was run on, as far as reading its trials needs it."""

    real = live = True

    def __init__(self, saved: Json) -> None:
        self.name, _, *self._identity = saved["model"]
        self.temperature, self.address = saved["temperature"], saved["server"]

    def identity(self) -> list[Any]:
        return list(self._identity)

    def describe(self, model: str) -> str:
        return say("engine.by_host", model=model, address=self.address)


class Saved(Displayable):
    def __init__(self, id: str, date: str, design: Json, done: int, total: int) -> None:
        self.id, self.date, self.done, self.total = id[:8], date[:16].replace("T", " "), done, total
        self._design, self.field, self.repeats = design, design.get("field"), design["repeats"]
        self.measure = None if design["own_measure"] else design["measure"]
        self.model = ", ".join(dict.fromkeys(v["model"][1] for v in design["variants"].values()))

    @property
    def variants(self) -> dict[str, Variant]:
        """As they were, without their validators."""
        return {
            name: Variant(
                Topics if _is_tuned(v) else schema_from(v["schema"]), system=v["system"], prompt=v["prompt"]
            )
            for name, v in self._design["variants"].items()
        }

    @property
    def inquiries(self) -> list[Inquiry]:
        kinds = {"required": frozenset, "optional": frozenset, "order": tuple, "depends": tuple}
        rows: Any = self._design["inquiries"]
        return [
            Inquiry(**row | {k: kinds[k](row[k]) for k in kinds if row.get(k) is not None}) for row in rows
        ]

    @property
    def about(self) -> str:
        """The variants' names, and what is new in the last."""
        sent = [flatten(variant["request"]) for variant in self._design["variants"].values()]
        new = [str(value) for path, value in sent[-1].items() if value != sent[0].get(path)]
        return ", ".join(self._design["variants"]) + (f": {' '.join(new[0].split())[:60]}" if new else "")

    def result(self, measure: Measure = None) -> Any:
        """What is saved so far, scored anew. It needs no key and sends nothing."""
        absent = {
            name: LLM(_SavedModel(saved), saved["model"][1])
            for name, saved in self._design["variants"].items()
        }
        return self._run(absent, measure, max_requests=0, on_progress=lambda _: None)

    def resume(self, *llms: LLM, measure: Measure = None, **options: Any) -> Any:
        """Run what is left, on the last `connect()` or on those given. It takes the options of `compare`."""
        chosen, variants = {}, self.variants
        for name, saved in self._design["variants"].items():
            fitting = [llm for llm in map(current, llms or [None]) if llm.identity == saved["model"]]
            if not fitting:
                engine, model, cap, temperature = [*saved["model"], None][:4]
                how = f'connect("{engine}", model="{model}", temperature={temperature})'
                raise InputError(
                    say("lab.other_model", how=how + (f", HARU_MAX_TOKENS={cap}" if cap else ""))
                )
            if request_body(variants[name]) != saved["request"]:
                raise InputError(say("lab.cannot_rebuild", name=name))
            chosen[name] = min(fitting, key=lambda llm: llm.answering.address != saved["server"])
        return self._run(chosen, measure, **options)

    def export(self, path: str | Path, *, texts: bool = False) -> Path:
        written: Path = self.result().export(path, texts=texts)
        return written

    def _run(self, llms: dict[str, LLM], measure: Measure, **options: Any) -> Any:
        saved, notes = self._design, []
        if measure is None and saved["own_measure"]:
            measure, notes = "valid", [say("lab.measure_not_saved", name=saved["measure"])]
        if measure is None and any(
            "tasks" in v["validators"] and not _is_tuned(v) for v in saved["variants"].values()
        ):
            measure = "valid"  # the tasks were worked out by code that was not saved
        if checks := [
            check for v in saved["variants"].values() if not _is_tuned(v) for check in v["validators"]
        ]:
            notes.append(say("lab.validators_not_saved", names=", ".join(dict.fromkeys(checks))))
        variants, inquiries = self.variants, self.inquiries
        design = Design(
            {name: replace(variant, llm=llms[name]) for name, variant in variants.items()},
            {name: variant["request"] for name, variant in saved["variants"].items()},
            {inquiry.text: inquiry for inquiry in inquiries},
            as_measure(measure or saved["measure"]),
            saved["repeats"],
            notes,
            listed=False,
            graders={name: self._grader(variant, inquiries) for name, variant in variants.items()},
        )
        return design.run(Comparison if len(llms) > 1 else Evaluation, **options)

    def _grader(self, variant: Variant, inquiries: list[Inquiry]) -> Grader:
        found = grader_for(variant.schema, inquiries, self.field, False)
        # The saved experiment scored labels. With several enums and no `field`, it used the first enum.
        return (
            replace(found, fits=True)
            if self.measure in ("correct", "order") and is_plan(variant.schema)
            else found
        )

    def card(self) -> Card:
        return _card([self])


def _is_tuned(variant: Json) -> bool:
    """Its class comes with the course, so it can be restored."""
    return bool(variant.get("tuned", variant["schema"] == Topics.model_json_schema()))


def _card(found: Sequence[Saved]) -> Card:
    rows = [[n, s.date, s.about, s.model, f"{s.done}/{s.total}"] for n, s in enumerate(found)]
    body = Table(say("lab.saved_headers").split("|"), rows) if rows else Text(say("lab.none_saved"))
    return Card(say("lab.saved"), [body])


class SavedList(Displayable, list[Saved]):
    def card(self) -> Card:
        return _card(self)


def saved_experiments() -> SavedList:
    """Every `compare` and `evaluate` on a live model, the latest first: `.result()`, `.resume()`, `.export(path)`."""
    return SavedList(Saved(**row) for row in TrialStore().experiments())
