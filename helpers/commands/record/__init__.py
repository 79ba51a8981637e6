"""`haru record`: record every lesson for a class."""

from .command import run

__all__ = ["run"]
