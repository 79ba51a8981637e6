"""The article's three causes, read from the requests that were really sent."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from ..base.cards import Card, Displayable, Table, Text
from ..base.errors import InputError
from ..base.messages import say
from ..engines.base import Json
from ..engines.dialect import field
from .turns import Trace
from .views import label


def is_forced(request: Json) -> bool:
    calling = field(request.get("toolConfig") or {}, "function_calling_config") or {}
    return bool(calling.get("mode") == "ANY")


@dataclass(frozen=True, repr=False)
class RequestsTable(Displayable):
    rows: list[dict[str, Any]]  # run, schema_tool, forced, turns, response_schema, ended
    source: str

    def card(self) -> Card:
        headers = ["run", "schema_tool", "forced", "ended", "response_schema"]
        rows = [
            [
                row["run"],
                row["schema_tool"] or say("agent.no"),
                say("agent.forced_turns", **row) if row["forced"] else say("agent.no"),
                say(f"agent.ended_{row['ended']}"),
                say("agent.yes" if row["response_schema"] else "agent.no"),
            ]
            for row in self.rows
        ]
        table = Table([say(f"agent.column_{name}") for name in headers], rows)
        return Card(say("agent.requests"), [table, Text(say("agent.requests_note"), "muted")], self.source)

    def __repr__(self) -> str:
        return str(self)


def requests_table(runs: Trace | Sequence[Trace] | Mapping[str, Trace]) -> RequestsTable:
    """One row for each run: where its schema went, whether calls were forced, and how it ended.

    Pass a dict to name the rows yourself.
    """
    given: Any = list(runs.values()) if isinstance(runs, Mapping) else runs
    given = list(given) if isinstance(given, list | tuple) else [given]
    if not given or not all(isinstance(run, Trace) and run.requests for run in given):
        raise InputError(say("agent.not_a_run"))
    names = [str(name) for name in runs] if isinstance(runs, Mapping) else [label(run) for run in given]
    rows = [_row(name, run) for name, run in zip(names, given, strict=True)]
    return RequestsTable(rows, "; ".join(dict.fromkeys(run.source for run in given)))


def _row(name: str, run: Trace) -> dict[str, Any]:
    first = run.requests[0]
    declared = [
        d["name"] for tool in first.get("tools") or [] for d in tool.get("functionDeclarations") or []
    ]
    config = first.get("generationConfig") or {}
    return {
        "run": name,
        "schema_tool": run.answer_tool if run.answer_tool in declared else "",
        "forced": sum(map(is_forced, run.requests)),
        "turns": len(run.requests),
        "response_schema": bool(field(config, "response_json_schema") or field(config, "response_schema")),
        "ended": run.ended,
    }
