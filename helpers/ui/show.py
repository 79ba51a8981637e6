"""`show`: one way to look at anything in the course."""

import inspect
import sys
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from typing import Any

from IPython.core.getipython import get_ipython
from IPython.display import display
from pydantic import BaseModel

from ..base.cards import Card, Chart, Code, Displayable, Text
from ..planning.views import json_block, plan_card, rows_table

# For an encoding that lacks them, such as that of a pipe on Korean Windows.
_PLAINER = str.maketrans({"✓": "[ok]", "✗": "[x]", "⚠": "[!]", "≈": "~", "–": "-", "−": "-"})


def show(value: Any, title: str = "", *, source: str = "") -> None:
    """Display a plan, a run, a list of dicts (as a table), JSON, or a function's source. Outside a notebook, print it."""
    card = as_card(value, title)
    if source:  # said once, and not again by each card inside
        inner = [
            replace(b, source="") if isinstance(b, Card) and b.source == source else b for b in card.blocks
        ]
        card = replace(card, blocks=inner, source=source)
    if get_ipython() is None:
        encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
        text = str(card) if encoding.lower().startswith("utf") else str(card).translate(_PLAINER)
        print(text.encode(encoding, "replace").decode(encoding))
    else:
        display(card)


def as_card(value: Any, title: str = "") -> Card:
    if isinstance(value, Displayable):
        return replace(value.card(), title=title) if title else value.card()
    if isinstance(chart := getattr(value, "picture", value), Chart):
        return Card(title, [chart])
    parts = value if isinstance(value, list | tuple) and value else [value]
    if all(inspect.isclass(part) or inspect.isfunction(part) for part in parts):
        with suppress(OSError, TypeError):  # a class that was typed in a cell has no file
            return Card(title, [Code("\n\n".join(map(inspect.getsource, parts)).rstrip())])
    if isinstance(value, BaseModel):
        return plan_card(value, title)
    if isinstance(value, list | tuple) and value and all(isinstance(row, Mapping) for row in value):
        return Card(title, [rows_table(value)])
    if isinstance(value, list | tuple) and value and all(isinstance(item, Displayable) for item in value):
        return Card(title, [item.card() for item in value])
    if isinstance(value, dict | list | tuple):
        return Card(title, [json_block(value)])
    return Card(title, [Text(str(value))])
