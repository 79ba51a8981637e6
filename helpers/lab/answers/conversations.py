"""The conversation cases, and judging one by what happened: each reply, and the tickets at the end."""

import tomllib
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from ...base.paths import DATA
from .scorer import Case, judge, passes, requests_in


@dataclass(frozen=True)
class Script:
    """One customer's messages. They are fixed, so the customer does not adapt to a wrong reply."""

    part: str
    customer: str
    kind: str
    tickets: Sequence[str]  # exactly what must be on file at the end
    turns: Sequence[Case]

    @property
    def text(self) -> str:
        return f"{self.customer} " + " / ".join(turn.inquiry for turn in self.turns)


def load_scripts(part: str) -> list[Script]:
    text = (DATA / "answers" / f"{part}.toml").read_text(encoding="utf-8")
    scripts = []
    for one in tomllib.loads(text)["conversation"]:
        turns = [Case(part, one["customer"], turn.pop("says"), **turn) for turn in one["turn"]]
        scripts.append(Script(part, one["customer"], one["kind"], one["tickets"], turns))
    return scripts


def judge_conversation(script: Script, replies: Sequence[str], notes: Sequence[str]) -> dict[str, list[str]]:
    """What went wrong, by kind. A conversation is right if every list is empty."""
    filed = Counter(requests_in(notes))
    wrong_replies = []
    for number, (turn, reply) in enumerate(zip(script.turns, replies, strict=True), 1):
        if not passes(faults := judge(turn, reply, [])):
            found = "; ".join(f"{kind} {', '.join(what)}" for kind, what in faults.items() if what)
            wrong_replies.append(f"{number}: {found}")
    return {
        "wrong_reply": wrong_replies,
        "unasked_ticket": sorted(filed.keys() - script.tickets),
        "duplicate_ticket": sorted(request for request, count in filed.items() if count > 1),
        "missing_ticket": sorted(set(script.tickets) - filed.keys()),
    }
