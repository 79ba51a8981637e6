"""What an agent is given: its tools, its prompt and its answer's schema, and the checks on them.

A tool's docstring is sent to the model, and the recordings depend on its wording.
"""

import ast
import inspect
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

from pydantic import BaseModel, Field, create_model

from ..base.checks import is_model
from ..base.errors import InputError, SchemaError
from ..base.messages import say

Tool = Callable[..., Any]
_LONGEST = 200


def add(a: float, b: float) -> float:
    """a + b"""
    return a + b


def subtract(a: float, b: float) -> float:
    """a - b"""
    return a - b


def multiply(a: float, b: float) -> float:
    """a * b"""
    return a * b


def divide(a: float, b: float) -> float:
    """a / b"""
    return a / b


def validate(expression: str, value: float) -> str:
    """OK if the expression equals the value, else FAIL."""
    return "OK" if same(evaluate(expression), value) else "FAIL"


TOOLS: tuple[Tool, ...] = (add, subtract, multiply, divide, validate)
_OPERATORS = {ast.Add: add, ast.Sub: subtract, ast.Mult: multiply, ast.Div: divide}
_SIGNS = str.maketrans({"×": "*", "÷": "/", "−": "-"})


def same(a: float, b: float) -> bool:
    # The default relative tolerance would pass an eleven-digit answer whose last digit is wrong.
    return math.isclose(a, b, rel_tol=1e-14, abs_tol=1e-6)


def evaluate(expression: str) -> float:
    """The value of numbers, + - * / and brackets. A model wrote the text, so it is parsed and never run."""
    if len(expression) > _LONGEST:
        raise ValueError(f"the expression is longer than {_LONGEST} characters")
    try:
        tree = ast.parse(expression.translate(_SIGNS).strip(), mode="eval")
    except (SyntaxError, ValueError):
        raise ValueError(_ONLY) from None
    return _value(tree.body)


_ONLY = "use only numbers, + - * / and brackets"


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(value=int() | float() as number) if not isinstance(number, bool):
            return float(number)
        case ast.UnaryOp(op=ast.USub() | ast.UAdd() as sign, operand=inner):
            return -_value(inner) if isinstance(sign, ast.USub) else _value(inner)
        case ast.BinOp(left=left, op=operator, right=right) if type(operator) in _OPERATORS:
            return _OPERATORS[type(operator)](_value(left), _value(right))
    raise ValueError(_ONLY)


# As in the article, nothing here says to check.
SYSTEM = "Work out the sum with the tools, one step at a time."
EVIDENCE = "Get the validate tool's verdict on your answer."
ANSWER_TOOL = "final_answer"
STRATEGIES = ("none", "tool", "provider", "auto")
MAX_TURNS = 8

# A class's name is sent as its title, so the two share a name. Their requests differ in one field.
PlainAnswer: type[BaseModel] = create_model("Answer", value=(float, ...))
CheckedAnswer: type[BaseModel] = create_model(
    "Answer", value=(float, ...), validation_result=(str, Field(description=EVIDENCE))
)


@dataclass(frozen=True)
class Setup:
    question: str
    strategy: str
    schema: type[BaseModel]
    tools: dict[str, Tool]
    system: str | None
    force: bool
    max_turns: int

    def __post_init__(self) -> None:
        if not isinstance(self.question, str) or not self.question.strip():
            raise InputError(say("agent.no_question"))
        if self.strategy not in STRATEGIES:
            raise InputError(
                say("agent.strategy", name=repr(self.strategy)[:60], names=", ".join(STRATEGIES))
            )
        if not is_model(self.schema):
            raise SchemaError(say("reply.not_a_model", kind=repr(self.schema)[:80]))
        if self.system is not None and not isinstance(self.system, str):
            raise InputError(say("agent.system"))
        require_turns(self.max_turns)
        try:
            self.schema.model_json_schema()
        except Exception as error:
            raise unsendable_error(error) from error


def require_turns(max_turns: object) -> None:
    if type(max_turns) is not int or max_turns < 1:
        raise InputError(say("agent.max_turns", value=repr(max_turns)[:40]))


def unsendable_error(error: Exception) -> SchemaError:
    return SchemaError(say("agent.unsendable", detail=f"{type(error).__name__}: {str(error)[:200]}"))


def by_name(tools: Iterable[Tool]) -> dict[str, Tool]:
    if not isinstance(tools, Iterable):
        raise InputError(say("agent.tools"))
    named: dict[str, Tool] = {}
    for tool in tools:
        plain = (inspect.isfunction(tool) or inspect.ismethod(tool)) and not inspect.iscoroutinefunction(tool)
        if not plain or not tool.__name__.isidentifier():
            raise InputError(say("agent.tools"))
        if tool.__name__ in (*named, ANSWER_TOOL):
            raise InputError(say("agent.tool_name", name=tool.__name__))
        named[tool.__name__] = tool
    return named
