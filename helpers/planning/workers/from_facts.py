"""`answer_from`: the model call for a worker of your own."""

from collections.abc import Sequence
from typing import Any

from ...base.errors import InputError, ReplyError
from ...base.messages import say
from ...engines.scope import measure
from ..facts import Fact, worth_saying
from ..steps import Context, WorkerResult
from .query import NOT_ASKED, NOT_LISTED, choose, list_of, one_of, query_class
from .sentences import notice

SYSTEM = """You work at a help desk. Pick the ids of the facts that answer the inquiry, and no others.
Pick not_listed if it asks for something that no fact gives, and not_asked if it has nothing to do with the task."""


def answer_from(facts: Sequence[Fact], task: Any, ctx: Context) -> WorkerResult:
    """The model picks among these facts, and code joins them. A verdict or an essential fact is always said."""
    if not isinstance(facts, list | tuple) or not facts or not all(isinstance(f, Fact) for f in facts):
        raise InputError(say("run.bad_facts"))
    offered, labels = worth_saying(facts), dict[str, str]()
    for fact in offered:
        labels[str(fact.id)] = f"{labels.get(str(fact.id), '')} {fact.words}"
    query = query_class(fact_ids=list_of(one_of([*labels, NOT_LISTED, NOT_ASKED]), most=len(labels) + 1))
    with measure() as cost:
        try:
            picked = choose(query, SYSTEM, task, ctx, labels).fact_ids
        except ReplyError as error:
            always = tuple(fact for fact in offered if fact.always_said)
            return WorkerResult(str(error), always, ok=False, source=cost.source)
    said = [fact for fact in offered if fact.always_said or str(fact.id) in picked]
    if not said and NOT_LISTED in picked:
        said = [notice(ctx, "no-answer", "no_answer")]
    return WorkerResult.of(said, cost.source)
