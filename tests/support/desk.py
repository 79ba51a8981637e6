"""Scripting the desk's model, and reading what was filed."""

from helpers import Shop

CANCEL = "백팩 주문 취소해 주세요"
BOTH = "백팩 취소해 주시고 운동화는 반품해 주세요"


def plan_of(*kinds):
    return {
        "tasks": [{"task_type": kind, "instruction": "확인", "depends_on_previous": False} for kind in kinds]
    }


def request(action, order):
    return {"action": action, "form": "request", "order": order}


def planned(*requests):
    """The replies of a model that plans one ticket task, and then chooses these requests."""
    return plan_of("티켓생성"), {"requests": list(requests)}


def notes(customer="C001"):
    """A line for each request on file."""
    return [line for ticket in Shop().tickets(customer) for line in ticket["note"].splitlines()]
