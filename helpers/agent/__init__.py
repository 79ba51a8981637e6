"""An agent: a model that calls tools in a loop. LangChain is imported only by `langchain.py`, when it is used."""

from .loop import run_agent

__all__ = ["run_agent"]
