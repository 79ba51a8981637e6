"""What `compare` and `evaluate` share: variants on inquiries, one Planner call a trial.

A trial's outcome is the reply's text, and it is parsed and scored each time it is read. So a new measure or
a mended validator costs no request.
"""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import asdict, dataclass, field, replace
from functools import partial
from typing import Any

from pydantic import BaseModel, ValidationError

from ...base.checks import check_integer
from ...base.errors import InputError, ReplyError, describe_error
from ...base.messages import say
from ...engines import LLM
from ...engines.shared.engine import Json
from ...engines.shared.scope import capture_exchanges
from ...planning.planner import PROMPT, SYSTEM, make_plan
from ..files.columns import listed
from ..files.inquiries import Inquiries, Inquiry, as_inquiries
from ..trials.runner import Report, run_experiment
from ..trials.store import digest
from ..trials.trial import Batch, Cost, Result, Trial
from ..variants.edits import Variant
from ..variants.outline import computed, has_shop_types, is_plan, slots
from ..variants.tuned import is_tuned
from ..variants.wire import RequestDiff, diff_of, request_body
from .grading import Grade, Grader, check_expected, grader_for, normalize_labels
from .measures import Measure


@dataclass(frozen=True)
class Scored:
    inquiry: Inquiry
    result: Result
    plan: BaseModel | None
    grade: Grade
    score: float | None
    crash: str = ""  # what the schema's own code raised on this reply, which says nothing about the reply

    @property
    def status(self) -> str:
        if self.result.status == "missing" or self.crash:
            return "unjudged" if self.crash else "missing"
        return "invalid" if self.plan is None else "ok"

    @property
    def content(self) -> Any:
        """The plan as data, which compares equal across copies of a class and orders of its fields."""
        return self.result.outcome if self.plan is None else self.plan.model_dump(mode="json")


@dataclass(frozen=True)
class Seat:
    number: int
    seats: int
    positions: dict[str, int]  # of every inquiry in the whole experiment
    experiment: str  # a digest of its requests, inquiries, labels and measure


