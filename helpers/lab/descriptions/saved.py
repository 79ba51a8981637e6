"""Experiments that were run on a live model, to reopen, resume or export after a restart."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...base.cards import Card, Displayable, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.replay import ReplayEngine
from ...engines.shared.engine import EngineInfo, Json
from ...engines.shared.recordings import Replies
from ..files.inquiries import Inquiry
from ..trials.cautions import Quoting
from ..trials.results import Rows
from ..trials.store import TrialStore
from ..variants.edits import Variant
from ..variants.wire import flatten, request_body
from .design import Design
from .measures import MEASURES, Given, as_measure
from .reports import Comparison, Evaluation
from .stored import StoredDesign, StoredModel


class Saved(Displayable):
    def __init__(self, id: str, date: str, design: Json, done: int, total: int) -> None:
        self.id, self.date, self.done, self.total = id[:8], date[:16].replace("T", " "), done, total
        self.stored = stored = StoredDesign.model_validate(design)
        self.measure = None if stored.own_measure else stored.measure
        self.model = ", ".join(dict.fromkeys(variant.model.model for variant in stored.variants.values()))

    @property
    def variants(self) -> dict[str, Variant]:
        """As they were, without their validators."""
        return {name: stored.variant() for name, stored in self.stored.variants.items()}

    @property
    def inquiries(self) -> list[Inquiry]:
        return [stored.inquiry() for stored in self.stored.inquiries]

    @property
    def about(self) -> str:
        """The variants' names, and what is new in the last."""
        sent = [flatten(variant.request) for variant in self.stored.variants.values()]
        new = [str(value) for path, value in sent[-1].items() if value != sent[0].get(path)]
        return ", ".join(self.stored.variants) + (f": {' '.join(new[0].split())[:60]}" if new else "")

    def result(self, measure: Given | None = None) -> Any:
        """What is saved so far, scored anew. It needs no key and sends nothing."""
        llms = {
            name: LLM(ReplayEngine(Replies(()), _info(v.model))) for name, v in self.stored.variants.items()
        }
        return self._run(llms, measure, max_requests=0, on_progress=lambda _: None)

    def resume(self, *llms: LLM, measure: Given | None = None, **options: Any) -> Any:
        """Run what is left, on the last `connect()` or on those given. It takes the options of `compare`."""
        chosen = {}
        for name, stored in self.stored.variants.items():
            was = _info(stored.model)
            if not (
                fitting := [llm for llm in map(current, llms or [None]) if llm.info.identity == was.identity]
            ):
                how = f'connect("{was.name}", model="{was.model}", temperature={was.temperature})'
                cap = f", HARU_MAX_TOKENS={was.max_tokens}" if was.max_tokens else ""
                raise InputError(say("lab.other_model", how=how + cap))
            if request_body(stored.variant()) != stored.request:
                raise InputError(say("lab.cannot_rebuild", name=name))
            chosen[name] = min(fitting, key=lambda llm: llm.info.address != was.address)
        return self._run(chosen, measure, **options)

    def export(self, path: str | Path, *, texts: bool = False) -> Path:
        written: Path = self.result().export(path, texts=texts)
        return written

    def _run(self, llms: dict[str, LLM], measure: Given | None, **options: Any) -> Any:
        stored, notes = self.stored, list[str]()
        lost = [
            *dict.fromkeys(name for v in stored.variants.values() if not v.tuned for name in v.validators)
        ]
        if measure is None and stored.own_measure:
            notes.append(say("lab.measure_not_saved", name=stored.measure))
        if lost:
            notes.append(say("lab.validators_not_saved", names=", ".join(lost)))
        how = as_measure(measure or ("valid" if stored.own_measure or "tasks" in lost else stored.measure))
        variants = {name: replace(variant, llm=llms[name]) for name, variant in self.variants.items()}
        llm = next(iter(llms.values()))
        try:
            design = Design.of(variants, self.inquiries, llm, how, stored.field, stored.repeats)
        except InputError as error:
            if measure:
                raise
            design = Design.of(variants, self.inquiries, llm, MEASURES["valid"], None, stored.repeats)
            notes.append(Quoting(say("lab.labels_not_read", detail=error)))
        bodies = {name: variant.request for name, variant in stored.variants.items()}
        design = replace(design, bodies=bodies, notes=[*notes, *design.notes])
        return design.experiment(Comparison if len(llms) > 1 else Evaluation).run(llm, **options)

    def card(self) -> Card:
        return _card([self])


def _info(model: StoredModel) -> EngineInfo:
    source = say("engine.by_host", model=model.model, address=model.address)
    return EngineInfo(source=source, real=True, live=True, **model.model_dump())


def _card(found: Sequence[Saved]) -> Card:
    rows = [[n, s.date, s.about, s.model, f"{s.done}/{s.total}"] for n, s in enumerate(found)]
    body = Table(say("lab.saved_headers").split("|"), rows) if rows else Text(say("lab.none_saved"))
    return Card(say("lab.saved"), [body])


def saved_experiments() -> Rows:
    """Every `compare` and `evaluate` on a live model, the latest first: `.result()`, `.resume()`, `.export(path)`."""
    return Rows((Saved(**row) for row in TrialStore({}).experiments()), "", _card)
