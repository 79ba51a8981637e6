"""The engine for an OpenAI-compatible server."""

from .engine import open_engine

__all__ = ["open_engine"]
