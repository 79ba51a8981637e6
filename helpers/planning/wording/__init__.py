"""Code decides, and the model words: what the customer gets of a model's draft."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from ...base.messages import say
from ...shop.mentions import language_of
from ..steps import Fact, Worded
from .claims import false_claims, only_repeats
from .figures import figures_in, sentences
from .grounding import wrong_figures


def settle(draft: str, facts: Sequence[Fact], known: Sequence[Fact], question: str, source: str) -> Worded:
    """Code's verdicts, then the draft. If anything in the draft is not backed by `known`, code's words alone."""
    text = re.sub(r"\[[\w-]+\] ?", "", draft).strip()  # a fact's id means nothing to a customer
    caught = [*wrong_figures(text, known), *false_claims(text, known)]
    # A learner's worker may have no words in the customer's language either.
    if language_of(text) != language_of(question) == language_of(" ".join(fact.words for fact in facts)):
        caught.append(say("run.caught_language"))
    if _no_answer(text, question):
        caught.append(say("run.caught_echo"))
    if caught:
        return Worded.by_code(facts, draft, list(dict.fromkeys(caught)), source)

    verdicts = list(dict.fromkeys(fact.verdict for fact in facts if fact.verdict))
    stated = [" ".join(verdicts), *verdicts, *(line for verdict in verdicts for line in sentences(verdict))]
    own = [
        line
        for line in dict.fromkeys(sentences(text))
        if re.search(r"\w", line) and not any(_same(line, s) for s in stated)
    ]
    own = [line for line in own if not only_repeats(line, stated[0])] or own
    lines = [*verdicts, " ".join(own), " ".join(_left_out(text, facts))]
    return Worded.of("\n".join(filter(None, lines)), facts, draft, source=source)


def _same(line: str, verdict: str) -> bool:
    return SequenceMatcher(None, line, verdict).ratio() > 0.9 and len(figures_in(line)) <= len(
        figures_in(verdict)
    )


def _no_answer(text: str, question: str) -> bool:
    """A weak model often hands back the question, or a heading for its task."""
    heading = (
        language_of(text) == "ko"
        and not re.search(r"[다요]\b", text)
        and not any(f.kind != "id" for f in figures_in(text))
    )
    return (
        not text or heading or any(line.endswith("?") and line[:10] in question for line in sentences(text))
    )


def _left_out(text: str, facts: Sequence[Fact]) -> list[str]:
    """The essential details that the draft lacks. A sentence's last figure is its point."""
    given = {figure.key for figure in figures_in(text)}
    details = dict.fromkeys(
        line for fact in facts if fact.verdict or fact.essential for line in sentences(fact.text)
    )
    return [line for line in details if (found := figures_in(line)) and found[-1].key not in given]
