"""A second chance for a notebook's kernel that dies before it has run a cell.

Jupyter picks a kernel's ports some time before the kernel binds them. When tests run side by side, another
process sometimes takes one in between. Only the start is tried again: a cell that fails stays failed.
"""

from collections.abc import Callable
from typing import Any, TypeVar

TRIES = 3
T = TypeVar("T")


def start_with_retries(start: Callable[..., T], **options: Any) -> T:
    for _ in range(TRIES - 1):
        try:
            return start(**options)
        except RuntimeError as error:
            if "died before replying" not in str(error):
                raise
    return start(**options)
