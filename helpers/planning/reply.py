"""The last call: one reply to the customer, written from the steps. The chapter stops before this."""

from collections.abc import Sequence

from ..base.checks import clean_inquiry, value_of
from ..base.errors import ReplyError
from ..base.messages import say
from ..engines import LLM, current
from ..engines.scope import measure
from ..shop.mentions import language_of
from .steps import Fact, Step, Worded, spoken
from .views import GLOSS
from .wording import settle
from .wording.requests import ask_reply


def write_reply(question: str, steps: Sequence[Step], llm: LLM | None = None) -> str:
    """Code's verdicts, then the model's wording if it passes the checks. With no facts there is no request."""
    question = clean_inquiry(question)
    every = [fact for number, step in enumerate(steps, 1) for fact in _facts(step, number)]
    if not (facts := spoken(every)):
        return plain_reply(question, steps)
    with measure() as cost:
        draft = ask_reply(facts, question, current(llm))
    if not draft.strip():
        raise ReplyError(say("reply.empty"), "empty")
    evidence = [fact for step in steps if step.ok for fact in step.evidence if isinstance(fact, Fact)]
    return _with_apology(settle(draft, facts, [*every, *evidence], question, cost.source), question, steps)


def plain_reply(question: str, steps: Sequence[Step]) -> str:
    """A reply in code's words alone."""
    facts = spoken([fact for number, step in enumerate(steps, 1) for fact in _facts(step, number)])
    reply = _with_apology(Worded.by_code(facts), question, steps)
    return reply or Worded(say("facts.ask_back", in_language=language_of(question)))


def _facts(step: Step, number: int) -> Sequence[Fact]:
    # The facts and not the summary, or each model call would build on the last one's slips.
    if isinstance(step.summary, Worded):
        return step.summary.facts
    return [Fact(f"step{number}", step.summary)] if step.ok else []


def _with_apology(reply: Worded, question: str, steps: Sequence[Step]) -> Worded:
    # Added by code: a model that is asked to mention a failure may not.
    language = language_of(question)
    failed = dict.fromkeys(str(value_of(step.task.task_type)) for step in steps if not _facts(step, 0))
    if not failed:
        return reply
    kinds = ", ".join(GLOSS.get(kind, kind) if language == "en" else kind for kind in failed)
    text = f"{reply}\n{say('facts.apology', in_language=language, kinds=kinds)}".strip()
    return Worded.of(text, reply.facts, reply.draft, reply.caught, reply.source)
