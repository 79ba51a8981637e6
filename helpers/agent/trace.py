"""What an agent did, turn by turn, and how that is shown: as a card, a table of requests or a picture."""

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from ..base.cards import BLUE, GREEN, GREY, ORANGE, Block, Card, Chart, Displayable, Table, Text, chart
from ..base.errors import InputError
from ..base.messages import say
from ..engines.shared.engine import Exchange, Json
from ..engines.shared.schemas import get_field
from ..engines.shared.scope import Usage


@dataclass(frozen=True)
class ToolCall:
    name: str
    args: Json
    result: Any = None
    error: str = ""


@dataclass
class Turn:
    """One request, and what the model did with it."""

    text: str = ""
    calls: list[ToolCall] = field(default_factory=list)


@dataclass(repr=False)
class Trace:
    question: str
    strategy: str  # "none", "tool" or "provider": what "auto" chose, if it was asked for
    runner: str  # "loop" or "langchain"
    usage: Usage
    turns: list[Turn] = field(default_factory=list)
    answer: BaseModel | None = None  # None unless the answer came in the schema's shape
    # "answer_tool" or "no_call" if it answered. Otherwise "turn_limit", "cut_off", "blocked", "empty",
    # "malformed", "invalid", or "stopped" on the `.run` of a CourseError.
    ended: str = ""
    exchanges: list[Exchange] = field(default_factory=list)
    source: str = ""
    answer_tool: str = ""  # under the tool strategy, the name that the schema goes by
    automatic: bool = False  # whether "auto" was asked for

    @property
    def requests(self) -> list[Json]:
        """The bodies that were answered, as sent."""
        return [exchange.request for exchange in self.exchanges if not exchange.error]

    @property
    def replies(self) -> list[Json]:
        return [exchange.response for exchange in self.exchanges if not exchange.error]

    @property
    def answered(self) -> bool:
        return self.ended in ("answer_tool", "no_call")

    @property
    def text(self) -> str:
        return self.turns[-1].text if self.turns else ""

    @property
    def last_reply(self) -> Json:
        return self.replies[-1] if self.replies else {}

    def seen(self, name: str) -> list[ToolCall]:
        """The calls of one tool whose results went back to the model. The last turn's never did."""
        return [call for turn in self.turns[:-1] for call in turn.calls if call.name == name]


class AgentRun(Displayable, Trace):
    def card(self) -> Card:
        return run_card(self)

    def picture(self, *others: "AgentRun") -> Chart:
        """This run's turns as a row of boxes, with a row for each of the others under it."""
        return draw([self, *others])

    def __repr__(self) -> str:
        return f"AgentRun(strategy={self.strategy!r}, turns={len(self.turns)}, ended={self.ended!r})"


def brief(value: Any, limit: int = 160) -> str:
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        value = int(value)
    text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= limit else text[: limit - 1] + "…"


def written(call: ToolCall) -> str:
    quoted = {k: f'"{brief(v)}"' if isinstance(v, str) else brief(v) for k, v in call.args.items()}
    return f"{call.name}({', '.join(f'{name}={value}' for name, value in quoted.items())})"


def label(run: Trace) -> str:
    chosen = f"auto → {run.strategy}" if run.automatic and run.strategy != "auto" else run.strategy
    return say(f"agent.runner_{run.runner}") + f" · {chosen}"


def run_card(run: Trace) -> Card:
    rows: list[list[object]] = []
    for number, turn in enumerate(run.turns, 1):
        if turn.text.strip() or not turn.calls:
            rows.append([number, say("agent.wrote", text=brief(turn.text.strip(), 400)), "–"])
        for call in turn.calls:
            result = f"⚠ {brief(call.error)}" if call.error else brief(call.result)
            if call.name == run.answer_tool and not call.error:
                result = "–"
            elif number == len(run.turns):
                result = say("agent.unseen", result=result)
            rows.append([number, written(call), result])
    blocks: list[Block] = [
        Text(run.question),
        Table([say("agent.turn"), say("agent.model_did"), say("agent.code_replied")], rows),
        Text(say("agent.ending", how=say(f"agent.ended_{run.ended}"))),
    ]
    return Card(label(run), blocks, run.source, "plain" if run.answered else "warn")


