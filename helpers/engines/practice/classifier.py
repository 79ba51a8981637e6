"""The practice planner: four linear classifiers over character n-grams, and the tasks that follow from them.

It is not a language model. `python -m tools.train_practice` makes the weights from data/training, and
data/inquiries.csv is held out.
"""

import re
import unicodedata
import zlib
from dataclasses import dataclass
from functools import cache
from typing import Any

from ...base.paths import DATA
from .queries import asks_a_price, requests_in

SKILLS = ("order", "policy", "stock", "ticket")
BUCKETS = 2**17
WEIGHTS = DATA / "practice.weights"  # for each bucket, a signed byte for each skill; compressed


def features(inquiry: str) -> set[int]:
    """Hangul is taken apart into its letters, so that 와요, 왔어요 and 옴 have something in common."""
    text = unicodedata.normalize("NFKD", " ".join(re.sub(r"\d", "0", inquiry.lower()).split()))
    spaced, joined = f" {text} ", text.replace(" ", "")  # people put spaces anywhere
    grams = {spaced[at : at + n] for n in range(2, 7) for at in range(len(spaced) - n + 1)}
    grams |= {
        joined[at : at + n] for n in range(4, 9) for at in range(len(joined) - n + 1) if not joined.isascii()
    }
    words = re.findall("[a-z']+", text)
    grams |= {f"{a}_{b}" for a, b in zip(["", *words], words, strict=False)}
    return {0} | {zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams}


@cache
def _weights() -> memoryview:
    return memoryview(zlib.decompress(WEIGHTS.read_bytes())).cast("b")


def needs_of(inquiry: str) -> set[str]:
    found, weights = features(inquiry), _weights()
    return {skill for at, skill in enumerate(SKILLS) if sum(weights[len(SKILLS) * f + at] for f in found) > 0}


@dataclass(frozen=True)
class Task:
    kind: Any
    instruction: str
    depends: bool


# How the course's four types are recognised among an enum's values, in the order the tasks are listed.
_TYPE_NAMES = {
    "order": "주문|order",
    "policy": "정책|규정|policy",
    "stock": "재고|stock",
    "ticket": "티켓|접수|ticket|agent",
}
_VERBS = {
    "order": "주문을 찾는다",
    "policy": "규정을 확인한다",
    "stock": "재고를 본다",
    "ticket": "요청을 접수한다",
}


def split(inquiry: str, values: list[Any]) -> list[Task]:
    """The tasks for an inquiry, using only these enum values."""
    needs, free = needs_of(inquiry) | ({"stock"} if asks_a_price(inquiry) else set()), list(values)
    tasks: list[Task] = []
    for skill, names in _TYPE_NAMES.items():
        value = next((value for value in free if re.search(names, str(value), re.IGNORECASE)), None)
        if value is not None:
            free.remove(value)
            if skill == "ticket" and "agent" in str(value):
                value = _request_among(free, inquiry) or value
            if skill in needs:
                depends = bool(tasks) and (skill == "ticket" or (skill == "stock" and "order" in needs))
                tasks.append(Task(value, f"{_VERBS[skill]}: {inquiry[:80]}", depends))
    # A type that the learner added is chosen when the inquiry names its subject: 쿠폰조회 by 쿠폰.
    for value in free:
        word = re.split(r"[\s_-]", str(value).lower())[0]
        subject = word if word.isascii() else word[: max(2, len(word) - 2)]
        if subject and subject in inquiry.lower() and value not in [task.kind for task in tasks]:
            tasks.append(Task(value, f"{value}: {inquiry[:80]}", False))
    return tasks


def _request_among(values: list[Any], inquiry: str) -> Any:
    """Where an enum has a value for each kind of request, such as change_address, the one that is asked for."""
    for request in requests_in(inquiry)[:1]:
        return next((value for value in reversed(values) if request in str(value)), None)
    return None
