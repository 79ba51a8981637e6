"""What passes between the executor and its workers: a Context in, a WorkerResult out, a Step kept."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from ..base.cards import Block, Card, Displayable, Folded, Table, Text
from ..base.checks import clean_inquiry
from ..base.errors import InputError
from ..base.messages import say
from ..engines import LLM, current
from ..engines.usage import Usage, usage_headers
from ..shop import Shop
from .views import glossed


@dataclass(frozen=True)
class Fact:
    """Something that code looked up, with an id that a model can cite."""

    id: str
    text: str

    def __str__(self) -> str:
        return f"[{self.id}] {' '.join(self.text.split())}"


@dataclass(frozen=True)
class WorkerResult(Displayable):
    summary: str
    evidence: Sequence[Fact] = ()
    ok: bool = True
    source: str = field(default="", repr=False, compare=False)  # what wrote the summary

    def card(self) -> Card:
        blocks: list[Block] = [Text(self.summary)]
        if self.evidence:
            rows = [[getattr(fact, "id", ""), getattr(fact, "text", fact)] for fact in self.evidence]
            title = say("run.evidence", ids=", ".join(str(row[0]) for row in rows))
            blocks.append(Folded(title, [Table([say("run.fact_id"), say("run.fact")], rows)]))
        return Card("", blocks, self.source, "good" if self.ok else "bad")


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
        self.cost = cost or Usage()

    @property
    def source(self) -> str:
        return self.result.source or self.cost.source or say("run.by_code")

    def card(self, number: str = "", sourced: bool = True) -> Card:
        title = f"{'✓' if self.ok else '✗'} {number}{glossed(self.task.task_type)}"
        flag = getattr(self.task, "depends_on_previous", None)
        asked = Text(f"{self.task.instruction}  ·  depends_on_previous={flag}", "muted")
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
        self.shop = shop or Shop()
        self.customer: str = self.shop.customer(customer)["customer_id"]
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
        return " · ".join(dict.fromkeys(filter(None, sources))) or say("run.by_code")

    def costs(self) -> Card:
        """Requests, tokens and time, for each task and in all."""
        rows = [[name, *cost.cells()] for name, cost in (*self._costs(), (say("run.total"), self.cost))]
        note = [Text(say("view.estimated"), "muted")] if self.cost.estimated else []
        return Card(say("run.cost"), [Table(["", *usage_headers()], rows), *note], self.source)

    def card(self) -> Card:
        blocks: list[Block] = [step.card(f"{n}. ", sourced=False) for n, step in enumerate(self.steps, 1)]
        if self.answer:
            note = [Text(self.note, "muted")] if self.note else []
            blocks += [Card(say("run.reply_title"), [Text(self.answer), *note]), *self.costs().blocks]
        return Card(say("run.inquiry", question=self.question), blocks, self.source)
