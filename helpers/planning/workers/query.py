"""What every worker is made of: one model call that chooses from enums, and sentences that code writes.

Every sentence that the desk can say is in messages/facts.toml.
"""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date
from functools import wraps
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from ...base.errors import InputError, ReplyError
from ...base.messages import say
from ...engines.shared.scope import measure
from ...engines.shared.structured import ask
from ...shop import TODAY, cues, english
from ..steps import Context, Fact, WorkerResult, relevant_facts

NOT_ASKED = "not_asked"  # the task was not needed: it adds nothing to the reply
NOT_LISTED = "not_listed"  # none of these: the customer is told so, and never gets the nearest match
MOST_CHOICES = 3


def _drop_titles(schema: dict[str, Any]) -> None:
    # They only repeat the names, and a local model reads every token of the schema.
    for part in (schema, *schema["properties"].values()):
        part.pop("title", None)


class Query(BaseModel):
    model_config = ConfigDict(json_schema_extra=_drop_titles)


def one_of(values: Iterable[str]) -> Any:
    """An enum of values that are known only when the worker runs."""
    return Literal[*values]


def list_of(item: Any, most: int = MOST_CHOICES) -> Any:
    """A field that holds several choices, since one inquiry may ask several things."""
    return list[item], Field(min_length=1, max_length=most)


def query_class(**fields: Any) -> Any:
    return create_model("Query", __base__=Query, **fields)


def with_word(name: str, word: str) -> str:
    """A product's name, and the customer's word for it where that is another: 경량 패딩 (잠바)."""
    return name if word in ("", *name.split()) else f"{name} ({word})"


def examples(name: str, fields: Sequence[str], *shown: tuple[str, ...]) -> str:
    """Examples for a system prompt, laid out as the real request is. Each is a task, an inquiry and its choices.

    A choice gives the values of `fields`, with spaces between. With no fields, it is one plain value.
    """
    lines = ["Answer on one line, with one entry for each thing asked: usually one. Examples:"]
    for task, inquiry, *choices in shown:
        filled = [
            dict(zip(fields, choice.split(" ", len(fields) - 1), strict=False)) or choice
            for choice in choices
        ]
        lines += [f"Task: {task}", f"Inquiry: {inquiry}", json.dumps({name: filled}, ensure_ascii=False)]
    return "\n".join(lines)


def choose(query: Any, system: str, task: Any, ctx: Context, labels: Mapping[str, str] | None = None) -> Any:
    """Have the model fill the query. `labels` says what each id in an enum stands for."""
    lines = [f"[{name}] {label}" for name, label in (labels or {}).items()]
    lines += [f"Task: {task.instruction}", f"Inquiry: {ctx.question}"]
    # One line each, so that nothing a customer types can pass for another line.
    return ask(ctx.llm, "\n".join(" ".join(line.split()) for line in lines), query, system)


def worker(find: Callable[[Any, Context], list[Fact]]) -> Callable[[Any, Context], WorkerResult]:
    """Make a worker of a function that returns facts. A reply that is cut off or invalid fails this step alone."""

    @wraps(find)
    def work(task: Any, ctx: Context) -> WorkerResult:
        ctx.shop.customer(ctx.customer)  # refuses a stranger
        if cues.is_small_talk(ctx.question):  # given a task, a model finds something to look up even here
            return WorkerResult.of([])
        with measure() as cost:
            try:
                return WorkerResult.of(find(task, ctx), cost.source)
            except ReplyError as error:
                return WorkerResult(str(error), ok=False, source=cost.source)

    return work


_MONTHS = "January February March April May June July August September October November December"


def answer(
    ctx: Context, row: str, *keys: str, about: str = "", replaces: Iterable[str] = (), **values: Any
) -> Fact:
    """A fact about one row, from the sentences with these keys. The first is its verdict."""
    verdict, *details = _sentences(keys, values, ctx.language)
    gloss = " ".join(_sentences(keys, values, "en")) if ctx.language != "en" else ""
    return Fact(row, " ".join(details), verdict=verdict, gloss=gloss, about=about, replaces=tuple(replaces))


def notice(ctx: Context, name: str, *keys: str, replaces: Iterable[str] = (), **values: Any) -> Fact:
    """A fact that comes after the answers: a receipt, a question back, or "I could not find it"."""
    fact = answer(ctx, name, *keys, replaces=replaces, **values)
    return Fact(name, fact.words, essential=True, gloss=fact.gloss, replaces=fact.replaces)


def _sentences(keys: Iterable[str], values: dict[str, Any], language: str) -> list[str]:
    spelt = {name: _spell(value, language) for name, value in values.items()}
    return [say(f"facts.{key}", in_language=language, **spelt) for key in keys]


def _spell(value: Any, language: str) -> Any:
    """A date, a name, the parts of a name (a tuple), an order (a dict), a list of those, or a function of the language."""
    match value:
        case date() if language == "en":
            day = f"{_MONTHS.split()[value.month - 1]} {value.day}"
            return day if value.year == TODAY.year else f"{day}, {value.year}"
        case date():
            day = f"{value.month}월 {value.day}일"
            return day if value.year == TODAY.year else f"{value.year}년 {day}"
        case str():
            return english(value) if language == "en" else value
        case tuple():  # FREE means that the product has one size
            return " ".join(_spell(part, language) for part in value if part not in ("", "FREE"))
        case {"order_id": number, "product": product}:
            return say("facts.item", in_language=language, product=_spell(product, language), order=number)
        case {"option": option, "count": count}:
            return say("facts.count", in_language=language, option=_spell(option, language), count=count)
        case list():
            return ", ".join(_spell(item, language) for item in value)
    return value(language) if callable(value) else value


FACTS_SYSTEM = """You work at a help desk. Pick the ids of the facts that answer the inquiry, and no others.
Pick not_listed if it asks for something that no fact gives, and not_asked if it has nothing to do with the task."""


def answer_from(facts: Sequence[Fact], task: Any, ctx: Context) -> WorkerResult:
    """The model picks among these facts, and code joins them. A verdict or an essential fact is always said."""
    if not isinstance(facts, list | tuple) or not facts or not all(isinstance(f, Fact) for f in facts):
        raise InputError(say("run.bad_facts"))
    offered, labels = relevant_facts(facts), dict[str, str]()
    for fact in offered:
        labels[str(fact.id)] = f"{labels.get(str(fact.id), '')} {fact.words}"
    query = query_class(fact_ids=list_of(one_of([*labels, NOT_LISTED, NOT_ASKED]), most=len(labels) + 1))
    with measure() as cost:
        try:
            picked = choose(query, FACTS_SYSTEM, task, ctx, labels).fact_ids
        except ReplyError as error:
            always = tuple(fact for fact in offered if fact.always_said)
            return WorkerResult(str(error), always, ok=False, source=cost.source)
    said = [fact for fact in offered if fact.always_said or str(fact.id) in picked]
    if not said and NOT_LISTED in picked:
        said = [notice(ctx, "no-answer", "no_answer")]
    return WorkerResult.of(said, cost.source)
