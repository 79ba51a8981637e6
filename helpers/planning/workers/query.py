"""A worker's one model call. It is the Planner's call again, with enums that are built from the data."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import wraps
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, create_model

from ...base.errors import ReplyError
from ...engines.scope import measure
from ...engines.structured import ask
from ..facts import Fact
from ..steps import Context, WorkerResult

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
        with measure() as cost:
            try:
                return WorkerResult.of(find(task, ctx), cost.source)
            except ReplyError as error:
                return WorkerResult(str(error), ok=False, source=cost.source)

    return work
