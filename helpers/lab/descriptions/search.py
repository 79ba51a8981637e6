"""What the gepa package needs in order to search a schema's descriptions. Every request is a saved trial."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from pydantic import create_model

from ...base.checks import is_enum, is_model
from ...base.errors import EngineError, InputError
from ...base.messages import say
from ...engines import LLM
from ...engines.structured import ask
from ..files.inquiries import Inquiry
from ..trials.runner import conduct
from ..trials.trial import Batch, Trial
from ..variants.edits import Variant, reword
from ..variants.outline import list_slot, slots
from ..variants.wire import flatten, request_body
from .design import Design, Scored
from .measures import Measure, task_types

MINIBATCH = 8
_LONGEST = 900  # characters in a description: every request pays for them
_Proposal: Any = create_model("Proposal", description=(str, ...))
_REFLECT = """A model turns a customer's inquiry into a plan, as JSON that follows a schema. The task types are: {types}.
You are improving the description of the schema's field `{field}`. Its job is to {job}. It now reads:
"<curr_param>"

Here are inquiries, the task types that the model chose, and what was wrong:
<side_info>
Write a better description of `{field}`, in at most 80 words, so that the model stops making these mistakes.
State general rules. Do not quote or mention these inquiries."""


def texts_of(variant: Variant) -> dict[str, str]:
    """The descriptions that bear on which tasks a plan has: each enum's, and the list's. Failing those, all."""
    every, lists = slots(variant.schema), []
    with suppress(InputError):
        lists.append(list_slot(variant.schema))
    chosen = [
        *(slot for slot in every if is_enum(slot.info.annotation) or "Literal" in str(slot.info.annotation)),
        *lists,
    ]
    return {
        slot.path: (slot.info.annotation.__doc__ or "")
        if is_enum(slot.info.annotation) or is_model(slot.info.annotation)
        else slot.description
        for slot in chosen or every
    }


class Search:
    """gepa's adapter, its reflecting model and its stopping rule.

    `spent` counts a request once, whether it was sent or found saved. So a resumed search retraces its steps.
    """

    propose_new_texts = None

    def __init__(
        self, seed: Variant, llm: LLM, reflector: LLM, measure: Measure, options: dict[str, Any]
    ) -> None:
        self.seed, self.llm, self.reflector, self.measure, self.options = (
            seed,
            llm,
            reflector,
            measure,
            options,
        )
        self.start, self.spent, self.rounds = texts_of(seed), 0, 0
        self._scored: dict[tuple[str, str], Scored] = {}
        self._fault: BaseException | None = None

    def run(self, reading: list[Inquiry], judging: list[Inquiry], budget: int) -> tuple[Variant, list[float]]:
        """The best variant, and the score on `judging` of each that gepa kept."""
        flat = flatten(request_body(self.seed, self.llm))
        types = ", ".join(
            str(value) for path, values in flat.items() if path.endswith("enum") for value in values
        )
        lists = {slot.path for slot in slots(self.seed.schema) if "list" in str(slot.info.annotation)}
        jobs = ("say, for each task type by name, when it is needed", "say how many tasks a plan should have")
        a_round = 2 * MINIBATCH + 1 + len(judging)

        def over(_: object) -> bool:
            self.rounds += 1  # a round can cost nothing, when gepa proposes what it has tried
            return bool(self._fault) or self.spent + a_round > budget or self.rounds > budget // 4

        found: Any = optimize(
            self.start,
            reading,
            judging,
            adapter=self,  # type: ignore[arg-type]
            reflection_lm=self.reflect,  # type: ignore[arg-type]
            reflection_prompt_template={
                path: _REFLECT.format(types=types, field=path.rpartition(".")[2], job=jobs[path in lists])
                for path in self.start
            },
            reflection_minibatch_size=MINIBATCH,
            stop_callbacks=over,  # type: ignore[arg-type]
            logger=self,
        )
        if self._fault:
            raise self._fault
        return self.variant(found.best_candidate), found.val_aggregate_scores

    def variant(self, texts: Mapping[str, str]) -> Variant:
        variant = self.seed
        for path, text in texts.items():
            variant = reword(variant, path, text) if text != self.start[path] else variant
        return variant

    def evaluate(
        self, batch: Sequence[Inquiry], candidate: dict[str, str], capture_traces: bool = False
    ) -> Any:
        name = json.dumps(candidate)
        if new := [inquiry for inquiry in batch if (name, inquiry.text) not in self._scored]:
            design = Design.of({"A": self.variant(candidate)}, new, self.llm, self.measure)
            design.listed = False
            for result in design.run(lambda _, batch: self._whole(batch), **self.options).results:
                self._scored[name, result.unit] = design.scored(result)
        scored = [self._scored[name, inquiry.text] for inquiry in batch]
        if crashed := [trial.crash for trial in scored if trial.crash]:
            raise InputError(say("result.crashed", name="A", detail=crashed[0], count=len(crashed)))
        return EvaluationBatch(
            scored, [trial.score or 0.0 for trial in scored], scored if capture_traces else None
        )

    def make_reflective_dataset(
        self, candidate: Any, eval_batch: Any, components_to_update: list[str]
    ) -> Any:
        return dict.fromkeys(components_to_update, [_feedback(trial) for trial in eval_batch.trajectories])

    def reflect(self, prompt: str) -> str:
        trial = Trial(
            prompt, "reflection", 0, None, lambda: ask(self.reflector, prompt, _Proposal).description
        )
        try:
            result = conduct([trial], self.reflector, self._whole, **self.options).results[0]
        except BaseException as error:  # gepa would log it and go on
            self._fault = error
            raise
        text = (
            " ".join(str(result.outcome).replace("`", "").split())[:_LONGEST] if result.status == "ok" else ""
        )
        return f"```\n{text}\n```"

    def _whole(self, batch: Batch) -> Batch:
        """A refused inquiry counts against every candidate alike. Any other gap ends the search, to be resumed."""
        self.spent += len(batch.results)
        if failed := [
            result for result in batch.results if result.status == "missing" and result.cause != "refused"
        ]:
            raise batch.stop or EngineError(failed[0].error)
        return batch

    def log(self, message: str) -> None:
        """gepa's running commentary is not shown."""


def _feedback(trial: Scored) -> dict[str, str]:
    got, needed = [] if trial.plan is None else task_types(trial.plan), trial.inquiry.required or frozenset()
    extra = (
        set(got) - needed - (trial.inquiry.optional or frozenset())
        if trial.inquiry.required is not None
        else set()
    )
    faults = [
        *(f"{kind} was needed and is missing." for kind in sorted(needed - set(got))),
        *(f"{kind} was not needed." for kind in sorted(extra)),
    ]
    verdict = "Right." if trial.score else " ".join(faults) or "Wrong."
    return {"Case": f"{trial.inquiry.text} -> {', '.join(map(str, got)) or 'no task'}. {verdict}"}
