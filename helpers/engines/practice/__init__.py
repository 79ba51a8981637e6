"""The practice engine."""

from .engine import open_engine

__all__ = ["open_engine"]
