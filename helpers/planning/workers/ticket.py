"""티켓생성: the model picks what is requested and for which order. Code files what staff can act on."""

from typing import Any

from ...engines.scope import raise_if_stopped
from ...shop.database import Row
from ..facts import Fact
from ..steps import Context
from .own_orders import APPLIED, NOT_SAID, OwnOrders, allowed, can, figures, progress, stage
from .query import NOT_ASKED, choose, list_of, one_of, query_class, worker
from .sentences import answer, notice

# Each request that staff take: its name in their note, and the policy passages that tell how to file it.
REQUESTS = {
    "cancel": ("취소", ["cancellation-3"]),
    "return": ("반품", ["returns-3"]),
    "exchange": ("교환", ["exchanges-3"]),
    "address": ("배송지변경", ["address-3"]),
    "defect": ("불량", ["defects-3", *APPLIED["return"], *APPLIED["exchange"], "returns-3", "exchanges-3"]),
    "lost": ("배송확인", ["shipping-3"]),
    "late_refund": ("환불확인", ["refunds-1", "refunds-3"]),
    "human": ("상담원", ["contact-3"]),
}
SYSTEM = """Pick what a shop's customer TELLS the staff to do. The task is a guess: trust the inquiry.
action:
not_asked: they only ask a question (되나요, 가능한가요, 언제, can I, where), or chat
cancel: 취소. return: 반품, 환불. exchange: another colour or size. address: change the address or recipient
defect: their item is broken, faulty, wrong or lacks a part, whatever they want done
lost: find a parcel that never came. late_refund: hurry a late refund. human: they want a person
order: its id, or not_said if they name no product or day, or not_listed if they name another product.
Leave out questions, and what they decline. Examples, with [H1] 모자 [H2] 잠옷:
모자 취소할게요 잠옷은 언제 와요 {"requests": [{"action": "cancel", "order": "H1"}]}
잠옷 L로 교환되나요 {"requests": [{"action": "not_asked", "order": "not_said"}]}
잠옷 L로 바꿔 주세요 {"requests": [{"action": "exchange", "order": "H2"}]}
모자 챙이 찢어져 있네요 {"requests": [{"action": "defect", "order": "H1"}]}
모자 반품 아직 돼요? {"requests": [{"action": "not_asked", "order": "not_said"}]}
잠옷 반품이요 직원 연결도요 {"requests": [{"action": "return", "order": "H2"}, {"action": "human", "order": "not_said"}]}
포장 서비스 신청은 어떻게 해요 {"requests": [{"action": "not_asked", "order": "not_said"}]}
토스터 산 거 반품해줘요 {"requests": [{"action": "return", "order": "not_listed"}]}
where is my cap {"requests": [{"action": "not_asked", "order": "not_said"}]}
받은 게 깨졌어요 {"requests": [{"action": "defect", "order": "not_said"}]}"""


@worker
def worker_ticket(task: Any, ctx: Context) -> list[Fact]:
    """File one ticket with every request that staff can act on. It carries none of them out."""
    orders = OwnOrders(ctx)
    query = query_class(
        requests=list_of(query_class(action=one_of([NOT_ASKED, *REQUESTS]), order=orders.enum))
    )
    requests = choose(query, SYSTEM, task, ctx, orders.labels).requests
    faulty = [request.order for request in requests if request.action == "defect"]

    facts, notes = [], []
    for request in requests:
        action, meant = request.action, orders.chosen(request.order)
        if action == NOT_ASKED or (action in ("return", "exchange") and request.order in faulty):
            continue
        if action == "human":
            notes.append(REQUESTS[action][0])
            facts.append(answer(ctx, "staff", "filed_human", replaces=REQUESTS[action][1]))
            continue
        if not meant or orders.unknown_numbers():
            facts.append(orders.not_found())
        possible = [order for order in orders.offered if can(what_it_takes(action, order), order)]
        # A ticket cannot be taken back. So if the inquiry names no order, only one may fit the model's choice.
        guessed = not orders.named and (request.order == NOT_SAID or len(possible) > 1)
        if meant and (guessed or len(meant) > 1):
            facts.append(orders.which_one(possible or meant))
        elif meant:
            order, action = meant[0], what_it_takes(action, meant[0])
            if can(action, order):
                notes.append(f"{REQUESTS[action][0]} {order['order_id']} {order['product']}")
                facts.append(filed(action, order, ctx))
            else:
                facts.append(allowed(action, order, ctx) if action in APPLIED else progress(order, ctx))
    if not notes:
        return facts
    raise_if_stopped()
    ticket = ctx.shop.file_ticket(ctx.customer, ctx.question, "\n".join(dict.fromkeys(notes)))
    return [notice(ctx, ticket, "receipt", ticket=ticket), *facts]


def what_it_takes(action: str, order: Row) -> str:
    """To get their money back, a customer cancels what has not shipped, and chases a refund that is late."""
    instead = {"not_shipped": "cancel", "refund_late": "late_refund"}
    return instead.get(stage(order), action) if action == "return" else action


def filed(action: str, order: Row, ctx: Context) -> Fact:
    """It replaces whatever another step says about asking for this, since it has been asked for now."""
    number, keys = order["order_id"], [f"filed_{action}"]
    if action in APPLIED:
        keys += [f"terms_{action}", f"next_{action}"]
    elif action == "lost" and stage(order) == "delivered":
        keys = ["filed_not_received"]
    answered = ["address"] if action == "address" else ["progress", "cancel", "return", "exchange", "defect"]
    replaces = [*(f"{number} {about}" for about in answered), *APPLIED.get(action, ()), *REQUESTS[action][1]]
    return answer(ctx, number, *keys, about=f"filed {action}", replaces=replaces, **figures(order))
