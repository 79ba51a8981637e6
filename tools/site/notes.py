"""A slide's notes for the speaker."""

from html import escape
from itertools import count, takewhile
from typing import Any

from . import WORDS, messages
from .exhibits import Lesson, exhibit


def notes_of(slide: dict[str, Any], lesson: Lesson | None, language: str) -> str:
    words = {name: texts[language] for name, texts in WORDS["slides"].items()}
    notes = [f"<p><b>{slide['start']} · {words['minutes'].format(count=slide['minutes'])}</b></p>"]
    for name in ("prepare", "say", "ask", "answer", "wrong", "late"):
        if name in slide:
            text = escape(slide[name][language]).replace("\n", "</p><p>")
            right = f"{slide['right']}. " if name == "answer" and "right" in slide else ""
            notes.append(f"<p><b>{words[name]}:</b> {right}{text}</p>")
    if "solutions" in slide:
        notes.append(f"<p><b>{words['solution']}:</b></p>")
        notes += [exhibit(piece, lesson, language)[0] for piece in slide["solutions"]]
    if slide.get("quiz"):
        notes.append(_quiz(language))
    return "".join(notes)


def _quiz(language: str) -> str:
    """Each question with its choices. A wrong choice is one that has a reason."""
    texts = {key: escape(both[language]) for key, both in messages("quiz").items()}
    lines = []
    for number in takewhile(lambda number: f"q{number}" in texts, count(1)):
        lines.append(f"<p><b>{number}. {texts[f'q{number}']}</b></p>")
        for choice in (f"q{number}{letter}" for letter in "abc"):
            why = texts.get(f"{choice}_why")
            lines.append(f"<p>✗ {texts[choice]}: {why}</p>" if why else f"<p>✓ {texts[choice]}</p>")
    return "".join(lines)
