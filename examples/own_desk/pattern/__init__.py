"""The part of the desk that stays as it is. Start reading at conversation.py."""

from .conversation import Conversation
from .model import Model, Named, Scripted, connect
from .search import Search
from .worker import Action, Context

__all__ = ["Action", "Context", "Conversation", "Model", "Named", "Scripted", "Search", "connect"]
