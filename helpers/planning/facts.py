"""Facts that code looked up, and how they are joined into text."""

import re
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field


@dataclass(frozen=True)
class Fact:
    """Something that code looked up, in the words that the customer gets. The id names its row."""

    id: str
    text: str
    _: KW_ONLY
    verdict: str = ""  # the answer itself. It comes first, and a model cannot leave it out
    essential: bool = False  # a model cannot leave it out, though it has no verdict
    aside: bool = False  # the inquiry did not ask for it, so it is said only if nothing else is
    background: str = field(default="", repr=False)  # kept with the fact, and never said
    gloss: str = field(default="", repr=False)  # the same in English
    about: str = field(default="", repr=False)  # tells apart several facts about one row
    replaces: tuple[str, ...] = field(
        default=(), repr=False
    )  # the keys of facts that this one makes needless

    @property
    def key(self) -> str:
        return f"{self.id} {self.about}".strip()

    @property
    def words(self) -> str:
        return f"{self.verdict} {self.text}".strip()

    @property
    def always_said(self) -> bool:
        return bool(self.verdict or self.essential)

    def __str__(self) -> str:
        return f"[{self.id}] {self.words}"


def worth_saying(facts: Sequence[Fact]) -> list[Fact]:
    """Drop the facts that another replaces. Drop the asides too, unless no others are left."""
    replaced = {key for fact in facts for key in fact.replaces}
    kept = [fact for fact in facts if fact.words and fact.key not in replaced]
    return [fact for fact in kept if not fact.aside] or kept


def joined_facts(facts: Sequence[Fact]) -> str:
    """One line for each order, product or rule. Verdicts come first, and no sentence is said twice of a row."""
    lines: dict[str, list[str]] = {}
    rows = [fact.id for fact in facts]  # so that a fact takes the place of the one that it replaces
    for fact in sorted(worth_saying(facts), key=lambda fact: (not fact.verdict, rows.index(fact.id))):
        line = lines.setdefault(fact.id, [])
        line += [sentence for sentence in re.split(r"(?<=[.?!]) ", fact.words) if sentence not in line]
    return "\n".join(dict.fromkeys(" ".join(line) for line in lines.values()))