@dataclass
class Design:
    variants: dict[str, Variant]  # each with its llm
    bodies: dict[str, Json]
    inquiries: dict[str, Inquiry]
    measure: Measure
    repeats: int = 1
    notes: list[str] = field(default_factory=list)
    listed: bool = True  # among the saved experiments
    label_field: str | None = None
    graders: dict[str, Grader] = field(default_factory=dict)
    seat: Seat | None = None

    def __post_init__(self) -> None:
        first, *others = self.variants
        self.llms: dict[str, LLM] = {name: v.llm for name, v in self.variants.items() if v.llm}
        self.diffs: dict[str, RequestDiff] = {
            name: diff_of(
                self.variants[first],
                self.bodies[first],
                self.variants[name],
                self.bodies[name],
                (first, name),
            )
            for name in others
        }
        self.notes += [f"{name}: {warning}" for name, diff in self.diffs.items() for warning in diff.warnings]
        self.plans = all(is_plan(variant.schema) for variant in self.variants.values())
        for name, variant in self.variants.items():
            if (variant.system == SYSTEM or variant.prompt == PROMPT) and not has_shop_types(variant.schema):
                self.notes.append(say("lab.shops_prompt", name=name))
        self.notes += self._unreachable_labels() if self.measure.label else []

    @classmethod
    def of(
        cls,
        variants: Mapping[str, Variant],
        inquiries: Iterable[Any],
        llm: LLM,
        measure: Measure,
        repeats: int = 1,
        field: str | None = None,
    ) -> "Design":
        """No request is spent on an inquiry that would count twice, or that the measure cannot score."""
        given = as_inquiries(inquiries)
        if not (scorable := [inquiry for inquiry in given if measure.applies_to(inquiry)]):
            raise InputError(" ".join([*given.notes, say(f"lab.needs_{measure.label}")]))
        graders = {
            name: grader_for(v.schema, scorable, field, bool(measure.label)) for name, v in variants.items()
        }
        choices = [*dict.fromkeys(choice for grader in graders.values() for choice in grader.choices)]
        usable: dict[str, Inquiry] = {}
        clashes = sum(
            usable.setdefault(one.text, one).clashes(one) for one in normalize_labels(scorable, choices)
        )
        if measure.label:
            for name, variant in variants.items():
                check_expected(variant.schema, graders[name], [*usable.values()])
            labels = {label for inquiry in usable.values() for label in inquiry.required or ()}
            # A Planner may lack a type on purpose, as the chapter's lacks refunds. That only gets a note.
            limited = all(
                grader.choices and not is_plan(variants[name].schema) for name, grader in graders.items()
            )
            if limited and (odd := sorted(labels - set(choices))):
                raise InputError(
                    say("lab.bad_values", field=graders[[*variants][0]].label, values=listed(odd))
                )
        left_out = {
            "unlabelled": len(given) - len(scorable),
            "duplicates": len(scorable) - len(usable) - clashes,
        }
        notes = [say(f"lab.{why}", count=n, measure=measure.name) for why, n in left_out.items() if n]
        notes += [*given.notes, *[say("files.conflicts", count=clashes)] * bool(clashes)] * bool(
            measure.label
        )
        return cls(
            {name: replace(variant, llm=variant.llm or llm) for name, variant in variants.items()},
            {name: request_body(variant, llm) for name, variant in variants.items()},
            usable,
            measure,
            check_integer("repeats", repeats, 1, 1000),
            notes,
            label_field=field,
            graders=graders,
        )

    def for_seat(self, seat: Any) -> "Design":
        """This seat's share. The inquiries are dealt out in turn, so every seat gets a similar mix."""
        if not isinstance(seat, tuple | list) or len(seat) != 2:
            raise InputError(say("room.bad_seat"))
        seats = check_integer("seat[1]", seat[1], 1, len(self.inquiries))
        number, saved = check_integer("seat[0]", seat[0], 1, seats), self._saved()
        whole = digest(
            [[*self.bodies.values()], *(saved[k] for k in ("inquiries", "measure", "repeats", "field"))]
        )
        own = dict([*self.inquiries.items()][number - 1 :: seats])
        positions = {text: at for at, text in enumerate(self.inquiries)}
        design = replace(self, inquiries=own, seat=Seat(number, seats, positions, whole[:8]))
        design.notes = [*dict.fromkeys([say("room.one_share", number=number, seats=seats), *design.notes])]
        return design

    def run(self, report: Callable[["Design", Batch], Report], **options: Any) -> Report | Cost:
        trials = [
            Trial(
                text,
                name,
                repeat,
                self.bodies[name],
                partial(_reply, text, variant),
                llm=variant.llm,
                shared=True,
            )
            for text in self.inquiries
            for repeat in range(1, self.repeats + 1)
            for name, variant in self.variants.items()
        ]
        llms = [*self.llms.values()]
        leaving = dict.fromkeys(
            line for llm in llms for line in Inquiries(self.inquiries.values()).notice(llm)
        )
        saved = self._saved() if self.listed and not options.get("dry_run") else None
        return run_experiment(
            trials, llms[0], partial(report, self), notes=[*self.notes, *leaving], design=saved, **options
        )

    def scored(self, result: Result) -> Scored:
        inquiry, plan, crash = self.inquiries[result.unit], None, ""
        if result.status == "ok" or result.cause == "invalid":
            try:
                plan = self.variants[result.variant].schema.model_validate_json(result.outcome)
            except ValidationError:
                pass
            except Exception as error:
                crash = describe_error(error)
        grade = self.graders[result.variant].grade(plan, inquiry)
        if crash or result.status == "missing":
            return Scored(inquiry, result, None, grade, None, crash)
        score = self.measure.score(plan, inquiry, result.input_tokens + result.output_tokens, grade)
        return Scored(inquiry, result, plan, grade, score)

    def _saved(self) -> Json:
        def described(name: str, variant: Variant) -> Json:
            llm, owners = self.llms[name], dict.fromkeys(slot.owner for slot in slots(variant.schema))
            checks = [owner.__pydantic_decorators__ for owner in owners]
            return {
                "schema": variant.schema.model_json_schema(),
                "validators": [
                    n for check in checks for n in (*check.field_validators, *check.model_validators)
                ]
                + computed(variant.schema),
                "tuned": is_tuned(variant.schema),
                "system": variant.system,
                "prompt": variant.prompt,
                "request": self.bodies[name],
                "model": llm.identity,
                "temperature": llm.temperature,
                "server": llm.answering.address,
            }

        return {
            "variants": {name: described(name, variant) for name, variant in self.variants.items()},
            "inquiries": [
                {k: sorted(v) if isinstance(v, frozenset) else v for k, v in asdict(inquiry).items()}
                for inquiry in self.inquiries.values()
            ],
            "measure": self.measure.name,
            "own_measure": self.measure.own,
            "repeats": self.repeats,
            "field": self.label_field,
        }

    def _unreachable_labels(self) -> list[str]:
        labels = {label for inquiry in self.inquiries.values() for label in inquiry.required or ()}
        return [
            say("lab.unreachable_labels", name=name, labels=", ".join(sorted(unreachable)))
            for name, grader in self.graders.items()
            if grader.choices and (unreachable := labels - set(grader.choices))
        ]


def _reply(text: str, variant: Variant) -> str:
    with capture_exchanges() as exchanges:
        try:
            make_plan(text, schema=variant)
        except ReplyError as error:
            if error.text or error.cause != "invalid" or not exchanges[-1].text:
                raise  # otherwise a validator crashed, and the reply is judged when it is read
    return exchanges[-1].text
