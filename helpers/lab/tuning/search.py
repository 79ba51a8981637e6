"""`tune`'s search: the adapter for the gepa package."""

import json
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from pydantic import create_model

from ...base.errors import EngineError, InputError, SetupError
from ...base.messages import say
from ...engines import LLM
from ...engines.shared.structured import ask
from ..descriptions.design import Design
from ..descriptions.measures import Judged
from ..files.inquiries import Inquiries, Inquiry
from ..trials.experiment import Experiment, Report
from ..variants.edits import Variant
from .parts import Parts
from .privacy import RareWords, without_quotes

MINIBATCH = 8
PARTS_A_ROUND = 4
_Proposal: Any = create_model("Proposal", description=(str, ...))


class Search:
    """gepa's adapter and its stopping rule. `design` has one variant, A, and the inquiries that may be searched.

    `spent` counts a request once, whether it was sent or found saved. So a resumed search retraces its steps.
    """

    def __init__(self, design: Design, reflector: LLM, options: dict[str, Any]) -> None:
        self.design, self.reflector, self.options = design, reflector, options
        rows = Inquiries(design.inquiries)
        public = json.dumps(design.bodies["A"], ensure_ascii=False)
        hide = RareWords((f"{row.text} {row.required} {row.expected}" for row in rows), public)
        self.parts = Parts(design.variants["A"], design.graders["A"], str if rows.shipped else hide)
        self.spent = self.rounds = self.filtered = 0
        self._scored: dict[tuple[str, str], Judged] = {}
        self._read: dict[str, Judged] = {}  # the latest trial of each inquiry whose failures may be read
        self._tried: Counter[str] = Counter()
        self._error: BaseException | None = None

    def run(
        self, reading: list[Inquiry], judging: list[Inquiry], budget: int, sent: Callable[[], int]
    ) -> tuple[Variant, list[float]]:
        """The best variant, and the score on `judging` of each that gepa kept."""
        self._room: Callable[[], int] = lambda: budget - max(self.spent, sent()) - MINIBATCH - len(judging)

        def over(_: object) -> bool:
            self.rounds += 1  # a round can cost nothing, when gepa proposes what it has tried
            return bool(self._error) or self._room() <= MINIBATCH or self.rounds > budget // 4

        options: Any = {"adapter": self, "stop_callbacks": over, "logger": self, "module_selector": "all"}
        options["skip_perfect_score"] = not self.design.measure.own  # nobody has said what its best score is
        found: Any = optimize(
            self.parts.start, reading, judging, reflection_minibatch_size=MINIBATCH, **options
        )
        if self._error:
            raise self._error
        return self.parts.variant(found.best_candidate), found.val_aggregate_scores

    def evaluate(
        self, batch: Sequence[Inquiry], candidate: dict[str, str], capture_traces: bool = False
    ) -> Any:
        name = json.dumps(candidate)
        if new := {inquiry.text: inquiry for inquiry in batch if (name, inquiry.text) not in self._scored}:
            design = self.design.with_variant(self.parts.variant(candidate), [*new.values()])
            report = self._run(design.experiment())
            if not (report.scored or self._scored):  # a later candidate that rambles only loses
                raise SetupError(report.fault)
            for row in report.rows:
                self._scored[name, row.trial.unit] = row.detail or Judged(row.trial.case)
        scored = [self._scored[name, inquiry.text] for inquiry in batch]
        if crashed := [trial.crash for trial in scored if trial.crash]:
            raise InputError(say("result.crashed", name="A", detail=crashed[0], count=len(crashed)))
        seen = [trial.value for trial in self._scored.values() if trial.value is not None]
        worst, best = min([0.0, *seen]), max(seen, default=0.0)
        if self.design.measure.own:  # on a scale of the user's, a reply is good once it has beaten another
            scored = [
                replace(trial, satisfies=trial.value == best > min(seen, default=best)) for trial in scored
            ]
        scores = [worst if trial.value is None else trial.value for trial in scored]
        return EvaluationBatch(scored, scores, scored if capture_traces else None)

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
        if not prompts:
            return {}
        reflecting = Experiment([*prompts.values()], {"reflection": _reflect}, lambda _: None, first_repeat=0)
        try:
            rows = self._run(reflecting, self.reflector).rows
        except BaseException as error:  # gepa would log it and go on
            self._error = error
            raise
        proposed = {}
        for part, row in zip(prompts, rows, strict=True):
            said = " ".join((row.trial.outcome or "").split())
            kept = without_quotes(said, [row.text for row in self.design.inquiries])
            proposed[part] = kept or candidate[part]
            self.filtered += len(kept) < len(said.replace("`", ""))
        return proposed

    def _run(self, experiment: Experiment, llm: LLM | None = None) -> Report:
        """A refused inquiry counts against every candidate alike. Any other gap ends the search, to be resumed."""
        report: Report = experiment.run(llm or self.design.llms["A"], **self.options)
        self.spent += len(report.rows)
        if failed := [
            row for row in report.rows if not row.trial.answered and row.trial.result.cause != "refused"
        ]:
            raise report.stop or EngineError(failed[0]["error"])
        if report.stop:
            raise report.stop
        return report

    def log(self, message: str) -> None:
        """A logger that hides gepa's progress messages."""


def _reflect(prompt: str, llm: LLM) -> str:
    return str(ask(llm, prompt, _Proposal).description)
