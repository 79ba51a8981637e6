"""What passes between the executor and its workers: a Context goes in, and a WorkerResult made of Facts comes out."""

import copy
import re
from collections.abc import Iterable, Sequence
from dataclasses import KW_ONLY, dataclass, field, replace
from typing import Any

from ..base.cards import Block, Card, Displayable, Folded, Table, Text
from ..base.checks import clean_inquiry
from ..base.errors import InputError
from ..base.messages import language, say
from ..engines import LLM, current
from ..engines.shared.scope import Usage
from ..shop import Shop
from ..shop.mentions import language_of
from .state import Offer, OpenQuestion, Topic
from .views import with_gloss


@dataclass(frozen=True)
class Fact:
    """Something that code looked up, in the words that the customer gets. The id names its row."""

    id: str
    text: str
    _: KW_ONLY
    verdict: str = ""  # the answer itself. It comes first, and a model cannot leave it out
    essential: bool = False  # a model cannot leave it out, though it has no verdict
    gloss: str = field(default="", repr=False)  # the same in English
    about: str = field(default="", repr=False)  # tells apart several facts about one row
    replaces: tuple[str, ...] = field(
        default=(), repr=False
    )  # the keys of facts that this one makes needless
    offer: Offer | None = field(default=None, repr=False)  # what a yes to these words would file
    question: OpenQuestion | None = field(default=None, repr=False)  # what these words ask back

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


def relevant_facts(facts: Sequence[Fact]) -> list[Fact]:
    """Drop the facts that another replaces."""
    replaced = {key for fact in facts for key in fact.replaces}
    return [fact for fact in facts if fact.words and fact.key not in replaced]


def join_facts(facts: Sequence[Fact]) -> str:
    """One line for each order, product or rule. Verdicts come first, and no sentence is said twice of a row."""
    lines: dict[str, list[str]] = {}
    rows = [fact.id for fact in facts]  # so that a fact takes the place of the one that it replaces
    for fact in sorted(relevant_facts(facts), key=lambda fact: (not fact.verdict, rows.index(fact.id))):
        line = lines.setdefault(fact.id, [])
        line += [sentence for sentence in re.split(r"(?<=[.?!]) ", fact.words) if sentence not in line]
    return "\n".join(dict.fromkeys(" ".join(line) for line in lines.values()))


class Message(Displayable, str):
    """Text for a customer. It is a plain string, which a notebook shows with its line breaks."""

    __str__ = str.__str__

    def card(self) -> Card:
        return Card("", [Text(self)], say("run.written_by_code"))


@dataclass(frozen=True)
class WorkerResult(Displayable):
    summary: str
    evidence: Sequence[Fact] = ()
    ok: bool = True
    source: str = field(default="", repr=False, compare=False)  # what chose the evidence

    def __post_init__(self) -> None:
        if not isinstance(self.evidence, Iterable):
            raise InputError(say("run.bad_evidence"))

    @classmethod
    def of(cls, facts: Sequence[Fact], source: str = "") -> "WorkerResult":
        """The result that says these facts. With none, it adds nothing to the reply."""
        return cls(Message(join_facts(facts)), tuple(dict.fromkeys(facts)), source=source)

    @property
    def facts(self) -> Sequence[Fact]:
        """What it gives the reply: its evidence, unless the worker wrote a summary of its own."""
        facts = [fact for fact in self.evidence if isinstance(fact, Fact)]
        if not self.ok:
            return [fact for fact in facts if fact.always_said]
        return facts if self.summary == join_facts(facts) else [Fact(self.summary, self.summary)]

    def card(self) -> Card:
        blocks: list[Block] = [Text(self.summary) if self.summary else Text(say("run.not_asked"), "muted")]
        blocks += in_english(self.facts)
        if self.evidence:
            rows = [[getattr(fact, "id", ""), getattr(fact, "words", fact)] for fact in self.evidence]
            title = say("run.evidence", ids=", ".join(dict.fromkeys(str(row[0]) for row in rows)))
            blocks.append(Folded(title, [Table([say("run.fact_id"), say("run.fact")], rows)]))
        return Card("", blocks, self.source, "good" if self.ok else "bad")


def in_english(facts: Sequence[Fact]) -> list[Block]:
    """For a learner who reads no Korean."""
    if language() != "en" or not any(fact.gloss for fact in facts):
        return []
    english = [replace(f, verdict=f.verdict and f.gloss, text="" if f.verdict else f.gloss) for f in facts]
    return [Text(say("run.gloss", gloss=join_facts(english)), "muted")]


class Step(Displayable):
    """A task, what its worker returned (a WorkerResult or a string), and what that cost."""

    def __init__(self, task: Any, result: WorkerResult | str, cost: Usage | None = None) -> None:
        if not isinstance(result, WorkerResult | str):
            raise InputError(say("run.bad_result", kind=type(result).__name__))
        self.task = task
        self.result = WorkerResult(result) if isinstance(result, str) else result
        self.ok, self.summary, self.evidence = (
            self.result.ok,
            self.result.summary,
            tuple(self.result.evidence),
        )
        self.cost, self._measured = cost or Usage(), cost is not None

    @property
    def source(self) -> str:
        # With no cost, nobody knows whether the worker called a model.
        return (
            self.result.source
            or self.cost.source
            or say("run.by_code" if self._measured else "run.by_worker")
        )

    def card(self, number: str = "", sourced: bool = True) -> Card:
        title = f"{'✓' if self.ok else '✗'} {number}{with_gloss(self.task.task_type)}"
        flag = getattr(self.task, "depends_on_previous", None)
        flagged = "" if flag is None else f"  ·  depends_on_previous={flag}"
        asked = Text(f"{self.task.instruction}{flagged}", "muted")
        body = self.result.card()
        return Card(title, [asked, *body.blocks], self.source if sourced else "", body.tone)

    def __repr__(self) -> str:
        return f"Step(task={self.task!r}, ok={self.ok}, summary={self.summary!r})"


class Context:
    """All that a worker may use: the inquiry, whose it is, the earlier steps, the model and the shop."""

    def __init__(
        self,
        question: str,
        customer: str = "C001",
        previous: Sequence[Step] = (),
        llm: LLM | None = None,
        *,
        shop: Shop | None = None,
    ) -> None:
        self.question = clean_inquiry(question)
        self.language = language_of(self.question)
        self.shop = shop or Shop()
        if not isinstance(customer, str) or not customer.strip():
            raise InputError(say("run.bad_customer"))
        self.customer = customer
        self.previous = list(previous)
        self.llm = current(llm)
        self.topic = Topic()  # in a conversation, what was last spoken of

    @property
    def in_shop(self) -> bool:
        """False on a desk of the learner's own, whose customers the shop does not know."""
        return any(row["customer_id"] == self.customer for row in self.shop.customers())

    def after(self, steps: Sequence[Step]) -> "Context":
        """A copy for the task that follows these steps."""
        ctx = copy.copy(self)
        ctx.previous = list(steps)
        return ctx
