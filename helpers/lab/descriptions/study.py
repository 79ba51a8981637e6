"""The arms of the study in docs/study.md. They were fixed before its inquiries were run, so leave them as they are."""

from ...planning.request import SYSTEM
from ...planning.schema import Plan
from ..variants.edits import Variant, revise, reword
from ..variants.tuned import TUNED_PLANNER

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
