"""How the practice engine fills a worker's query: by cue words. This is no model, and it is easily fooled.

A real model never uses any of this. The cues are in data/practice_cues.toml.
"""

import re
import tomllib
from collections.abc import Callable
from functools import cache
from typing import Any

from ...base.paths import DATA
from ..shared.engine import Json

NOT_ASKED, NOT_SAID, NOT_LISTED = "not_asked", "not_said", "not_listed"
Labels = dict[str, str]


def is_query(schema: Json) -> bool:
    fields = schema.get("properties", {})
    name = next(iter(fields), "")
    return len(fields) == 1 and name in _FILLERS and NOT_LISTED in str(fields[name])


def fill(schema: Json, prompt: str) -> Json:
    """The query, from the prompt's last line, which is the inquiry, and its `[id] label` lines."""
    ((name, field),) = schema["properties"].items()
    labels = dict(re.findall(r"(?m)^\[(.+?)\] (.*)$", prompt))
    inquiry = prompt.rpartition("\n")[2].removeprefix("Inquiry: ").lower()
    choices = _FILLERS[name](inquiry, labels, field["items"])
    return {name: [one for at, one in enumerate(choices) if one not in choices[:at]][: field.get("maxItems")]}


def asks_a_price(inquiry: str) -> bool:
    """The stock worker gives prices. The classifier, which plans, was not trained on such inquiries."""
    return _has("product_price", inquiry.lower())


def most_named(values: list[Any], prompt: str) -> Any:
    """The enum's value that shares the most words with the prompt. On a tie, the first.

    If one value means "none of these", it is taken unless the inquiry singles out another, in colour and size too.
    """
    none = next((value for value in values if re.fullmatch(_cues()["none"], str(value).lower())), None)
    if none is None:
        return max(values, key=lambda value: sum(word in prompt for word in str(value).split()), default=None)
    inquiry = prompt.rpartition("\n")[2].lower()  # the task above it may speak of another colour
    options = {*_named("colours", inquiry), *re.findall(_cues()["size"], inquiry)}
    words = {value: str(value).lower().split() for value in values if value != none}
    if any(
        re.search(_cues()["size"], word) or word in _cues()["colours"]
        for own in words.values()
        for word in own
    ):
        words = {
            value: own
            for value, own in words.items()
            if all(any(w.startswith(o) for w in own) for o in options)
        }
    counts = {
        value: sum(w in options or (len(w) > 1 and w in inquiry) for w in own) for value, own in words.items()
    }
    best = [value for value, count in counts.items() if count == max(counts.values()) > 0]
    return best[0] if len(best) == 1 else none


def requests_in(inquiry: str) -> list[str]:
    """What staff are asked to do, for a Planner whose enum names each kind of request."""
    topics = _named("topics", re.sub(_cues()["declined"], " ", inquiry.lower()))
    return [
        topic for topic in topics if topic in ("defect", "address", "cancel", "exchange", "return", "human")
    ]


@cache
def _cues() -> dict[str, Any]:
    return tomllib.loads((DATA / "practice_cues.toml").read_text(encoding="utf-8"))


def _has(cue: str, text: str) -> bool:
    return bool(re.search(_cues()[cue], text))


def _named(group: str, text: str) -> list[str]:
    return [name for name, cue in _cues()[group].items() if re.search(cue, text)]


def _position(label: str, text: str) -> int:
    """Where the text names this product, or -1. A label is a name, then the customer's word for it in brackets."""
    words = re.findall(r"\((.+?)\)", label) or reversed(label.split(",")[0].lower().split())
    return next((text.find(word) for word in words if len(word) > 1 and word in text), -1)


def _clauses(inquiry: str, labels: Labels) -> list[tuple[str | None, str]]:
    """Each id that the inquiry names, with the words about it. What the customer declines is left out."""
    text = re.sub(_cues()["declined"], " ", inquiry)
    found = {name: max(text.find(name.lower()), _position(label, text)) for name, label in labels.items()}
    starts = sorted({at for at in found.values() if at >= 0})
    if len(starts) < 2:
        return [(name, text) for name, at in found.items() if at >= 0] or [(None, text)]
    if not text.isascii():  # in Korean the subject comes first, then what is said about it
        parts = [text[a:b] for a, b in zip([0, *starts[1:]], [*starts[1:], len(text)], strict=True)]
    else:
        parts = re.split(r"\band\b|\balso\b|[,.?]", text)
        cuts = [sum(len(part) + 1 for part in parts[:n]) for n in range(len(parts))]
        parts = [parts[max(n for n, cut in enumerate(cuts) if cut <= at)] for at in starts]
    # "A랑 B 둘 다 취소" says nothing of A by itself.
    parts = [part if _named("topics", part) or _has("stock", part) else text for part in parts]
    return [(name, parts[starts.index(at)]) for name, at in found.items() if at >= 0]


