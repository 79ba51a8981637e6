"""A run as a card."""

import json
from typing import Any

from ..base.cards import Block, Card, Table, Text
from ..base.messages import say
from .turns import ToolCall, Trace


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
