"""What passes between the executor and its workers: a Context in, a WorkerResult out, a Step kept."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import Any

from ..base.cards import Block, Card, Displayable, Folded, Table, Text
from ..base.checks import clean_inquiry
from ..base.errors import InputError
from ..base.messages import language, say
from ..engines import LLM, current
from ..engines.usage import Usage, joined, usage_headers
from ..shop import Shop
from ..shop.mentions import language_of
from .views import glossed


@dataclass(frozen=True)
class Fact:
    """Something that code looked up, with an id that a model can cite."""

    id: str
    text: str
    _: KW_ONLY
    verdict: str = ""  # a yes or no that code decided. The customer gets it in these very words
    essential: bool = False  # code adds its figures if the model leaves them out, as it does for a verdict's
    aside: bool = False  # the inquiry did not ask for it, so it is said only if nothing else is
    background: str = field(default="", repr=False)  # figures that are right, though they need not be said
    gloss: str = field(default="", repr=False)

    @property
    def words(self) -> str:
        return " ".join(f"{self.verdict} {self.text}".split())

    def __str__(self) -> str:
        return f"[{self.id}] {self.words}"


def spoken(facts: Sequence[Fact]) -> list[Fact]:
    """Each fact once, without the asides unless there is nothing else."""
    every = list({(fact.id, fact.words): fact for fact in facts if fact.words}.values())
    return [fact for fact in every if not fact.aside] or every


class Worded(Displayable, str):
    """A summary or a reply, which remembers how it came about."""

    facts: Sequence[Fact] = ()
    draft = ""  # what the model wrote
    caught: Sequence[str] = ()  # why the draft was dropped, if it was
    source = ""
    __str__ = str.__str__

    @classmethod
    def of(
        cls, text: str, facts: Sequence[Fact], draft: str = "", caught: Sequence[str] = (), source: str = ""
    ) -> "Worded":
        made = cls(text)
        made.facts, made.draft, made.caught, made.source = facts, draft, caught, source
        return made

    @classmethod
    def by_code(
        cls, facts: Sequence[Fact], draft: str = "", caught: Sequence[str] = (), source: str = ""
    ) -> "Worded":
        return cls.of("\n".join(dict.fromkeys(fact.words for fact in facts)), facts, draft, caught, source)

    def card(self) -> Card:
        blocks: list[Block] = [Text(self)]
        if language() == "en" and (gloss := " ".join(filter(None, (fact.gloss for fact in self.facts)))):
            blocks.append(Text(say("run.gloss", gloss=gloss), "muted"))
        if self.caught:
            lines = [say("run.draft", draft=self.draft), *self.caught]
            blocks.append(Card(say("run.caught"), [Text("\n".join(lines))], tone="warn"))
        return Card("", blocks, self.source or say("run.by_code"))


def _shown(text: str) -> Sequence[Block]:
    return text.card().blocks if isinstance(text, Worded) else [Text(text)]


@dataclass(frozen=True)
class WorkerResult(Displayable):
    summary: str
    evidence: Sequence[Fact] = ()
    ok: bool = True
    source: str = field(default="", repr=False, compare=False)  # what wrote the summary

    @property
    def caught(self) -> Sequence[str]:
        """What was wrong with the model's wording, if code's words took its place."""
        return getattr(self.summary, "caught", ())

    def card(self) -> Card:
        blocks = [*_shown(self.summary)]
        if self.evidence:
            rows = [[getattr(fact, "id", ""), getattr(fact, "words", fact)] for fact in self.evidence]
            title = say("run.evidence", ids=", ".join(str(row[0]) for row in rows))
            blocks.append(Folded(title, [Table([say("run.fact_id"), say("run.fact")], rows)]))
        return Card("", blocks, self.source, "bad" if not self.ok else "warn" if self.caught else "good")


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
        self.caught = self.result.caught
        self.cost = cost or Usage()

    @property
    def source(self) -> str:
        return self.result.source or self.cost.source or say("run.by_code")

    def card(self, number: str = "", sourced: bool = True) -> Card:
        title = (
            f"{'✗' if not self.ok else '⚠' if self.caught else '✓'} {number}{glossed(self.task.task_type)}"
        )
        flag = getattr(self.task, "depends_on_previous", None)
        asked = Text(
            f"{self.task.instruction}" + f"  ·  depends_on_previous={flag}" * (flag is not None), "muted"
        )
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


@dataclass
class Run(Displayable):
    """An inquiry's steps, in plan order, and the reply to the customer."""

    question: str
    steps: list[Step] = field(default_factory=list)
    answer: str = ""
    reply_cost: Usage | None = None
    plan_cost: Usage | None = None  # known when the run made its own plan
    plan: Any = None
    note: str = ""  # why the reply was put together by code, if it was

    @property
    def ok(self) -> bool:
        return bool(self.answer) and not self.note and all(step.ok for step in self.steps)

    @property
    def caught(self) -> Sequence[str]:
        """What was wrong with the model's reply, if code's words took its place."""
        return getattr(self.answer, "caught", ())

    def _costs(self) -> list[tuple[str, Usage]]:
        steps = [(f"{n}. {glossed(step.task.task_type)}", step.cost) for n, step in enumerate(self.steps, 1)]
        every = [("Planner", self.plan_cost), *steps, (say("run.reply"), self.reply_cost)]
        return [(name, cost) for name, cost in every if cost]

    @property
    def cost(self) -> Usage:
        """The sum of the parts. Its seconds are time worked, which concurrent tasks share."""
        parts = [cost for _, cost in self._costs()]
        return Usage(
            sum(cost.requests for cost in parts),
            sum(cost.input_tokens for cost in parts),
            sum(cost.output_tokens for cost in parts),
            sum(cost.seconds for cost in parts),
            any(cost.estimated for cost in parts),
            self.source,
        )

    @property
    def source(self) -> str:
        sources = [step.result.source for step in self.steps] + [cost.source for _, cost in self._costs()]
        return joined(sources) or say("run.by_code")

    def costs(self) -> Card:
        """Requests, tokens and time, for each task and in all."""
        rows = [[name, *cost.cells()] for name, cost in (*self._costs(), (say("run.total"), self.cost))]
        note = [Text(say("view.estimated"), "muted")] if self.cost.estimated else []
        return Card(say("run.cost"), [Table(["", *usage_headers()], rows), *note], self.source)

    def card(self) -> Card:
        blocks: list[Block] = [step.card(f"{n}. ", sourced=False) for n, step in enumerate(self.steps, 1)]
        if self.answer:
            note = [Text(self.note, "muted")] if self.note else []
            blocks += [Card(say("run.reply_title"), [*_shown(self.answer), *note]), *self.costs().blocks]
        return Card(say("run.inquiry", question=self.question), blocks, self.source)