def is_forced(request: Json) -> bool:
    calling = get_field(request.get("toolConfig") or {}, "function_calling_config") or {}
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
    rows = [_request_row(name, run) for name, run in zip(names, given, strict=True)]
    return RequestsTable(rows, "; ".join(dict.fromkeys(run.source for run in given)))


def _request_row(name: str, run: Trace) -> dict[str, Any]:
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
        "response_schema": bool(
            get_field(config, "response_json_schema") or get_field(config, "response_schema")
        ),
        "ended": run.ended,
    }


_WIDTH, _HEIGHT = 0.86, 0.46


def draw(runs: Sequence[Trace]) -> Chart:
    if not all(isinstance(run, Trace) for run in runs):
        raise InputError(say("agent.not_a_run"))
    columns = max(4, *(len(run.turns) for run in runs))

    def paint(drawn: Any) -> None:
        from matplotlib.patches import Patch

        axes = drawn.add_subplot()
        for row, run in enumerate(runs):
            _draw_row(axes, row, run)
        axes.set(xlim=(0.5, columns + 0.5), ylim=(len(runs) - 0.4, -0.4))
        axes.set_yticks(range(len(runs)), [label(run).replace(" · ", "\n") for run in runs])
        axes.set_xticks(range(1, columns + 1), [say("agent.turn_number", n=n + 1) for n in range(columns)])
        axes.tick_params(length=0, labeltop=True, labelbottom=False)
        axes.spines[:].set_visible(False)
        key = [
            Patch(facecolor=(ORANGE, 0.35), label=say("agent.key_schema")),
            Patch(facecolor="white", edgecolor="black", linewidth=2.2, label=say("agent.key_forced")),
            Patch(facecolor=(GREEN, 0.35), label="validate"),
        ]
        axes.legend(
            handles=key, loc="upper left", bbox_to_anchor=(0, 0), ncols=3, frameon=False, fontsize=9.5
        )

    sources = "; ".join(dict.fromkeys(run.source for run in runs))
    lines = [
        f"{label(run)}: {' → '.join(_names(turn, ' + ') for turn in run.turns)} "
        f"({say(f'agent.ended_{run.ended}')})"
        for run in runs
    ]
    return chart(paint, (min(2.6 + 1.3 * columns, 16), 1.25 + 0.85 * len(runs)), "\n".join(lines), sources)


def _draw_row(axes: Any, row: int, run: Trace) -> None:
    from matplotlib.patches import FancyBboxPatch

    for number, turn in enumerate(run.turns, 1):
        forced = number <= len(run.requests) and is_forced(run.requests[number - 1])
        box = FancyBboxPatch(
            (number - _WIDTH / 2, row - _HEIGHT / 2),
            _WIDTH,
            _HEIGHT,
            boxstyle="round,pad=0,rounding_size=0.04",
            facecolor=(_colour(turn, run), 0.3),
            edgecolor="black" if forced else GREY,
            linewidth=2.2 if forced else 0.8,
        )
        axes.add_patch(box)
        axes.text(number, row, _names(turn, "\n"), ha="center", va="center", fontsize=9.5)
        if number > 1:
            axes.plot([number - 1 + _WIDTH / 2, number - _WIDTH / 2], [row, row], color=GREY, linewidth=1)
    last = max(len(run.turns), 1)
    ending = say(f"agent.ended_{run.ended}")
    ending = say("agent.key_exit", how=ending) if run.ended == "answer_tool" else ending
    x, side = (last + _WIDTH / 2, "right") if last > 2 else (1 - _WIDTH / 2, "left")
    axes.text(x, row + _HEIGHT / 2 + 0.06, ending, ha=side, va="top", fontsize=9)


def _names(turn: Turn, joint: str) -> str:
    names = [brief(call.name, 14) + (" ✗" if call.error else "") for call in turn.calls]
    if len(names) > 2:
        names = [names[0], f"+{len(names) - 1}"]
    return joint.join(names) or say("agent.text")


def _colour(turn: Turn, run: Trace) -> str:
    names = [call.name for call in turn.calls]
    if run.answer_tool in names:
        return ORANGE
    return GREEN if "validate" in names else BLUE if names else GREY
