"""What `tune` returns."""

from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path

from ...base.cards import Block, Card, Code, Displayable, Folded, Text
from ...base.errors import InputError
from ...base.messages import say
from ..descriptions.reports import Comparison
from ..files.export import is_page, write_file
from ..files.inquiries import Inquiries
from ..trials.verdict import Scale
from ..trials.views import shown_notes, whole_page
from ..variants.edits import Variant
from ..variants.wire import request_diff


@dataclass(frozen=True, repr=False)
class Tuned(Displayable):
    start: Variant
    best: Variant
    held_out: Inquiries
    confirmation: Comparison
    # Of the start, then of each candidate. The best is too high, since it was chosen.
    search_scores: list[float]
    requests: int  # sent by this call
    notes: tuple[str, ...] = ()

    @property
    def held(self) -> bool:
        """Whether the gain passed the test on the inquiries that were set aside."""
        contrast = self.confirmation.contrasts[0]
        return (
            self.confirmation.complete
            and contrast.found
            and not contrast.control
            and (contrast.difference or 0) > 0
        )

    @property
    def verdict(self) -> str:
        if request_diff(self.start, self.best).same:
            return say("tune.nothing")
        scale = Scale.of(self.search_scores, self.confirmation.scale.rate)
        search = say(
            "tune.search",
            before=scale.value(self.search_scores[0]),
            after=scale.value(max(self.search_scores)),
        )
        key = "held" if self.held else "not_held" if self.confirmation.complete else "unconfirmed"
        return f"{search} {say(f'tune.{key}', count=len(self.held_out))}"

    def as_python(self) -> str:
        """The best schema and its prompts, as source to paste."""
        return self.best.as_python()

    def export(self, path: str | Path, *, texts: bool = False) -> Path:
        """A report to an .html file, the best schema to a .py file, or the confirmation's rows to any other."""
        if is_page(path):
            blocks = [Card("", self._blocks(texts)), *self.confirmation.page(texts)]
            return write_file(path, whole_page(self.confirmation, say("tune.title"), blocks, texts))
        if Path(path).suffix.lower() == ".py":
            return write_file(path, self.as_python().encode())
        return self.confirmation.export(path)

    def _blocks(self, texts: bool = True) -> list[Block]:
        blocks: list[Block] = [
            Text(self.verdict),
            *(Text(f"⚠ {note}") for note in shown_notes(self.notes, texts)),
        ]
        if not (diff := request_diff(self.start, self.best)).same:
            blocks += diff.blocks()
            with suppress(InputError):  # the differences above are then all that can be given
                blocks.append(Folded(say("tune.code"), [Code(self.as_python())]))
        return blocks

    def card(self) -> Card:
        tested = (
            [] if request_diff(self.start, self.best).same else [replace(self.confirmation.card(), source="")]
        )
        return Card(
            say("tune.title"),
            [*self._blocks(), *tested],
            self.confirmation.source,
            "good" if self.held else "warn",
        )

    def __repr__(self) -> str:
        return str(self)
