"""What the gepa package needs in order to search a schema's descriptions. Every request is a saved trial."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from pydantic import create_model

from ...base.errors import EngineError, InputError
from ...base.messages import say
from ...engines import LLM
from ...engines.structured import ask
from ..files.inquiries import Inquiry
from ..trials.runner import conduct
from ..trials.trial import Batch, Trial
from ..variants.edits import Variant
from ..variants.wire import request_body
from .design import Design, Scored
from .proposals import Censor, Parts

MINIBATCH = 8
PARTS_A_ROUND = 4
_Proposal: Any = create_model("Proposal", description=(str, ...))


class Search:
    """gepa's adapter and its stopping rule. `design` has one variant, A, and the inquiries that may be searched.

    `spent` counts a request once, whether it was sent or found saved. So a resumed search retraces its steps.
    """

    def __init__(self, design: Design, reflector: LLM, options: dict[str, Any]) -> None:
        self.design, self.reflector, self.options = design, reflector, options
        self.parts, self.censor = (
            Parts(design.variants["A"], design.markers["A"]),
            Censor([*design.inquiries]),
        )
        self.spent = self.rounds = self.censored = 0
        self._scored: dict[tuple[str, str], Scored] = {}
        self._read: dict[str, Scored] = {}  # the latest trial of each inquiry whose failures may be read
        self._tried: Counter[str] = Counter()
        self._fault: BaseException | None = None

    def run(
        self, reading: list[Inquiry], judging: list[Inquiry], budget: int, sent: Callable[[], int]
    ) -> tuple[Variant, list[float]]:
        """The best variant, and the score on `judging` of each that gepa kept."""
        self._room: Callable[[], int] = lambda: budget - max(self.spent, sent()) - MINIBATCH - len(judging)

        def over(_: object) -> bool:
            self.rounds += 1  # a round can cost nothing, when gepa proposes what it has tried
            return bool(self._fault) or self._room() <= MINIBATCH or self.rounds > budget // 4

        options: Any = {"adapter": self, "stop_callbacks": over, "logger": self, "module_selector": "all"}
        found: Any = optimize(
            self.parts.start, reading, judging, reflection_minibatch_size=MINIBATCH, **options
        )
        if self._fault:
            raise self._fault
        return self.parts.variant(found.best_candidate), found.val_aggregate_scores

    def evaluate(
        self, batch: Sequence[Inquiry], candidate: dict[str, str], capture_traces: bool = False
    ) -> Any:
        name = json.dumps(candidate)
        if new := {inquiry.text: inquiry for inquiry in batch if (name, inquiry.text) not in self._scored}:
            variant = self.parts.variant(candidate)
            bodies = {"A": request_body(variant, variant.llm)}
            design = replace(
                self.design, variants={"A": variant}, bodies=bodies, inquiries=new, notes=[], listed=False
            )
            for result in design.run(lambda _, batch: self._whole(batch), **self.options).results:
                self._scored[name, result.unit] = design.scored(result)
        scored = [self._scored[name, inquiry.text] for inquiry in batch]
        if crashed := [trial.crash for trial in scored if trial.crash]:
            raise InputError(say("result.crashed", name="A", detail=crashed[0], count=len(crashed)))
        return EvaluationBatch(
            scored, [trial.score or 0.0 for trial in scored], scored if capture_traces else None
        )

    def make_reflective_dataset(self, candidate: Any, eval_batch: Any, components_to_update: Any) -> Any:
        """The parts behind this batch's mistakes, each with every case that has been read so far."""
        for trial in eval_batch.trajectories:
            self._read.pop(trial.inquiry.text, None)
            self._read[trial.inquiry.text] = trial
        here = {part for trial in eval_batch.trajectories for part in self.parts.mistakes(trial)}
        counts = Counter(part for trial in self._read.values() for part in self.parts.mistakes(trial))
        worst = sorted(here, key=lambda part: (-counts[part] / (1 + self._tried[part]) ** 2, part))
        chosen = worst[: max(1, min(PARTS_A_ROUND, self._room()))]
        self._tried.update(chosen)
        trials = [*reversed(self._read.values())]
        return {part: [{"prompt": self.parts.prompt(part, candidate[part], trials)}] for part in chosen}

    def propose_new_texts(self, candidate: Any, reflective_dataset: Any, components_to_update: Any) -> Any:
        prompts = {part: cases[0]["prompt"] for part, cases in reflective_dataset.items()}
        trials = [
            Trial(text, "reflection", 0, None, partial(self._reflect, text)) for text in prompts.values()
        ]
        try:
            results = conduct(trials, self.reflector, self._whole, **self.options).results if trials else ()
        except BaseException as error:  # gepa would log it and go on
            self._fault = error
            raise
        proposed = {}
        for part, result in zip(prompts, results, strict=True):
            said = " ".join(str(result.outcome).split()) if result.status == "ok" else ""
            kept = self.censor(said)
            proposed[part] = kept or candidate[part]
            self.censored += len(kept) < len(said.replace("`", ""))
        return proposed

    def _reflect(self, prompt: str) -> str:
        return str(ask(self.reflector, prompt, _Proposal).description)

    def _whole(self, batch: Batch) -> Batch:
        """A refused inquiry counts against every candidate alike. Any other gap ends the search, to be resumed."""
        self.spent += len(batch.results)
        if failed := [r for r in batch.results if r.status == "missing" and r.cause != "refused"]:
            raise batch.stop or EngineError(failed[0].error)
        return batch

    def log(self, message: str) -> None:
        """gepa's running commentary is not shown."""
