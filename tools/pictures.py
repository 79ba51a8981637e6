"""Draw the course's one diagram, with each lesson's part lit: python -m tools.pictures

Every box has its own fill and the arrows are mid-grey, so one file reads on a light page and on a dark one.
"""

from helpers.base.paths import COURSE

STAGES = {
    "inquiry": {"en": ("Inquiry", "the customer's words"), "ko": ("문의", "고객이 쓴 말")},
    "planner": {"en": ("Planner", "one model call"), "ko": ("Planner", "모델 호출 한 번")},
    "plan": {"en": ("Plan", "tasks, in order"), "ko": ("계획", "차례로 놓인 작업")},
    "workers": {"en": ("Workers", "one for each task"), "ko": ("Worker", "작업마다 하나씩")},
    "reply": {"en": ("Reply", "checked by code"), "ko": ("답변", "코드가 검사한 말")},
}
LIT = {
    "whole": tuple(STAGES),
    "plan": ("plan",),
    "planner": ("planner",),
    "workers": ("workers",),
    "run": ("workers", "reply"),
}
FOLDER = COURSE / "docs" / "pictures"
_STEP, _BOX = 160, 132


def draw(lit: tuple[str, ...], language: str) -> str:
    parts = []
    for at, (stage, words) in enumerate(STAGES.items()):
        (name, about), left = words[language], 2 + at * _STEP
        fill, ink = ("#1a5fb4", "#ffffff") if stage in lit else ("#eceff3", "#454c55")
        corner = 4 if stage in ("planner", "workers") else 22  # square for what works, round for what is passed
        parts += [
            f'<rect x="{left}" y="2" width="{_BOX}" height="60" rx="{corner}" fill="{fill}" stroke="#8b949e"/>',
            f'<text x="{left + _BOX // 2}" y="29" font-size="17" font-weight="bold" fill="{ink}">{name}</text>',
            f'<text x="{left + _BOX // 2}" y="48" font-size="12" fill="{ink}">{about}</text>',
        ]
        if at:
            parts.append(f'<path d="M{left - 24} 32h19m-7-6 7 6-7 6" fill="none" stroke="#8b949e" stroke-width="2"/>')
    width = _STEP * (len(STAGES) - 1) + _BOX + 4
    size = f'width="{width}" height="64" viewBox="0 0 {width} 64"'
    start = f'<svg xmlns="http://www.w3.org/2000/svg" {size} font-family="sans-serif" text-anchor="middle">'
    return "\n".join([start, *parts, "</svg>\n"])


def pictures() -> dict[str, str]:
    return {f"{name}.{lang}.svg": draw(lit, lang) for name, lit in LIT.items() for lang in ("en", "ko")}


if __name__ == "__main__":
    FOLDER.mkdir(exist_ok=True)
    for file, svg in pictures().items():
        (FOLDER / file).write_text(svg, encoding="utf-8", newline="\n")
