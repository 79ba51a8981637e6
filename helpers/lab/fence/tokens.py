"""Token by token: what the model wanted to write, and what the schema let it write."""

import math
import re
from dataclasses import dataclass
from typing import Any

from google.genai import types

from ...base.cards import Block, Card, Chart, Chips, Text, Tone
from ...base.checks import check_integer, clean_inquiry
from ...base.errors import InputError, ReplyError
from ...base.messages import say
from ...base.runtime import IN_BROWSER
from ...engines import LLM, current
from ...engines.shared.engine import Call, Json
from ...engines.shared.schemas import response_schema
from .experiment import known_arm, send
from .pieces import FRAGMENT, Choice, Piece, can_start, percent, spelled

MAX_TOKENS = 64
_TONES: dict[str, Tone] = {"wanted": "plain", "passed_over": "warn", "blocked": "bad"}
_WIDE = re.compile(r"[^\x00-\x7f]+")


@dataclass(frozen=True, repr=False)
class TokenPicture:
    pieces: tuple[Piece, ...]
    title: str
    source: str
    cut_off: bool

    @property
    def blocked(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.fate == "blocked"]

    def _findings(self) -> list[str]:
        return [
            say("tokens.instead", wanted=_quoted(piece.wishes[0]), written=_quoted(piece.written))
            for piece in self.blocked
        ] or [say("tokens.none_blocked")]

    def __repr__(self) -> str:
        text = "".join(piece.text for piece in self.pieces)
        return "\n".join([self.title, text, *self._findings(), self.source])

    def card(self) -> Card:
        """The picture without matplotlib."""
        reply = [(spelled(piece.text), _TONES[piece.fate]) for piece in self.pieces if piece.text]
        blocks: list[Block] = [
            Chips(reply),
            *(Text(line, "strong") for line in self._findings()),
            *(Chips([(say(f"tokens.{fate}"), tone)]) for fate, tone in _TONES.items()),
        ]
        return Card(self.title, blocks, self.source)

    @property
    def picture(self) -> Chart | Card:
        if IN_BROWSER:
            return self.card()
        from .token_chart import draw

        return draw(self.pieces, self.title, self.source, self.cut_off, repr(self))

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        return self.picture._repr_mimebundle_()


def token_picture(
    question: str, llm: LLM | None = None, *, arm: str = "enum", max_tokens: int = MAX_TOKENS
) -> TokenPicture:
    """Make one of `measure_fence`'s four requests with log-probabilities, and picture the start of the reply.

    It takes a server that reports the probabilities from before the schema's mask, as Ollama does.
    """
    question, arm, llm = clean_inquiry(question), known_arm(arm), current(llm)
    max_tokens = check_integer("max_tokens", max_tokens, 1, 400)
    if not llm.real:
        raise InputError(say("tokens.unreal"))
    # Temperature 0 keeps chance out of which token is taken.
    response = send(
        llm, arm, question, max_output_tokens=max_tokens, temperature=0, response_logprobs=True, logprobs=3
    )
    candidate = response.candidates[0] if response.candidates else types.Candidate()
    found = candidate.logprobs_result
    if not (found and found.chosen_candidates and found.top_candidates):
        raise ReplyError(say("tokens.no_logprobs"), "empty", response.text or "")
    written = [_choice(token) for token in found.chosen_candidates]
    wishes = [tuple(map(_choice, top.candidates or ())) for top in found.top_candidates]
    schema = response_schema(Call(llm.model, llm.last.request)) or (
        {"type": "object"} if arm == "json" else None
    )
    pieces = cut_into_pieces(response.text or "", written, wishes, schema)
    title = f"{say(f'fence.arm_{arm}')} · {question}"
    return TokenPicture(pieces, title, llm.source, candidate.finish_reason == types.FinishReason.MAX_TOKENS)


def cut_into_pieces(
    text: str, written: list[Choice], wishes: list[tuple[Choice, ...]], schema: Json | None
) -> tuple[Piece, ...]:
    wishes = wishes + [()] * (len(written) - len(wishes))
    # A byte token comes with its bytes lost. But tokens and text have the same ASCII, so the runs of other
    # characters pair up in order. A reply that is cut off mid-character may lack the last run.
    runs = iter(_WIDE.findall(text))
    pieces: list[Piece] = []
    before = ""
    for group in _joined([token for token, _ in written]):
        raw = "".join(written[i][0] for i in group)
        whole = _WIDE.sub(lambda run: next(runs, run[0]), raw)
        for part in [group] if FRAGMENT in raw else [[i] for i in group]:
            shown, first = whole if FRAGMENT in raw else written[part[0]][0], part[0]
            passed = [i for i in part if wishes[i] and wishes[i][0][1] > written[i][1] * 1.0001]
            fate: Any = "passed_over" if passed else "wanted"
            # If the text so far is already outside the schema, the server is not enforcing it.
            if schema and first in passed and can_start(before + shown, schema):
                fate = fate if can_start(before + wishes[first][0][0], schema) else "blocked"
            pieces.append(Piece(shown, len(part), written[first], wishes[first], fate))
            before += shown
    return tuple(pieces)


def _joined(tokens: list[str]) -> list[list[int]]:
    """The tokens' positions, grouped so that no run of non-ASCII characters crosses two groups."""
    groups: list[list[int]] = []
    for i, token in enumerate(tokens):
        if i and not tokens[i - 1][-1:].isascii() and not token[:1].isascii():
            groups[-1].append(i)
        else:
            groups.append([i])
    return groups


def _choice(token: types.LogprobsResultCandidate) -> Choice:
    return token.token or "", math.exp(min(token.log_probability or 0.0, 0.0))


def _quoted(choice: Choice) -> str:
    return f"{spelled(choice[0])} ({percent(choice[1])})"
