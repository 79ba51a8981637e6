"""One reply to the customer, joined from the steps by code. The chapter stops before this."""

from collections.abc import Sequence

from ..base.checks import clean_inquiry, value_of
from ..base.messages import say
from ..engines import LLM
from ..shop.mentions import language_of
from .facts import joined_facts
from .steps import Message, Step
from .views import GLOSS


def write_reply(question: str, steps: Sequence[Step], llm: LLM | None = None) -> str:
    """The steps' sentences, then what could not be checked. It makes no request, so `llm` is not used."""
    language = language_of(clean_inquiry(question))
    lines = [joined_facts([fact for step in steps for fact in step.result.facts])]
    if failed := dict.fromkeys(str(value_of(step.task.task_type)) for step in steps if not step.ok):
        kinds = ", ".join(GLOSS.get(kind, kind) if language == "en" else kind for kind in failed)
        lines.append(say("facts.apology", in_language=language, kinds=kinds))
    return Message("\n".join(filter(None, lines)) or say("facts.ask_back", in_language=language))
