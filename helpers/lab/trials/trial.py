"""An arm, a trial of one case under one arm, and the trial's result."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, Literal

from ...base.errors import EngineError, Refused, ReplyError
from ...engines import LLM
from ...engines.shared.engine import Json


def digest(value: Any) -> str:
    # Keys are not sorted: the order of a schema's fields is part of what the model is asked.
    return hashlib.sha256(json.dumps(value).encode("ascii")).hexdigest()


@dataclass(frozen=True, kw_only=True)
class Arm:
    """One way of asking. It is run again on a saved trial's replies, so an edit never meets a stale outcome."""

    run: Callable[[Any, LLM], Any]  # makes a case's requests, and returns the outcome
    spec: Any = None  # JSON that is part of a trial's key, so that an edited arm keeps trials of its own
    spec_of: Callable[[Any], Any] | None = None  # more of it, where that differs from case to case
    # `spec` is the whole of its one request. So it need not be run again, and any arm's sample of it will do.
    whole: bool = False
    llm: LLM | None = None  # where it is not the experiment's
    requests: int = 1  # how many a trial usually takes, for the estimate
    most_requests: int = 1  # a trial starts only if `max_requests` has room for these
    tagged: bool = True  # whether a recording files its replies under the arm's name and the repeat


@dataclass(frozen=True, kw_only=True)
class Result:
    # "invalid": a ReplyError, which is an outcome. "missing": no answer, or not run; asked again next time.
    status: Literal["ok", "invalid", "missing"] = "missing"
    outcome: Any = None  # what the arm returned; when invalid, the reply's text
    cause: str = ""  # ReplyError.cause; when missing, "refused" or "engine" if it was tried
    error: str = ""
    requests: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    seconds: float = 0.0
    model_version: str = ""
    source: str = ""
    server: str = ""
    round: int = 0
    date: str = ""  # when it was saved; "" if it was run now
    replies: list[Json] = field(default_factory=list, repr=False)  # raw, as a recording's entries


@dataclass
class Trial:
    case: Any
    unit: str  # the case's text. Not a position, which changes with the slice
    arm: str  # part of a recording's key, so the same in every language
    repeat: int
    how: Arm
    llm: LLM
    result: Result = field(default_factory=Result)

    def __post_init__(self) -> None:
        self.info = self.llm.info
        self.sample = f"{self.arm}#{self.repeat}" if self.how.tagged else ""
        asked = [*self.info.identity, self.unit, self.how.spec]
        if self.how.spec_of:
            asked.append(self.how.spec_of(self.case))
        self.key = digest([*asked, self.arm, self.repeat])
        self.shared_key = digest([*asked, self.repeat]) if self.how.whole else None

    @property
    def answered(self) -> bool:
        return self.result.status != "missing"

    @property
    def outcome(self) -> Any:
        """What the arm returned, or None if the model's reply could not be used."""
        return self.result.outcome if self.result.status == "ok" else None

    def attempt(self) -> Json:
        """Run the arm. Returns the parts of a Result that say how it ended."""
        try:
            return {"status": "ok", "outcome": self.how.run(self.case, self.llm), "cause": "", "error": ""}
        except ReplyError as error:
            return {"status": "invalid", "outcome": error.text, "cause": error.cause, "error": str(error)}
        except EngineError as error:
            cause = "refused" if isinstance(error, Refused) else "engine"
            return {"status": "missing", "outcome": None, "cause": cause, "error": str(error)}
