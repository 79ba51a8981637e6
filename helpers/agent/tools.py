"""The agent's tools. A tool's docstring is sent to the model, and the recordings depend on its wording."""

import ast
import math
from collections.abc import Callable
from typing import Any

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
