"""`tune`'s search: the adapter for the gepa package, what the reflecting model is told, and what is kept of its answer."""

import json
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, cast

from gepa.api import optimize
from gepa.core.adapter import EvaluationBatch
from pydantic import create_model

from ...base.errors import EngineError, InputError
from ...base.messages import say
from ...engines import LLM
from ...engines.shared.structured import ask
from ..files.inquiries import Inquiries, Inquiry
from ..trials.runner import run_trials
from ..trials.trial import Batch, Trial
from ..variants.edits import Variant, reword
from ..variants.outline import list_slot, slots
from ..variants.wire import request_body
from .design import Design, Scored
from .grading import Grader
from .privacy import RareWords, without_quotes

_EXAMPLES = 4  # of each kind of mistake
_REFLECT = """A model reads a message and answers in JSON that follows a schema.
You are improving {part}. It now reads: "{now}"

{cases}

Write a better one, {job}, in at most {words} words. State a general rule. Do not quote these messages."""


class Parts:
    """A schema's wording, in parts that change one at a time. "path" is a description, and "path=label" the
    line in it that defines one label."""

    def __init__(self, seed: Variant, grader: Grader, hide: Callable[[str], str]) -> None:
        self.hide = hide
        self.seed, self.grader, every = seed, grader, {slot.path: slot for slot in slots(seed.schema)}
        paths = [*grader.fields.values(), *[grader.label] * (grader.label in every)]
        with suppress(InputError):  # the list's own description says how many to give
            paths += [list_slot(seed.schema).path] * bool(grader.label)
        self.start: dict[str, str] = {}
        for path in dict.fromkeys(paths or every):
            slot = every[path]
            lines = (
                (slot.info.annotation.__doc__ or "") if slot.has_docstring else slot.description
            ).splitlines()
            for label in slot.choices:
                line = next((line for line in lines if line.strip().startswith(f"{label}:")), None)
                self.start[f"{path}={label}"] = line.strip()[len(label) + 1 :].strip() if line else ""
                lines = [other for other in lines if other is not line]
            self.start[path] = "\n".join(lines)

    def variant(self, texts: Mapping[str, str]) -> Variant:
        variant = self.seed
        for path in dict.fromkeys(
            part.partition("=")[0] for part in texts if texts[part] != self.start[part]
        ):
            labels = (
                (part[len(path) + 1 :], text) for part, text in texts.items() if part.startswith(f"{path}=")
            )
            lines = [texts[path], *(f"{label}: {text}" for label, text in labels if text)]
            variant = reword(variant, path, "\n".join(filter(None, lines)))
        return variant

    def mistakes(self, trial: Scored) -> dict[str, tuple[str, str]]:
        """For each part that bears on a wrong reply: the kind of mistake, and what happened."""
        if trial.score:
            return {}
        grade, text = trial.grade, json.dumps(self.hide(trial.inquiry.text)[:400], ensure_ascii=False)
        found: dict[str, tuple[str, str]] = {}
        needed = sorted(trial.inquiry.required or ())
        story = f"{text} needs {self.hide(str(needed))}, and got {self.hide(str(grade.got))}."
        for kind, labels in (("It was missed", grade.missed), ("It was given wrongly", grade.extra)):
            found |= {f"{self.grader.label}={label}": (kind, story) for label in labels}
        for name, (expected, got, right) in grade.fields.items():
            if not right:
                found[self.grader.fields[name]] = (
                    "Wrong values",
                    f"{text} needs {self.hide(repr(expected))}, and got {self.hide(repr(got))}.",
                )
        story = (
            story
            if grade.missed or grade.extra
            else f"{text} got {self.hide(str(trial.result.outcome))}"[:900]
        )
        if grade.missed or grade.extra or not found:
            whole = [
                part for part in self.start if "=" not in part and part not in self.grader.fields.values()
            ]
            found |= dict.fromkeys(whole or (() if found else self.start), ("Wrong answers", story))
        return {part: mistake for part, mistake in found.items() if part in self.start}

    def prompt(self, part: str, now: str, trials: Sequence[Scored]) -> str:
        """`trials` come newest first."""
        path, _, label = part.partition("=")
        cases: dict[str, list[str]] = {}
        for trial in trials:
            if mistake := self.mistakes(trial).get(part):
                cases.setdefault(mistake[0], []).append(mistake[1])
            elif label in (trial.inquiry.required or ()):
                cases.setdefault("It was given rightly", []).append(
                    json.dumps(self.hide(trial.inquiry.text)[:400], ensure_ascii=False)
                )
        shown = "\n".join(f"{kind}:\n- " + "\n- ".join(some[:_EXAMPLES]) for kind, some in cases.items())
        if label:
            what, job = (
                f"the definition of the label `{label}`",
                "which says when it applies and when it does not",
            )
        elif path in self.grader.fields.values():
            what, job = (
                f"the description of the field `{path}`",
                "which says what value to give, and in what form",
            )
        else:
            what, job = (
                f"the description of the field `{path}`",
                "which says how many to give, and when to give none",
            )
        return _REFLECT.format(part=what, now=now, cases=shown, job=job, words=25 if label else 50)


MINIBATCH = 8
PARTS_A_ROUND = 4
_Proposal: Any = create_model("Proposal", description=(str, ...))


class Search:
    """gepa's adapter and its stopping rule. `design` has one variant, A, and the inquiries that may be searched.

    `spent` counts a request once, whether it was sent or found saved. So a resumed search retraces its steps.
    """

    def __init__(self, design: Design, reflector: LLM, options: dict[str, Any]) -> None:
        self.design, self.reflector, self.options = design, reflector, options
        rows = Inquiries(design.inquiries.values())
        public = json.dumps(design.bodies["A"], ensure_ascii=False)
        hide = RareWords((f"{row.text} {row.required} {row.expected}" for row in rows), public)
        self.parts = Parts(design.variants["A"], design.graders["A"], str if rows.shipped else hide)
        self.spent = self.rounds = self.filtered = 0
        self._scored: dict[tuple[str, str], Scored] = {}
        self._read: dict[str, Scored] = {}  # the latest trial of each inquiry whose failures may be read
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
            variant = self.parts.variant(candidate)
            bodies = {"A": request_body(variant, variant.llm)}
            design = replace(
                self.design, variants={"A": variant}, bodies=bodies, inquiries=new, notes=[], listed=False
            )
            done = cast(Batch, design.run(lambda _, batch: self._whole(batch), **self.options))
            for result in done.results:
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
            results = (
                self._whole(run_trials(trials, self.reflector, **self.options)).results if trials else ()
            )
        except BaseException as error:  # gepa would log it and go on
            self._error = error
            raise
        proposed = {}
        for part, result in zip(prompts, results, strict=True):
            said = " ".join(str(result.outcome).split()) if result.status == "ok" else ""
            kept = without_quotes(said, [*self.design.inquiries])
            proposed[part] = kept or candidate[part]
            self.filtered += len(kept) < len(said.replace("`", ""))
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
        """A logger that hides gepa's progress messages."""
