"""`haru model`: find a model, try it, and only then write it into .env."""

from .command import run

__all__ = ["run"]
