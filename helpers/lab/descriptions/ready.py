"""Experiments that are ready to run. Each changes one thing, and measures what that thing should control."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from ...base.cards import Card, Displayable, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.shipped import recorded
from ...planning.schema import Plan
from ..files.inquiries import Inquiries
from ..files.loading import load_inquiries
from ..variants.edits import Variant, revise
from ..variants.wire import request_diff
from .comparison import compare
from .study import BASELINE, KOREAN, ONLY_ASKED

SIZE = 40
LONGER = "이 작업으로 확인할 내용을 이유와 방법까지 담아 세 문장 이상으로 자세하게"
_IN_ENGLISH = {
    "tasks": "The tasks, listed in the order to do them (1 to 4)",
    "instruction": "What this task is to check, in one sentence",
    "depends_on_previous": "Whether it can start only once it has an earlier task's result",
}
# name: (the arguments of `revise` that make B, the measure, whether it needs inquiries with several tasks)
_DESIGNS: dict[str, tuple[dict[str, Any], str, bool]] = {
    "only_asked": ({"descriptions": {"tasks": ONLY_ASKED}}, "correct", False),
    "definitions": ({"enum_doc": KOREAN}, "correct", False),
    "instruction": ({"descriptions": {"instruction": LONGER}}, "instruction_length", False),
    "depends_on_previous": (
        {"descriptions": {"depends_on_previous": "앞선 작업의 결과가 조금이라도 도움이 될 수 있으면 true"}},
        "dependency_rate",
        True,
    ),
    "tasks": ({"descriptions": {"tasks": "먼저 할 일부터 차례로 적은 작업들 (5~8개)"}}, "task_count", True),
    "no_descriptions": ({"no_descriptions": True}, "instruction_length", False),
    "english": ({"descriptions": _IN_ENGLISH}, "correct", False),
    "field_order": ({"order": ["instruction", "task_type", "depends_on_previous"]}, "correct", False),
}
# These are arms of the study, so their recordings are its own: (the recording, B's name in it).
STUDIED = {
    "only_asked": ("study_8b", "reworded"),
    "definitions": ("study", "defined"),
    "no_descriptions": ("study", "no descriptions"),
}


@dataclass(frozen=True)
class Experiment(Displayable):
    name: str
    edits: Mapping[str, Any]  # B is revise(Plan, **edits)
    measure: str
    several_tasks: bool  # whether it runs on the inquiries that need several tasks

    @property
    def question(self) -> str:
        return say(f"lab.ready_{self.name}")

    @property
    def variants(self) -> dict[str, Variant]:
        return {"A": Variant(Plan), "B": Variant(revise(Plan, **self.edits))}

    @property
    def inquiries(self) -> Inquiries:
        every = load_inquiries()
        return Inquiries(
            [i for i in every if i.kind == "multi" or not self.several_tasks][:SIZE], every.source
        )

    def run(self, llm: LLM | None = None, *, inquiries: Any = None, **options: Any) -> Any:
        """`compare` on this experiment. It takes the same options, such as dry_run=True.

        With no arguments and no model connected, it is `replay()`.
        """
        if llm is None and inquiries is None and not options and not current().real:
            return self.replay()
        chosen = self.inquiries if inquiries is None else inquiries
        options.setdefault("measure", self.measure)
        return compare(self.variants, chosen, llm, **options)

    def replay(self, **options: Any) -> Any:
        """A real model's recorded run of this experiment. It sends nothing."""
        if self.name not in STUDIED:
            return self.run(recorded("ready"), **options)
        recording, arm = STUDIED[self.name]
        variants = dict(zip([BASELINE, arm], self.variants.values(), strict=True))
        options.setdefault("measure", self.measure)
        return compare(variants, load_inquiries().half("test"), recorded(recording), **options)

    def card(self) -> Card:
        diff = request_diff(*self.variants.values())
        return Card(
            self.question, [*diff.blocks(), Text(f'measure="{self.measure}"')], say("lab.diff_source")
        )


class Experiments(Displayable, dict[str, Experiment]):
    def __missing__(self, name: str) -> Experiment:
        raise InputError(say("lab.unknown_experiment", name=name, names=", ".join(self)))

    def card(self) -> Card:
        rows = [[name, experiment.question, experiment.measure] for name, experiment in self.items()]
        headers = [say("lab.name"), say("lab.question"), say("lab.measure")]
        return Card(say("lab.ready"), [Table(headers, rows)])


def ready_experiments() -> Experiments:
    """The ready experiments by name. `ready_experiments()["english"].run()` runs one."""
    return Experiments({name: Experiment(name, *design) for name, design in _DESIGNS.items()})
