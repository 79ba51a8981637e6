"""Labelled rows that a request shows as examples: those nearest its message."""

import json
from collections.abc import Sequence
from functools import cached_property

from ..files.inquiries import Inquiry
from ..files.nearness import Index

SHOWN = 8
_HEADING = "Labelled examples, the most similar last:"  # part of the request, so the same in every language


class Examples:
    def __init__(self, rows: Sequence[Inquiry]) -> None:
        self.rows = rows
        self._nearest: dict[str, list[int]] = {}

    @cached_property
    def _index(self) -> Index:
        return Index([row.text for row in self.rows])

    def nearest(self, text: str) -> list[Inquiry]:
        if text not in self._nearest:
            self._nearest[text] = self._index.nearest(text, SHOWN)
        return [self.rows[at] for at in self._nearest[text]]

    def shown_for(self, text: str) -> str:
        lines = [f"{_json(row.text)} -> {_json(_answer(row))}" for row in reversed(self.nearest(text))]
        return "\n".join([_HEADING, *lines, "", ""]) if lines else ""


def _answer(row: Inquiry) -> object:
    return row.expected if row.required is None else [*(row.order or sorted(row.required))]


def _json(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, default=str)
