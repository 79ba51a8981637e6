"""Draw the course's diagrams, with each lesson's part lit: python -m tools.pictures

Every box has its own fill and the arrows are mid-grey, so one file reads on a light page and on a dark one.
"""

from helpers.base.paths import COURSE

STAGES = {
    "inquiry": {"en": ("Inquiry", "the customer's words"), "ko": ("문의", "고객이 쓴 말")},
    "planner": {"en": ("Planner", "one model call"), "ko": ("Planner", "모델 호출 한 번")},
    "plan": {"en": ("Plan", "tasks, in order"), "ko": ("계획", "차례로 놓인 작업")},
    "workers": {"en": ("Workers", "one for each task"), "ko": ("Worker", "작업마다 하나씩")},
    "reply": {"en": ("Reply", "written by code"), "ko": ("답변", "코드가 쓴 문장")},
    "score": {"en": ("Score", "on labelled inquiries"), "ko": ("채점", "라벨을 붙인 문의로")},
    "read": {"en": ("Read", "the confusions"), "ko": ("읽기", "자주 하는 실수")},
    "change": {"en": ("Change", "one thing"), "ko": ("고치기", "한 가지만")},
    "confirm": {"en": ("Confirm", "once, on untouched"), "ko": ("확인", "남겨 둔 문의로 한 번")},
    "replanner": {"en": ("Replanner", "a decision each step"), "ko": ("Replanner", "단계마다 결정 한 번")},
    "guards": {"en": ("Guards", "theirs? not shipped?"), "ko": ("검사", "본인 주문? 출고 전?")},
    "consent": {"en": ("Confirm", "the customer presses"), "ko": ("확인", "고객이 직접 누름")},
    "act": {"en": ("Act", "once, and logged"), "ko": ("실행", "한 번만, 기록과 함께")},
}
WHOLE = ("inquiry", "planner", "plan", "workers", "reply")
# name: (the stages, those that are lit, an arrow that leads back)
PICTURES: dict[str, tuple[tuple[str, ...], tuple[str, ...], tuple[int, int] | None]] = {
    "whole": (WHOLE, WHOLE, None),
    "plan": (WHOLE, ("plan",), None),
    "planner": (WHOLE, ("planner",), None),
    "workers": (WHOLE, ("workers",), None),
    "run": (WHOLE, ("workers", "reply"), None),
    "improve": (("score", "read", "change", "confirm"), ("score", "read", "change"), (2, 0)),
    "replan": (("planner", "plan", "workers", "replanner", "reply"), ("replanner",), (3, 1)),
    "act": (("planner", "plan", "guards", "consent", "act"), ("guards", "consent", "act"), None),
}
FOLDER = COURSE / "docs" / "pictures"
_STEP, _BOX = 184, 156
# Shrunk to a phone's width, a box has room for its name alone.
_WHEN_NARROW = (
    "<style>@media (max-width: 520px) "
    "{ .stage { font-size: 30px; transform: translateY(15px) } .about { display: none } }</style>"
)


def draw(stages: tuple[str, ...], lit: tuple[str, ...], back: tuple[int, int] | None, language: str) -> str:
    parts = []
    for at, stage in enumerate(stages):
        (name, about), left = STAGES[stage][language], 2 + at * _STEP
        middle = left + _BOX // 2
        fill, ink = ("#1a5fb4", "#ffffff") if stage in lit else ("#eceff3", "#454c55")
        corner = 22 if stage in ("inquiry", "plan", "reply") else 4  # round for what is passed on
        parts += [
            f'<rect x="{left}" y="2" width="{_BOX}" height="60" rx="{corner}" fill="{fill}" stroke="#8b949e"/>',
            f'<text class="stage" x="{middle}" y="27" font-size="19" font-weight="bold" fill="{ink}">{name}</text>',
            f'<text class="about" x="{middle}" y="49" font-size="15" fill="{ink}">{about}</text>',
        ]
        if at:
            parts.append(
                f'<path d="M{left - 24} 32h19m-7-6 7 6-7 6" fill="none" stroke="#8b949e" stroke-width="2"/>'
            )
    if back:
        start, end = (2 + at * _STEP + _BOX // 2 for at in back)
        parts.append(
            f'<path d="M{start} 66v18H{end}v-18m-6 7 6-7 6 7" fill="none" stroke="#8b949e" stroke-width="2"/>'
        )
    width, height = _STEP * (len(stages) - 1) + _BOX + 4, 88 if back else 64
    size = f'width="{width}" height="{height}" viewBox="0 0 {width} {height}"'
    tag = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" text-anchor="middle">'
    return "\n".join([tag, _WHEN_NARROW, *parts, "</svg>\n"])


def pictures() -> dict[str, str]:
    return {
        f"{name}.{lang}.svg": draw(*parts, lang) for name, parts in PICTURES.items() for lang in ("en", "ko")
    }


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, svg in pictures().items():
        (FOLDER / file).write_text(svg, encoding="utf-8", newline="\n")
