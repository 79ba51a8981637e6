"""What `compare`, `evaluate` and `tune` share: variants on inquiries, one Planner call a trial.

A trial's outcome is the reply's text, and it is parsed and graded each time it is read. So a new measure or
a mended validator costs no request.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from statistics import fmean
from typing import Any

from pydantic import ValidationError

from ...base.checks import Count, checked
from ...base.errors import InputError, ReplyError, describe_error
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shared.engine import Json
from ...engines.shared.scope import capture_exchanges
from ...planning.planner import PROMPT, SYSTEM, make_plan
from ..files.inquiries import Inquiries, Inquiry, as_inquiries
from ..grading.baselines import baseline_marks
from ..grading.grader import Grader, refusal
from ..grading.reading import Unreadable
from ..trials.cautions import Quoting
from ..trials.experiment import Experiment, Report
from ..trials.results import Scored
from ..trials.trial import Arm, Trial, digest
from ..variants.edits import Variant
from ..variants.examples import SHOWN, Examples
from ..variants.outline import outline_of
from ..variants.wire import RequestDiff, diff_of, request_body
from .measures import MEASURES, Judged, Measure
from .stored import StoredDesign, StoredInquiry, StoredVariant


@dataclass(frozen=True)
class Seat:
    number: int
    seats: int
    whole: "Design"
    positions: dict[str, int]  # of every inquiry in the whole experiment
    experiment: str  # a digest of its requests, inquiries, labels and measure


@dataclass(frozen=True, kw_only=True)
class Design:
    variants: Mapping[str, Variant]  # each with its llm
    bodies: Mapping[str, Json]
    graders: Mapping[str, Grader]
    inquiries: Sequence[Inquiry]
    measure: Measure
    field: str | None
    repeats: int
    notes: Sequence[str]
    source: str = ""  # the user's file
    upload: Json | None = None
    seat: Seat | None = None

    @classmethod
    def of(
        cls,
        variants: Mapping[str, Variant],
        inquiries: Iterable[Any],
        llm: LLM | None,
        measure: Measure,
        field: str | None = None,
        repeats: int = 1,
    ) -> "Design":
        """No request is spent on an inquiry that would count twice, or that the measure cannot score."""
        given = as_inquiries(inquiries)
        usable, notes = _usable(given, measure)
        for name, variant in variants.items():
            outline = outline_of(variant.schema)
            if not measure.fits(outline):
                raise InputError(say("measure.no_field", name=measure.name, schema=outline.name))
            if (variant.system == SYSTEM or variant.prompt == PROMPT) and not outline.has_shop_types:
                notes.append(say("lab.shops_prompt", name=name))
        graders = {name: _grader(variant, usable, field, measure) for name, variant in variants.items()}
        llm = current(llm)
        variants = {name: _with_read_examples(variant, field) for name, variant in variants.items()}
        return cls(
            variants={name: replace(variant, llm=variant.llm or llm) for name, variant in variants.items()},
            bodies={name: request_body(variant, llm) for name, variant in variants.items()},
            graders=graders,
            inquiries=[*map(next(iter(graders.values())).as_read, usable)],
            measure=measure,
            field=field,
            repeats=repeats,
            source="" if given.shipped else given.source.partition(" · ")[0],
            notes=[*notes, *_grading_notes(variants, graders)],
        )

    @cached_property
    def llms(self) -> dict[str, LLM]:
        return {name: current(variant.llm) for name, variant in self.variants.items()}

    @cached_property
    def plans(self) -> bool:
        return all(outline_of(variant.schema).is_plan for variant in self.variants.values())

    @cached_property
    def diffs(self) -> dict[str, RequestDiff]:
        a, *others = self.variants
        return {
            b: diff_of(self.variants[a], self.bodies[a], self.variants[b], self.bodies[b], (a, b))
            for b in others
        }

    @cached_property
    def baselines(self) -> dict[str, dict[str, bool]]:
        """Whether each gets each inquiry right. The nearest row is sought among the examples, if a variant has any."""
        if self.seat:
            return self.seat.whole.baselines
        if self.measure is not MEASURES["correct"]:
            return {}
        name = max(reversed([*self.variants]), key=lambda name: bool(self.variants[name].examples))
        variant, grader = self.variants[name], self.graders[name]
        if variant.examples:
            field = grader.label.slot.path if grader.label else None
            grader = Grader(variant.schema, [*variant.examples.rows, *self.inquiries], field)
        return baseline_marks(grader, self.inquiries, variant.examples)

    def with_variant(self, variant: Variant, inquiries: Sequence[Inquiry]) -> "Design":
        """A rewording of the first variant, alone, on some of the inquiries."""
        name = next(iter(self.variants))
        variants, bodies = {name: variant}, {name: request_body(variant, variant.llm)}
        return replace(self, variants=variants, bodies=bodies, inquiries=inquiries, notes=())

    @checked
    def for_seat(self, *, seat: tuple[Count, Count]) -> "Design":
        """This seat's share. The inquiries are dealt out in turn, so every seat gets a similar mix."""
        number, seats = seat
        if not number <= seats <= len(self.inquiries):
            raise InputError(say("room.bad_seat"))
        stored = self.stored()
        whole = digest(
            [[*self.bodies.values()], *(stored[k] for k in ("inquiries", "measure", "repeats", "field"))]
        )
        return replace(
            self,
            inquiries=self.inquiries[number - 1 :: seats],
            notes=[say("room.one_share", number=number, seats=seats), *self.notes],
            seat=Seat(
                number,
                seats,
                self,
                {inquiry.text: at for at, inquiry in enumerate(self.inquiries)},
                whole[:8],
            ),
        )

    def stored(self) -> Json:
        return StoredDesign(
            variants={
                k: StoredVariant.of(v, self.bodies[k], self.llms[k].info) for k, v in self.variants.items()
            },
            inquiries=[*map(StoredInquiry.of, self.inquiries)],
            measure=self.measure.name,
            own_measure=self.measure.own,
            repeats=self.repeats,
            field=self.field,
            upload=self.upload,
        ).model_dump(by_alias=True, warnings=False)

    def experiment(
        self, report: Callable[["Design", Scored], Report] | None = None, listed: bool = False
    ) -> Experiment:
        """If it is `listed`, saved_experiments() has it afterwards."""
        warnings = [f"{name}: {warning}" for name, diff in self.diffs.items() for warning in diff.warnings]
        return Experiment(
            self.inquiries,
            {name: self._arm(name) for name in self.variants},
            self._score,
            measure=self.measure.name,
            repeats=self.repeats,
            rate=self.measure.rate,
            controls=[name for name, diff in self.diffs.items() if diff.same],
            measures_form=self.measure.name == "valid",
            notes=[*self.notes, *warnings],
            cost_notes=self._cost_notes(),
            design=self.stored if listed else None,
            report=partial(report, self) if report else Report,
        )

    def _arm(self, name: str) -> Arm:
        variant = self.variants[name]
        shown = (lambda inquiry: variant.examples.shown_for(inquiry.text)) if variant.examples else None
        return Arm(
            run=partial(_reply, variant), spec=self.bodies[name], spec_of=shown, whole=True, llm=variant.llm
        )

    def _cost_notes(self) -> list[str]:
        notes = []
        for name, variant in self.variants.items():
            rows = variant.examples.rows if variant.examples else []
            if rows:
                characters = round(fmean(len(variant.examples.shown_for(one.text)) for one in self.inquiries))
                words: Json = {"name": name, "shown": min(SHOWN, len(rows)), "count": len(rows)}
                notes.append(say("lab.examples_cost", characters=characters, **words))
            notes += Inquiries([*self.inquiries, *rows]).notice(self.llms[name])
        return [*dict.fromkeys(notes)]

    def _score(self, trial: Trial) -> Json:
        result, plan, crash = trial.result, None, ""
        if result.status == "ok" or result.cause == "invalid":
            try:
                plan = self.variants[trial.arm].schema.model_validate_json(result.outcome)
            except ValidationError:
                pass
            except Exception as error:
                crash = describe_error(error)
        grade = self.graders[trial.arm].grade(plan, trial.case)
        judged = Judged(
            trial.case, result.outcome, plan, grade, result.input_tokens + result.output_tokens, crash
        )
        value = (
            self.measure.of(judged)
            if not crash and (plan is not None or self.measure.reads_invalid)
            else None
        )
        return {
            "status": "unjudged" if crash else "invalid" if plan is None else "ok",
            "measure": self.measure.name,
            "value": value,
            "expected": _expected(trial.case),
            "task_types": "|".join(grade.got),
            **({"wrong_fields": "|".join(grade.wrong)} if self.graders[trial.arm].fields else {}),
            "reply": result.outcome,
            "error": crash or (result.error if plan is None else ""),
            "detail": replace(judged, value=value, satisfies=value is True),
        }


