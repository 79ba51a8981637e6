"""Experiments that are ready to run. Each changes one thing, and measures what that thing should control.

The arms of the study in docs/results.md come first. They were fixed before it was run, so do not change them.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from ...base.cards import Card, Displayable, Table, Text
from ...base.errors import InputError
from ...base.messages import say
from ...engines import LLM, current
from ...engines.connect import recorded
from ...planning.planner import SYSTEM
from ...planning.schema import Plan
from ..files.inquiries import Inquiries
from ..files.loading import load_inquiries
from ..trials.cost import OrCost
from ..variants.edits import Variant, revise, reword
from ..variants.tuned import TUNED_PLANNER
from ..variants.wire import request_body, request_diff
from .comparison import compare
from .reports import Comparison

KOREAN = (
    "주문조회: 고객 자신의 주문, 배송, 환불이 어떻게 되고 있는지 찾아본다. "
    "정책확인: 기간, 비용, 조건, 방법 같은 가게의 규정을 확인한다. "
    "재고확인: 상품, 색상, 사이즈가 남았는지, 언제 다시 들어오는지 본다. "
    "티켓생성: 취소, 반품, 교환, 변경 요청이나 불량 신고를 담당자에게 넘긴다."
)
ENGLISH = (
    "주문조회: look up how the customer's own order, delivery or refund stands. "
    "정책확인: check the shop's rules, such as periods, fees, conditions and procedures. "
    "재고확인: see whether a product, colour or size is left, or when it comes back. "
    "티켓생성: pass a request to cancel, return, exchange or change, or a report of a fault, to the staff."
)
ONE_TASK = "먼저 할 일부터 차례로 적은 작업들 (1~4개). 대부분의 문의는 작업 하나로 충분하다"
PARAPHRASE = {
    "tasks": "실행할 순서에 맞춰 나열한 작업 목록 (1~4개)",
    "instruction": "이 작업에서 알아볼 것을 문장 하나로",
    "depends_on_previous": "이전 작업의 결과가 있어야만 착수할 수 있는가",
}
ONLY_ASKED = (
    "Only the tasks that the customer explicitly asked for. Most inquiries need exactly ONE task. "
    "Add a second only if they ask a second thing. Empty for a greeting or off-topic message."
)
BASELINE = "chapter"


def arms_8b() -> dict[str, Variant]:
    """The three Planners that the 8B model ran. Each of the last two is paired with the first."""
    return {
        BASELINE: Variant(Plan),
        "reworded": Variant(reword(Plan, "tasks", ONLY_ASKED)),
        "tuned": TUNED_PLANNER,
    }


def arms() -> dict[str, tuple[Variant, str]]:
    """Each arm, and the arm from which it differs in one thing."""
    korean = revise(Plan, enum_doc=KOREAN)
    return {
        BASELINE: (Variant(Plan), ""),
        "no descriptions": (Variant(revise(Plan, no_descriptions=True)), BASELINE),
        "paraphrase": (Variant(revise(Plan, descriptions=PARAPHRASE)), BASELINE),
        "one task": (Variant(reword(Plan, "tasks", ONE_TASK)), BASELINE),
        "defined": (Variant(korean), BASELINE),
        "in English": (Variant(revise(Plan, enum_doc=ENGLISH)), "defined"),
        "in system": (Variant(Plan, system=f"{SYSTEM}\n{KOREAN}"), "defined"),
        "instruction first": (Variant(revise(korean, order=["instruction"])), "defined"),
    }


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
class Ready(Displayable):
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

    @cached_property
    def requests(self) -> list[Any]:
        return [request_body(variant) for variant in self.variants.values()]

    @property
    def inquiries(self) -> Inquiries:
        every = load_inquiries()
        return Inquiries(
            [i for i in every if i.kind == "multi" or not self.several_tasks][:SIZE], every.source
        )

    def run(self, llm: LLM | None = None, *, inquiries: Any = None, **options: Any) -> Comparison | OrCost:
        """`compare` on this experiment. It takes the same options, such as dry_run=True.

        With no arguments and no model connected, it is `replay()`.
        """
        if llm is None and inquiries is None and not options and not current().real:
            return self.replay()
        chosen = self.inquiries if inquiries is None else inquiries
        options.setdefault("measure", self.measure)
        return compare(self.variants, chosen, llm, **options)

    def replay(self, **options: Any) -> Comparison:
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


class Shelf(Displayable, dict[str, Ready]):
    def __missing__(self, name: str) -> Ready:
        raise InputError(say("lab.unknown_experiment", name=name, names=", ".join(self)))

    def card(self) -> Card:
        rows = [[name, experiment.question, experiment.measure] for name, experiment in self.items()]
        headers = [say("lab.name"), say("lab.question"), say("lab.measure")]
        return Card(say("lab.ready"), [Table(headers, rows)])


def ready_experiments() -> Shelf:
    """The ready experiments by name. `ready_experiments()["english"].run()` runs one."""
    return Shelf({name: Ready(name, *design) for name, design in _DESIGNS.items()})
