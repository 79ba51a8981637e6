"""티켓생성: the model picks what is requested and for which order. Code files what staff can act on."""

from typing import Any

from ...engines.shared.scope import raise_if_stopped
from ...shop import Row
from ..steps import Context, Fact
from .order import APPLIED, NOT_SAID, OwnOrders, allowed, can, figures, progress, stage
from .query import NOT_ASKED, answer, choose, examples, list_of, notice, one_of, query_class, worker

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
SYSTEM = """Read a message to a shop. The task is often wrong: go by the inquiry alone.
action: cancel (취소), return (반품, 환불), exchange (another colour or size), address (change it or the recipient),
defect (broken, faulty, wrong, a part missing), lost (find a parcel that never came), late_refund (hurry a refund),
human (talk to a person), or not_asked if it is about none of these.
form: question if they only ask whether, when or how (되나요, 수 있나요, 가능한가요, 언제, can I, if I);
request if they tell us to do it (해 주세요, 할게요, 부탁, please) or say that their item is damaged or lost.
order: its id, not_said if they name no product or day, not_listed if they name another product.
Here [H1] is 모자 and [H2] is 잠옷.
""" + examples(
    "requests",
    ("action", "form", "order"),
    ("교환 요청을 접수한다", "잠옷 L로 바꿀 수 있어요?", "exchange question H2"),
    ("요청 접수", "모자 취소할게요 잠옷은 언제 와요", "cancel request H1"),
    ("반품 요청을 접수한다", "모자 아직 반품 되는 건가요", "return question H1"),
    ("요청 접수", "모자 챙이 찢어져 있네요", "defect request H1"),
    ("티켓 생성", "고객센터 몇 시에 열어요", "not_asked question not_said"),
    ("요청 접수", "잠옷 반품이요 직원 연결도요", "return request H2", "human request not_said"),
    ("취소 요청을 접수한다", "what happens to my points if i cancel", "cancel question not_said"),
    ("요청 접수", "토스터 산 거 바꿔줘요", "exchange request not_listed"),
)


@worker
def worker_ticket(task: Any, ctx: Context) -> list[Fact]:
    """File one ticket with every request that staff can act on. It carries none of them out."""
    orders = OwnOrders(ctx)
    actions, forms = one_of([NOT_ASKED, *REQUESTS]), one_of(["question", "request"])
    query = query_class(requests=list_of(query_class(action=actions, form=forms, order=orders.enum)))
    choices = choose(query, SYSTEM, task, ctx, orders.labels).requests
    faulty = [choice.order for choice in choices if (choice.action, choice.form) == ("defect", "request")]

    facts, notes = [], []
    for choice in choices:
        if choice.action == NOT_ASKED or (choice.action in ("return", "exchange") and choice.order in faulty):
            continue  # a defect report covers its own return or exchange
        if choice.form == "question":  # "Can I cancel the hoodie?" files nothing, and gets its answer
            if choice.action != "human" and orders.named and choice.order in orders.labels:
                facts.append(status_fact(choice.action, orders.chosen(choice.order)[0], ctx))
        elif choice.action == "human":
            notes.append(REQUESTS["human"][0])
            facts.append(answer(ctx, "staff", "filed_human", replaces=REQUESTS["human"][1]))
        else:
            fact, note = take_request(choice.action, choice.order, orders, ctx)
            facts.append(fact)
            notes += [note] if note else []
    if not notes:
        return facts
    raise_if_stopped()
    ticket = ctx.shop.file_ticket(ctx.customer, ctx.question, "\n".join(dict.fromkeys(notes)))
    unknown = [orders.not_found()] if orders.unknown_numbers() else []
    return [notice(ctx, ticket, "receipt", ticket=ticket), *facts, *unknown]


def take_request(action: str, choice: str, orders: OwnOrders, ctx: Context) -> tuple[Fact, str]:
    """What to tell the customer, and a line for the staff if they can act on it."""
    if not (meant := orders.chosen(choice)):
        return orders.not_found(), ""
    possible = [order for order in orders.offered if can(needed_action(action, order), order)]
    # A ticket cannot be undone. So if the inquiry names no order, only one may fit the model's choice.
    if len(meant) > 1 or (not orders.named and (choice == NOT_SAID or len(possible) > 1)):
        return orders.which_one(possible or meant), ""
    order, action = meant[0], needed_action(action, meant[0])
    if not can(action, order):
        return status_fact(action, order, ctx), ""
    return filed(action, order, ctx), f"{REQUESTS[action][0]} {order['order_id']} {order['product']}"


def status_fact(action: str, order: Row, ctx: Context) -> Fact:
    """Whether it can be done or, for a parcel or a refund that is awaited, where that is."""
    return allowed(action, order, ctx) if action in APPLIED else progress(order, ctx)


def needed_action(action: str, order: Row) -> str:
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