def _expected(inquiry: Inquiry) -> Any:
    return "|".join(sorted(inquiry.required)) if inquiry.required is not None else inquiry.expected


def _usable(given: Inquiries, measure: Measure) -> tuple[list[Inquiry], list[str]]:
    if not (scorable := [inquiry for inquiry in given if measure.applies_to(inquiry)]):
        raise InputError(" ".join([*given.notes, say(f"lab.needs_{measure.label}")]))
    usable: dict[str, Inquiry] = {}
    clashes = sum(usable.setdefault(inquiry.text, inquiry).clashes(inquiry) for inquiry in scorable)
    left_out = {"unlabelled": len(given) - len(scorable), "duplicates": len(scorable) - len(usable) - clashes}
    notes = [say(f"lab.{why}", count=count, measure=measure.name) for why, count in left_out.items() if count]
    if measure.label:
        notes += given.notes
        if clashes:
            notes.append(say("files.conflicts", count=clashes))
    return [*usable.values()], notes


def _grader(variant: Variant, inquiries: Sequence[Inquiry], field: str | None, measure: Measure) -> Grader:
    """If the measure needs no labels, ones that do not fit the schema are left unscored."""
    if measure.label:
        return Grader(variant.schema, inquiries, field)
    try:
        grader = Grader(variant.schema, inquiries, field)
        if not (grader.label and grader.label.unread):
            return grader
    except InputError:
        pass
    return Grader(variant.schema, [], field)


