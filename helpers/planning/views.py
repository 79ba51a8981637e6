"""Cards for values that cannot draw themselves: a learner's own plan, rows, JSON."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

from pydantic import BaseModel

from ..base.cards import Block, Card, Code, Table, Text
from ..base.checks import value_of
from ..base.messages import say
from ..engines.shared.client import source_of

GLOSS = {"주문조회": "order", "정책확인": "policy", "재고확인": "stock", "티켓생성": "ticket"}


def with_gloss(task_type: Any) -> str:
    value = str(value_of(task_type))
    return say("view.gloss", value=value, gloss=GLOSS[value]) if value in GLOSS else value


def _cell(value: Any) -> str:
    if isinstance(value, list | tuple):
        return ", ".join(map(_cell, value)) or "–"
    return "" if value is None else str(value_of(value))


def rows_table(rows: Sequence[Mapping[str, Any]]) -> Block:
    headers = list(dict.fromkeys(name for row in rows for name in row))
    if not headers:
        return Text(say("view.no_rows"))
    return Table(headers, [[_cell(row.get(name)) for name in headers] for row in rows])


def json_block(value: Any) -> Code:
    return Code(_pretty(json.loads(json.dumps(value, default=str)), ""))


def _pretty(value: Any, indent: str) -> str:
    """Indented JSON, with whatever fits on a line kept on one: a request then fits on a screen."""
    line = json.dumps(value, ensure_ascii=False)
    if len(line) + len(indent) <= 84 or not isinstance(value, dict | list):
        return line
    inner = indent + "  "
    if isinstance(value, list):
        return "[\n" + ",\n".join(inner + _pretty(item, inner) for item in value) + f"\n{indent}]"
    pairs = (f"{inner}{json.dumps(k, ensure_ascii=False)}: {_pretty(v, inner)}" for k, v in value.items())
    return "{\n" + ",\n".join(pairs) + f"\n{indent}}}"


def plan_card(plan: BaseModel, title: str = "", source: str | None = None) -> Card:
    """Any class with a list of objects in it is shown as a plan, whatever its fields are called."""
    source = (source_of(plan) or say("view.unknown_source")) if source is None else source
    fields = dict(plan) | {name: getattr(plan, name) for name in ["tasks"] if hasattr(plan, name)}
    name = next(
        (k for k, v in fields.items() if isinstance(v, list) and all(isinstance(t, BaseModel) for t in v)), ""
    )
    if not name:
        return Card(title or type(plan).__name__, [json_block(plan.model_dump(mode="json"))], source)
    rows = [
        {"#": number} | {k: with_gloss(v) if k == "task_type" else v for k, v in task}
        for number, task in enumerate(fields.pop(name), 1)
    ]
    blocks: list[Block] = [Text(f"{k}: {_cell(v)}") for k, v in fields.items()]
    blocks.append(rows_table(rows) if rows else Text(say("view.no_tasks")))
    return Card(title or say("view.plan", count=len(rows)), blocks, source)
