"""A Run: an inquiry's steps, the reply, and the offers that wait for the customer's yes."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

from ..base.cards import Block, Card, Displayable, Folded, Table, Text
from ..base.errors import CourseError, InputError, StopError
from ..base.messages import say
from ..engines.shared.scope import Usage, join_sources, measure, usage_headers
from .reply import Wording, word_reply
from .state import Offer
from .steps import Context, Fact, Message, Step, in_english, join_facts
from .views import with_gloss
from .workers.filing import file_offers, on_file, ticket_state
from .workers.offers import exclude_each_other, shall_we_file
from .workers.query import notice

Reply = Callable[[str, Sequence[Step]], str]


@dataclass
class Run(Displayable):
    """An inquiry's steps, in plan order, and the reply to the customer."""

    question: str
    steps: list[Step] = field(default_factory=list)
    answer: str = ""
    reply_cost: Usage | None = None
    plan_cost: Usage | None = None  # known when the run made its own plan
    plan: Any = None
    note: str = ""  # why a `reply=` function failed, if it did
    offers: list[Offer] = field(default_factory=list)  # what the customer may say yes to. None is filed yet
    confirmed: bool = False
    lapsed: bool = False  # its conversation has moved on
    ctx: Context | None = field(default=None, repr=False, compare=False)
    wording: Wording = field(default_factory=Wording, repr=False, compare=False)

    @classmethod
    def saying(cls, facts: Sequence[Fact], ctx: Context, offers: Sequence[Offer] = ()) -> "Run":
        """A turn that needs no plan and no request. With `offers`, it ends by asking whether to file them."""
        asked = [replace(offer, drafted=True) for offer in offers]
        said = [*facts, shall_we_file(asked, ctx)] if asked else facts
        text = Message(join_facts(said))
        return cls(ctx.question, answer=text, offers=asked, ctx=ctx, wording=Wording(said, asked, text))

    def finish(self, reply: Reply | None) -> None:
        """Word the reply from the steps. `reply`, if given, words it in place of code."""
        assert self.ctx
        self.wording = word_reply(self.steps, self.ctx)
        with measure() as self.reply_cost:
            try:
                answer = reply(self.question, self.steps) if reply else self.wording.text
            except StopError:
                raise
            except CourseError as error:
                answer, self.note = self.wording.text, say("run.plain_reply", why=error)
        if not isinstance(answer, str):
            raise InputError(say("run.bad_reply", kind=type(answer).__name__))
        self.answer, self.offers = answer, list(self.wording.offers)

    def confirm(self, *offers: Offer) -> "Run":
        """The customer's yes: file these offers, or all of them. Returns the reply, with the ticket's number.

        Each is checked again first, and one that is on file already is not filed twice.
        """
        if self.ctx is None or any(offer not in self.offers for offer in offers):
            raise InputError(say("chat.not_offered"))
        taken = [offer for offer in self.offers if offer in offers or not offers]
        if self.lapsed or not taken:
            filed = [
                ticket_state(one, ticket, self.ctx)
                for one, ticket in on_file(self.ctx).items()
                if one in taken
            ]
            return Run.saying(filed or [notice(self.ctx, "no-offer", "nothing_waiting")], self.ctx)
        if exclude_each_other(taken):
            return Run.saying([], self.ctx, taken)
        facts = file_offers(taken, self.ctx)
        self.confirmed = True
        return Run.saying(facts, self.ctx)

    @property
    def ok(self) -> bool:
        return bool(self.answer) and not self.note and all(step.ok for step in self.steps)

    @property
    def real(self) -> bool:
        """Whether a language model answered every request, and there was at least one."""
        return self.cost.requests > 0 and self.cost.real

    def _costs(self) -> list[tuple[str, Usage]]:
        steps = [
            (f"{n}. {with_gloss(step.task.task_type)}", step.cost) for n, step in enumerate(self.steps, 1)
        ]
        reply = self.reply_cost if self.reply_cost and self.reply_cost.requests else None
        every = [("Planner", self.plan_cost), *steps, (say("run.reply"), reply)]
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
            real=all(cost.real for cost in parts),
        )

    @property
    def source(self) -> str:
        sources = [step.result.source for step in self.steps] + [cost.source for _, cost in self._costs()]
        return join_sources(sources) or say("run.by_code")

    def costs(self) -> Card:
        """Requests, tokens and time, for each task and in all."""
        rows = [[name, *cost.cells()] for name, cost in (*self._costs(), (say("run.total"), self.cost))]
        note = [Text(say("view.estimated"), "muted")] if self.cost.estimated else []
        return Card(say("run.cost"), [Table(["", *usage_headers()], rows), *note], self.source)

    def reply_blocks(self) -> list[Block]:
        gloss = in_english(self.wording.facts) if isinstance(self.answer, Message) else []
        note = [Text(self.note, "muted")] if self.note else []
        return [Text(self.answer), *gloss, *note]

    def card(self) -> Card:
        if self.answer and self.plan is None and not self.steps:  # a turn that code answered
            return Card(say("run.reply_title"), self.reply_blocks(), self.source)
        mixed = " · " in self.source  # then each step names its own source
        blocks: list[Block] = []
        for number, step in enumerate(self.steps, 1):
            card = step.card(f"{number}. ", sourced=mixed)
            # The reply repeats what a step found, so a step that went well is one line until it is clicked.
            line = Folded(f"{card.title}: {step.task.instruction}", [replace(card, title="")])
            blocks.append(line if step.ok and self.answer else card)
        if self.answer:
            blocks.append(Card(say("run.reply_title"), self.reply_blocks()))
            blocks.append(Folded(say("run.requests", count=self.cost.requests), self.costs().blocks))
        return Card(say("run.inquiry", question=self.question), blocks, self.source)
