"""A worker's one call: the model words the facts and cites them, and code checks what it wrote."""

from collections.abc import Sequence
from typing import Any

from ...base.errors import InputError, ReplyError
from ...base.messages import say
from ...engines.scope import measure
from ..steps import Context, Fact, Worded, WorkerResult, spoken
from ..wording import settle
from ..wording.requests import ask_worker


def answer_from(facts: Sequence[Fact], task: Any, ctx: Context) -> WorkerResult:
    """Have the model word these facts. Code's verdicts come first, and wording that fails a check is dropped."""
    if not isinstance(facts, list | tuple) or not facts or not all(isinstance(f, Fact) for f in facts):
        raise InputError(say("run.bad_facts"))
    shown = spoken(facts)
    earlier = [fact for step in ctx.previous for fact in step.evidence if isinstance(fact, Fact)]
    known = {fact.id: fact for fact in (*earlier, *facts)}
    with measure() as cost:
        try:
            draft, cited = ask_worker(shown, task, ctx)
            if invented := [name for name in cited if name not in known]:
                raise ReplyError(say("run.invented", ids=", ".join(invented)[:120], claim=draft[:300]))
            if not cited or not draft.strip():
                raise ReplyError(say("run.uncited", claim=draft[:300]))
        except ReplyError as error:  # the step fails, and the customer can still be told its facts
            return WorkerResult(Worded.of(str(error), shown), tuple(shown), ok=False, source=cost.source)

    # The model may choose among passages, but a fact with a verdict is not its to leave out.
    used = [fact for fact in shown if fact.verdict or fact.essential or fact.id in cited] or shown
    summary = settle(draft, used, list(known.values()), ctx.question, cost.source)
    return WorkerResult(summary, tuple(used), source=cost.source)
