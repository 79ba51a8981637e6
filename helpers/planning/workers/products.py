"""The products that a task is about."""

from typing import Any

from ...shop.database import Row
from ..steps import Context


def named_products(task: Any, ctx: Context) -> dict[str, list[Row]]:
    """An inquiry may be about several products, and the instruction says which is this task's."""
    return ctx.shop.products(task.instruction) or ctx.shop.products(ctx.question)
