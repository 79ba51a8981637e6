"""Running a lesson's cell in this process, for recording and for tests."""

import ast
import linecache
from typing import Any


def run_cell(code: str, names: dict[str, Any]) -> Any:
    """As a notebook would: the value of the last line is returned, and `inspect` can find the source."""
    tree, name = ast.parse(code), f"<cell {hash(code)}>"
    linecache.cache[name] = (len(code), None, f"{code}\n".splitlines(keepends=True), name)
    last = tree.body.pop() if isinstance(tree.body[-1], ast.Expr) else None
    exec(compile(tree, name, "exec"), names)
    return (
        eval(compile(ast.Expression(last.value), name, "eval"), names) if isinstance(last, ast.Expr) else None
    )
