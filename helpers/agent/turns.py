"""What an agent did, turn by turn."""

from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel

from ..engines.base import Exchange, Json
from ..engines.usage import Usage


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
