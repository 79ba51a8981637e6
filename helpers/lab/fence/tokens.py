"""Token by token: what the model wanted to write, and what the schema let it write."""

import math
import re
from dataclasses import dataclass
from typing import Annotated, Any

from google.genai import types
from pydantic import Field

from ...base.cards import Block, Card, Chips, Displayable, Table, Text, Tone
from ...base.checks import Count, checked, clean_inquiry
from ...base.errors import InputError, ReplyError
from ...base.messages import say
from ...engines import current
from ...engines.shared.engine import Call, Json
from ...engines.shared.schemas import response_schema
from .asking import known_arm, send
from .pieces import FRAGMENT, Choice, Piece, can_start, percent, spelled

MAX_TOKENS = 64
_MOST_DETAILS = 6
_TONES: dict[str, Tone] = {"wanted": "plain", "passed_over": "warn", "blocked": "bad"}
_WIDE = re.compile(r"[^\x00-\x7f]+")


@dataclass(frozen=True, repr=False)
class TokenPicture(Displayable):
    pieces: tuple[Piece, ...]
    title: str
    source: str
    cut_off: bool

    @property
    def blocked(self) -> list[Piece]:
        return [piece for piece in self.pieces if piece.fate == "blocked"]

    def card(self) -> Card:
        text = "".join(piece.text for piece in self.pieces)
        reply = [(_label(piece), _TONES[piece.fate]) for piece in self.pieces if piece.text]
        blocks: list[Block] = [Chips([*reply, ("…", "plain")] if self.cut_off else reply, text)]
        for piece in self.blocked[:_MOST_DETAILS]:
            line = say("tokens.instead", wanted=_quoted(piece.wishes[0]), written=_quoted(piece.written))
            wishes = Table(
                [spelled(token) for token, _ in piece.wishes], [[percent(p) for _, p in piece.wishes]]
            )
            blocks += [Text(line, "strong"), wishes]
        if not self.blocked:
            blocks.append(Text(say("tokens.none_blocked"), "strong"))
        legend = Chips([(say(f"tokens.{fate}"), tone) for fate, tone in _TONES.items()])
        return Card(self.title, [*blocks, legend, Text(say("tokens.marks"), "muted")], self.source)

    __repr__ = Displayable.__str__


def _label(piece: Piece) -> str:
    return spelled(piece.text) + (f" ×{piece.count}" if piece.count > 1 else "")


@checked
def token_picture(
    question: Any,
    llm: Any = None,
    *,
    arm: Any = "enum",
    max_tokens: Annotated[Count, Field(le=400)] = MAX_TOKENS,
) -> TokenPicture:
    """Make one of `measure_fence`'s four requests with log-probabilities, and picture the start of the reply.

    It takes a server that reports the probabilities from before the schema's mask, as Ollama does.
    """
    question, arm, llm = clean_inquiry(question), known_arm(arm), current(llm)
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