def _with_read_examples(variant: Variant, field: str | None) -> Variant:
    """Examples are read as strictly as the rows that are scored, and show each answer as the schema spells it."""
    if not variant.examples:
        return variant
    grader = Grader(variant.schema, variant.examples.rows, field)
    _grading_notes({"": variant}, {"": grader})
    return replace(variant, examples=Examples([*map(grader.as_example, variant.examples.rows)]))


def _grading_notes(variants: Mapping[str, Variant], graders: Mapping[str, Grader]) -> list[str]:
    """A label that no variant can give is refused, unless they are plans: a Planner may lack a type on purpose."""
    notes: list[str] = []
    fields = {name: grader.label for name, grader in graders.items() if grader.label}
    for name, field in fields.items():
        outline = outline_of(variants[name].schema)
        for label, inquiry in field.unread.items():
            if not outline.is_plan and all(label in other.unread for other in fields.values()):
                raise refusal(inquiry, "", field.slot, Unreadable(label))
        if field.unread and not outline.computed:
            notes.append(
                Quoting(say("lab.unreachable_labels", name=name, labels=", ".join(sorted(field.unread))))
            )
    if unscored := max(grader.unscored for grader in graders.values()):
        notes.append(say("grading.unscored", count=unscored))
    return notes


def _reply(variant: Variant, inquiry: Inquiry, llm: LLM) -> str:
    with capture_exchanges() as exchanges:
        try:
            make_plan(inquiry.text, llm, schema=variant)
        except ReplyError as error:
            if error.text or error.cause != "invalid" or not exchanges[-1].text:
                raise  # otherwise a validator crashed, and the reply is judged when it is read
    return exchanges[-1].text
