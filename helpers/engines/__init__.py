"""One real `genai.Client`, with a choice of what answers it. An engine is the transport under the client."""

from .connect import connect, current
from .scripted import ScriptedReply, scripted
from .shared.client import LLM

__all__ = ["LLM", "ScriptedReply", "connect", "current", "scripted"]
