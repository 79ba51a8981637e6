"""`hand_in`: a learner's progress as one line for the class chat."""

import secrets
import time
import unicodedata
from html import escape

from ..base.cards import Block, Card, Code, Displayable, Text
from ..base.errors import InputError
from ..base.messages import say
from ..base.paths import home, open_store
from ..lab.descriptions.reports import Comparison
from .exercises.checking import results
from .lines import LONGEST_NAME, Entry, bits_of, write_line
from .quiz import before_and_after

# What the slides and the messages put where a name goes.
_PLACEHOLDERS = ("", "name", "your name", "이름", "내 이름")
# navigator.clipboard needs HTTPS, which a classroom's own server lacks. If copying fails, the line stays selected.
_COPY = (
    "getSelection().selectAllChildren(this.previousElementSibling);"
    "this.textContent = document.execCommand('copy') ? this.dataset.done : this.dataset.failed"
)


class _Copyable(Code):
    def html(self) -> str:
        # A notebook that is not trusted loses its handlers and its <style>, so the button shows only where it works.
        return (
            f"<style>.haru-copy {{display: inline-block !important}}</style>{super().html()}"
            f'<button class="haru-copy" style="display:none;padding:4px 16px;cursor:pointer" onclick="{_COPY}" '
            f'data-done="{escape(say("room.copied"))}" data-failed="{escape(say("room.not_copied"))}">'
            f"{escape(say('room.copy'))}</button>"
        )


class Line(Displayable, str):
    """A plain string, which a notebook shows with what to do with it."""

    __str__ = str.__str__
    counts = True

    def card(self) -> Card:
        blocks: list[Block] = [_Copyable(self), Text(say("room.holds"), "muted")]
        if not self.counts:
            blocks.append(Text(f"⚠ {say('room.not_a_model')}"))
        return Card(say("room.paste"), blocks)


def hand_in(name: str, share: Comparison | None = None) -> Line:
    """One line for the class chat: your exercises and quiz answers, and the result of `compare(seat=...)` if given."""
    text = unicodedata.normalize("NFC", name) if isinstance(name, str) else ""
    name = "".join(letter for letter in " ".join(text.split()) if letter.isprintable())
    if len(name) > LONGEST_NAME or name.strip(".…_<> ").casefold() in _PLACEHOLDERS:
        raise InputError(say("room.bad_name", limit=LONGEST_NAME))
    if share is not None and not isinstance(share, Comparison):
        raise InputError(say("room.no_seat"))
    tried = results()
    before, after = before_and_after()
    entry = Entry(
        name=name,
        time=int(time.time()),
        last=[*tried][-1] if tried else "",
        passed=bits_of(exercise for exercise, passed in tried.items() if passed),
        stuck=bits_of(exercise for exercise, passed in tried.items() if not passed),
        before=before,
        after=after,
        share=share.share() if share else None,
        learner=_own_mark(),
    )
    line = Line(write_line(entry))
    line.counts = not entry.share or bool(entry.share.engine)
    return line


def _own_mark() -> str:
    """Drawn at random the first time, so that it says nothing about the learner or the computer."""
    with open_store(home() / "learner.sqlite3", "CREATE TABLE learner (mark TEXT NOT NULL)") as db:
        db.execute(
            "INSERT INTO learner SELECT ? WHERE NOT EXISTS (SELECT * FROM learner)", [secrets.token_hex(4)]
        )
        return str(db.execute("SELECT mark FROM learner").fetchone()["mark"])
