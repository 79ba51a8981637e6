"""Recordings, and the engine that replays them."""

from .engine import open_engine

__all__ = ["open_engine"]
