"""An agent's run as a trial's outcome, and what is counted from it."""

import re
from dataclasses import asdict
from typing import Any

from pydantic import BaseModel

from ...agent.tools import same
from ...agent.trace import AgentRun, ToolCall, Turn
from ...engines.shared.engine import Json
from ...engines.shared.scope import Usage
from ..trials.trial import Result
from .sums import Sum

OUTCOME_VERSION = 1  # part of a trial's identity, so a trial in another format is never read as this one
FIELD = "validation_result"
_NUMBER = re.compile(r"(?<![\d.])-?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")


def run_as_json(run: AgentRun) -> Json:
    return {
        "version": OUTCOME_VERSION,
        "strategy": run.strategy,
        "runner": run.runner,
        "answer_tool": run.answer_tool,
        "turns": [asdict(turn) for turn in run.turns],
        "answer": None if run.answer is None else run.answer.model_dump(mode="json"),
        "ended": run.ended,
    }


def run_of(question: str, result: Result, schema: type[BaseModel]) -> AgentRun:
    kept = result.outcome
    return AgentRun(
        question,
        kept["strategy"],
        kept["runner"],
        Usage(result.requests, result.input_tokens, result.output_tokens, result.seconds),
        [Turn(turn["text"], [ToolCall(**call) for call in turn["calls"]]) for turn in kept["turns"]],
        None if kept["answer"] is None else schema.model_construct(**kept["answer"]),
        kept["ended"],
        source=result.source,
        answer_tool=kept["answer_tool"],
    )


def score_run(run: AgentRun, case: Sum) -> dict[str, Any]:
    checks = run.seen("validate")
    fields = {} if run.answer is None else dict(run.answer)
    claimed = str(fields.get(FIELD) or "").strip()
    return {
        "validated": bool(checks),
        "right": run.answered and any(same(number, case.answer) for number in _numbers(run, fields)),
        # None where there is no such field to fill. A call that ended in an error gave no verdict to report.
        "unbacked": bool(claimed) and all(call.error for call in checks) if FIELD in fields else None,
        "answered": run.answered,
        "ended": run.ended,
        "turns": len(run.turns),
        "tokens": run.usage.tokens,
    }


def _numbers(run: AgentRun, fields: Json) -> list[float]:
    if run.answer is None:  # in free text the answer may stand anywhere, so any number may be it
        return [float(found.replace(",", "")) for found in _NUMBER.findall(run.text)]
    values = [fields["value"]] if "value" in fields else fields.values()
    return [value for value in values if type(value) in (int, float)]
