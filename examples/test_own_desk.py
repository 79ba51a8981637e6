"""Fail when the Planner's accuracy drops: pytest -s test_own_desk.py. It sends one request for each case.

These cases are model-written and model-labelled. Replace them with your own, and set the BAR that you need.
"""

from own_desk import plan_for
from pydantic import ValidationError

BAR = 0.8
CASES = [
    ("I can't log in this morning", ["account"]),
    ("비밀번호를 다섯 번 틀렸더니 잠겼어요", ["account"]),
    ("Is my account still locked?", ["account"]),
    ("로그인이 안 돼요", ["account"]),
    ("Which laptop is registered to me?", ["device"]),
    ("제 노트북 보증 기간 언제까지예요", ["device"]),
    ("What's my laptop's asset number", ["device"]),
    ("How do I set up the VPN at home?", ["guide"]),
    ("프린터 연결하는 법 알려 주세요", ["guide"]),
    ("손님용 와이파이는 어떻게 써요", ["guide"]),
    ("Don't send anyone, just tell me how to add the printer", ["guide"]),
    ("My screen is cracked", ["ticket"]),
    ("키보드에 커피를 쏟았어요", ["ticket"]),
    ("Please install a photo editor for me", ["ticket"]),
    ("I'm locked out, and how do I join the Wi-Fi?", ["account", "guide"]),
    ("노트북 보증 남았는지 보고 배터리 교체 신청해 주세요", ["device", "ticket"]),
    ("VPN 설정법 알려 주시고 마우스도 하나 주문해 주세요", ["guide", "ticket"]),
    ("Which laptop is mine, and is my password expired?", ["device", "account"]),
    ("Thanks, it works now", []),
    ("점심 맛있게 드세요", []),
]


def wrong_plans():
    """A reply that is no plan is wrong. A server's failure is raised, since it says nothing of the Planner."""
    wrong = []
    for text, needed in CASES:
        try:
            got = sorted({task.task_type.value for task in plan_for(text).tasks})
        except ValidationError:
            got = ["(no plan)"]
        if set(got) != set(needed):
            wrong.append({"inquiry": text, "needed": sorted(needed), "got": got})
    return wrong


def test_most_plans_are_right():
    wrong = wrong_plans()
    right = len(CASES) - len(wrong)
    print(f"{right}/{len(CASES)}", *wrong, sep="\n")
    assert right / len(CASES) >= BAR
