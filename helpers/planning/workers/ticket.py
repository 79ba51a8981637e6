"""티켓생성: the model picks what is requested and for which order, and code drafts what staff can act on.

It files nothing. A draft is an offer, which waits for the customer's yes.
"""

from typing import Any

from ...shop import Row, cues
from ...shop.tickets import ACTION_NAMES
from ..steps import Context, Fact
from .offers import offer_staff, offer_to, offer_withdrawal
from .order import APPLIED, allowed, can, figures, progress, stage
from .own_orders import OwnOrders
from .policy import quote
from .query import NOT_ASKED, answer, choose, examples, list_of, one_of, query_class, worker

# The policy passages that tell how to file each request. A draft makes them needless.
HOW_TO_FILE = {
    "cancel": ["cancellation-3"],
    "return": ["returns-3"],
    "exchange": ["exchanges-3"],
    "address": ["address-3"],
    "defect": ["defects-3", *APPLIED["return"], *APPLIED["exchange"], "returns-3", "exchanges-3"],
    "lost": ["shipping-3"],
    "late_refund": ["refunds-1", "refunds-3"],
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
    """Draft every request that staff can act on, and ask the customer whether to file it."""
    orders = OwnOrders(ctx)
    actions, forms = one_of([NOT_ASKED, *ACTION_NAMES]), one_of(["question", "request"])
    query = query_class(requests=list_of(query_class(action=actions, form=forms, order=orders.enum)))
    choices = choose(query, SYSTEM, task, ctx, orders.labels).requests
    faulty = [choice.order for choice in choices if (choice.action, choice.form) == ("defect", "request")]

    facts = []
    for choice in choices:
        action, words = choice.action, orders.words_about(choice.order)
        if action == NOT_ASKED or cues.refuses(action, words):
            continue
        if (
            len(orders.labels) > 1
            and orders.named
            and choice.order in orders.labels
            and cues.has("put_off", words)
        ):
            continue  # "cancel A, and B can wait"
        if action in ("return", "exchange") and choice.order in faulty:
            continue  # a defect report covers its own return or exchange
        if action == "human":
            facts += talk_to_staff(choice.form, ctx)
        elif action == "cancel" and cues.has("withdrawal", words):
            facts += offer_withdrawal(ctx)
        elif choice.form == "question":
            facts += answer_question(action, choice.order, orders, ctx)
        else:
            facts += take_request(action, choice.order, orders, ctx)
    if facts and orders.unknown_numbers():
        facts.append(orders.not_found(choices[0].action))
    return facts


def talk_to_staff(form: str, ctx: Context) -> list[Fact]:
    """The hours come first. "When do you answer the phone?" is easily taken for a request, and needs only them."""
    hours = [quote(rule, ctx) for rule in ctx.shop.rules() if rule["name"] == "opening_hours"]
    if form == "request" and not (cues.has("hours", ctx.question) and cues.only_asks(ctx.question)):
        return [*hours, offer_staff(ctx)]
    return hours if cues.has("staff", ctx.question) else []


def answer_question(action: str, choice: str, orders: OwnOrders, ctx: Context) -> list[Fact]:
    """ "Can I cancel the hoodie?" gets its answer, if it is plain which order is meant."""
    meant = orders.chosen(choice, action)
    if len(meant) == 1 and (choice in orders.labels if orders.named else orders.spoken_of(action)):
        return status(needed_action(action, meant[0], orders), meant[0], ctx)
    return []


def take_request(action: str, choice: str, orders: OwnOrders, ctx: Context) -> list[Fact]:
    if not (meant := orders.chosen(choice, action)):
        return [orders.not_found(action)]
    if not orders.named and not orders.spoken_of(action) and not cues.has("another_order", ctx.question):
        meant = orders.all  # nothing in the inquiry tells the orders apart, so the model has guessed
    meant = [order for order in meant if can(needed_action(action, order, orders), order)] or meant
    if len(meant) > 1:
        return [orders.which_one(meant, action)]
    order, action = meant[0], needed_action(action, meant[0], orders)
    if action in ("cancel", "return", "exchange") and cues.only_asks(orders.words_about(order["order_id"])):
        return status(action, order, ctx)
    return draft(action, order, ctx)


def status(action: str, order: Row, ctx: Context) -> list[Fact]:
    """Whether it can be done or, for a parcel or a refund that is awaited, where that is."""
    return allowed(action, order, ctx) if action in APPLIED else progress(order, ctx)


def needed_action(action: str, order: Row, orders: OwnOrders) -> str:
    """To get their money back, a customer cancels what has not shipped, and chases a refund that is late."""
    if action in ("return", "exchange") and orders.is_faulty(order):
        return "defect"
    instead = {"not_shipped": "cancel", "refund_late": "late_refund"}
    return instead.get(stage(order), action) if action == "return" else action


def draft(action: str, order: Row, ctx: Context) -> list[Fact]:
    """What would be done and on what terms, and then the question. It replaces what other steps say of this."""
    if not can(action, order):
        return status(action, order, ctx)
    number = order["order_id"]
    if action == "defect":
        keys = ["sorry_defect", "can_defect", "terms_defect"]
    elif action in APPLIED:
        keys = [f"can_{action}", f"terms_{action}"]
    else:
        keys = [stage(order)]
    answered = ["address"] if action == "address" else ["progress", "cancel", "return", "exchange", "defect"]
    replaces = [*(f"{number} {about}" for about in answered), *APPLIED.get(action, ()), *HOW_TO_FILE[action]]
    terms = answer(ctx, number, *keys, about=f"draft {action}", replaces=replaces, **figures(order))
    return [terms, offer_to(action, order, ctx)]
