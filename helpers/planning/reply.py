"""From the steps' facts to one reply: what is left out, what is already on file, and what is offered."""

from collections.abc import Sequence
from dataclasses import dataclass

from ..base.checks import value_of
from ..base.messages import say
from ..shop import cues
from .state import Offer, OpenQuestion
from .steps import Context, Fact, Message, Step, join_facts, relevant_facts
from .views import GLOSS
from .workers.filing import asked_after, on_file, ticket_state
from .workers.offers import STAFF, shall_we_file
from .workers.unplanned import answer_unplanned, whether_allowed

_NOT_FOUND = ("no-product", "no-policy", "no-order")


@dataclass(frozen=True)
class Wording:
    """A reply as code words it."""

    facts: Sequence[Fact] = ()
    offers: Sequence[Offer] = ()
    text: str = ""
    question: OpenQuestion | None = None


def write_reply(question: str, steps: Sequence[Step]) -> str:
    """The steps' sentences, then what could not be checked. It makes no request."""
    customers = [fact.offer.customer for step in steps for fact in step.result.facts if fact.offer]
    return word_reply(steps, Context(question, customers[0] if customers else "unknown")).text


def word_reply(steps: Sequence[Step], ctx: Context) -> Wording:
    found = [fact for step in steps for fact in step.result.facts]
    failed = [str(value_of(step.task.task_type)) for step in steps if not step.ok]
    return word_facts(found, ctx, list(dict.fromkeys(failed)))


def word_facts(found: Sequence[Fact], ctx: Context, failed: Sequence[str] = ()) -> Wording:
    if ctx.in_shop:
        found = _with_rules_applied(found, ctx)
    rows = [fact.id for fact in found]
    facts = _without_needless_misses(sorted(relevant_facts(found), key=lambda f: rows.index(f.id)), ctx)
    if not facts and not failed and not (ctx.in_shop and asked_after(ctx)):
        facts = answer_unplanned(ctx)
    if ctx.in_shop:
        facts = _with_tickets(facts, ctx)
    facts, offers = _with_one_question(facts, ctx)

    lines = [join_facts(facts)]
    if failed:
        kinds = ", ".join(GLOSS.get(kind, kind) if ctx.language == "en" else kind for kind in failed)
        lines.append(say("facts.apology", in_language=ctx.language, kinds=kinds))
    question = next((fact.question for fact in reversed(facts) if fact.question), None)
    return Wording(facts, offers, Message("\n".join(filter(None, lines))), question)


def _with_rules_applied(facts: Sequence[Fact], ctx: Context) -> list[Fact]:
    """Rules alone do not tell a customer about their order. Beside an answer, a rule may be off the subject."""
    keywords = {rule["passage_id"]: rule["keywords"].split(",") for rule in ctx.shop.rules()}
    if all(fact.id in keywords or fact.id in _NOT_FOUND for fact in facts):
        return [*facts, *whether_allowed(ctx)]
    if len(cues.clauses(ctx.question)) > 1:
        return list(facts)
    text = cues.plain(ctx.question)
    unasked = {rule for rule, words in keywords.items() if not any(word.strip() in text for word in words)}
    return [fact for fact in facts if fact.id not in unasked]


def _without_needless_misses(facts: list[Fact], ctx: Context) -> list[Fact]:
    """Where each thing that was asked has an answer, "could not find" comes from a task that was not needed."""
    answers = [fact for fact in facts if fact.id not in _NOT_FOUND]
    if len({fact.id for fact in answers}) < len(cues.clauses(ctx.question)):
        return facts
    # An order that they named and do not have is always said.
    return [fact for fact in facts if fact in answers or (fact.id == "no-order" and _names_goods(ctx))]


def _names_goods(ctx: Context) -> bool:
    return bool(ctx.shop.products(ctx.question)) and cues.has("bought", ctx.question)


def _with_tickets(facts: list[Fact], ctx: Context) -> list[Fact]:
    """A request that is on file is not offered again. Its ticket is given whenever its order comes up."""
    rows, asked = {fact.id for fact in facts}, asked_after(ctx)
    for request, ticket in on_file(ctx).items():
        row = request.order or STAFF
        if row in rows or request in asked:
            needless = {f"{row} draft {request.action}"}
            if not cues.has("deadline", ctx.question):  # "you can cancel it" would read as if they had not
                needless.add(f"{row} {request.action}")
            facts = [fact for fact in facts if fact.offer != request and fact.key not in needless]
            facts.append(ticket_state(request, ticket, ctx))
    return facts


def _with_one_question(facts: list[Fact], ctx: Context) -> tuple[list[Fact], list[Offer]]:
    """A yes must have one meaning. So what they requested hides what is merely possible, and is asked last."""
    made = [fact.offer for fact in facts if fact.offer]
    drafted = [offer for offer in made if offer.drafted] or made
    # One yes takes the whole list, so a request that a model added must not ride along with a real one.
    hinted = [offer for offer in drafted if cues.hints_at(offer.action, ctx.question)] or drafted
    offers = list(dict.fromkeys(hinted))
    if not offers or (len(set(made)) == 1 and not offers[0].drafted):
        return facts, offers
    said = [fact for fact in facts if not fact.offer]
    return [*said, shall_we_file(offers, ctx)], offers