def _unnamed_order(text: str, labels: Labels) -> str:
    """An order by its day. With none, the customer either did not say which, or named something else."""
    for day in _named("days", text):
        if len(fitting := [name for name, label in labels.items() if re.search(day, label)]) == 1:
            return fitting[0]
    if len(labels) == 1 and "days ago" not in str(labels):
        return next(iter(labels))
    return NOT_SAID


def _order(inquiry: str, labels: Labels, _: Json) -> list[Json]:
    asks = []
    abouts = {
        "defect": "faulty",
        "address": "can_change_address",
        "lost": "delivery",
        "late_refund": "refund",
    }
    for name, text in _clauses(inquiry, labels):
        topics = [topic for topic in _named("topics", text) if topic != "human"]
        if "defect" in topics or "address" in topics:
            topics = topics[:1]
        elif "refund" in topics or "late_refund" in topics:
            topics = ["refund"]
        if topics or (name and not _has("stock", text)) or _has("own", text):
            topic = (topics or ["delivery"])[0]
            about = abouts.get(topic, f"can_{topic}" if topic in ("cancel", "return", "exchange") else topic)
            asks.append({"about": about, "order": name or _unnamed_order(text, labels)})
    return asks or [{"about": NOT_ASKED, "order": NOT_SAID}]


def _ticket(inquiry: str, labels: Labels, item: Json) -> list[Json]:
    requests = []
    for name, text in _clauses(inquiry, labels):
        topics = [topic for topic in _named("topics", text) if topic in item["properties"]["action"]["enum"]]
        told = _has("told", text) or (not _has("question", text) and not _has("done", text))
        for action in [topic for topic in topics if topic != "human"][:1]:
            if (action == "defect" and not _has("may_i", text)) or told:
                requests.append(
                    {"action": action, "form": "request", "order": name or _unnamed_order(text, labels)}
                )
        if "human" in topics:
            requests.append({"action": "human", "form": "request", "order": NOT_SAID})
    return requests or [{"action": NOT_ASKED, "form": "question", "order": NOT_SAID}]


def _stock(inquiry: str, labels: Labels, item: Json) -> list[Json]:
    items, values = [], item["properties"]["item"]["enum"]
    for name, text in _clauses(inquiry, labels):
        name = name or next(iter(labels), NOT_LISTED)
        own = [value for value in values if value.split()[0] == name]
        # The option with the most words in this clause. On a tie, the shortest.
        best = max(
            own,
            key=lambda value: (
                sum(p.lower() in text for p in value.split()[1:]),
                len(own) > 1 and -len(value),
            ),
        )
        exchange = "exchange" in _named("topics", text)
        if _has("stock", text) or exchange or (" " in best and not _named("topics", text)):
            about = (
                "exchange"
                if exchange
                else "price"
                if _has("price", text) and not _has("count", text)
                else "stock"
            )
            items.append({"about": about, "item": best})
    return items or [{"about": NOT_ASKED, "item": NOT_LISTED}]


def _policy(inquiry: str, _: Labels, item: Json) -> list[str]:
    found: list[str] = []
    for page, rules in _cues()["rules"].items():
        if re.search(rules["page"], inquiry):
            names = [name for name in rules if name != "page" and name in item["enum"]]
            first = [] if page == "general" else names[:1]
            found += [name for name in names if re.search(rules[name], inquiry)] or first
    return found or [NOT_LISTED]


def _facts(inquiry: str, labels: Labels, item: Json) -> list[str]:
    """It cannot tell which of a learner's facts answer the inquiry, so it takes them all."""
    return [name for name in item["enum"] if name not in (NOT_ASKED, NOT_LISTED)] or [NOT_ASKED]


_FILLERS: dict[str, Callable[[str, Labels, Json], list[Any]]] = {
    "asks": _order,
    "requests": _ticket,
    "items": _stock,
    "rules": _policy,
    "fact_ids": _facts,
}
