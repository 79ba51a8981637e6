"""The workshop's slides: reveal.js decks of lessons/talk, each one file that needs no network."""

import re
import tomllib
from html import escape
from pathlib import Path
from string import Template
from typing import Any
from urllib.parse import urlsplit

from . import HERE, HOMES, LANGUAGES, WORDS, BuildFailed, npm_package, published, write
from .english import HANGUL, MARK, translated
from .exhibits import Lesson, exhibit, prose
from .notes import notes_of

REVEAL, REVEAL_SHA256 = "6.0.2", "2f0c20bfb02447a198a1ebe8a8c097a5437d035caa38f2820bf4ba887a3eac91"
RUNS = (90, 180)
PARTS = ("00", "01", "02", "03", "04", "05", "06-break", "06", "14-break", "14", "end")
LONGEST_ADDRESS = 120  # more would not be typed, nor its code scanned from the back of a room
Slide = dict[str, Any]


def slides_of(run: int) -> list[Slide]:
    """Each with its `part`, its `start` time, and the answer that it `reveals` if it follows a vote."""
    chosen: list[Slide] = []
    minute = 0
    for part in PARTS:
        file = tomllib.loads(published(Path(f"lessons/talk/{part}.toml")))
        for slide in file["slide"]:
            if run == max(RUNS) or not (file.get("long") or slide.get("long")):
                reveals = chosen[-1].get("right") if chosen else None
                chosen.append(
                    slide | {"part": part, "start": f"{minute // 60}:{minute % 60:02}", "reveals": reveals}
                )
                minute += slide["minutes"]
    return chosen


def checked_address(address: str) -> str:
    """The site's address with a slash at its end, or "" for none."""
    if not address:
        return ""
    try:
        parts = urlsplit(address.strip())
        sound = (
            parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and not parts.username
        )
    except ValueError:
        sound = False
    if not sound or len(address) > LONGEST_ADDRESS or re.search(r"[\s?#]", address.strip()):
        raise BuildFailed(WORDS["errors"]["address"].format(limit=LONGEST_ADDRESS))
    return address.strip().removesuffix("index.html").rstrip("/") + "/"


def build(scratch: Path, site: Path, address: str = "") -> None:
    from pygments.formatters import HtmlFormatter

    reveal = npm_package("reveal.js", REVEAL, REVEAL_SHA256, scratch)

    def text(*names: str) -> str:
        return "\n".join((reveal / name).read_text(encoding="utf-8") for name in names)

    code = re.sub(r"<(/?script|!--)", r"\\x3c\1", text("dist/reveal.js", "dist/plugin/notes.js"))
    colours = "\n".join(HtmlFormatter(style="xcode").get_token_style_defs(".reveal pre"))
    for language in LANGUAGES:
        for run in RUNS:
            deck = Template((HERE / "slides.html").read_text(encoding="utf-8")).substitute(
                {name: texts[language] for name, texts in WORDS["slides"].items()},
                language=language,
                title=f"{WORDS['title'][language]} · {_say(str(run), language)}",
                style=text("dist/reveal.css") + colours,
                code=f"/* reveal.js\n{text('LICENSE')}*/\n{code}",
                slides="\n".join(section(slide, language, address) for slide in slides_of(run)),
            )
            write(site / HOMES[language] / "slides" / f"{run}.html", deck)


def _say(name: str, language: str, **values: object) -> str:
    return str(WORDS["slides"][name][language].format(**values))


def section(slide: Slide, language: str, address: str = "") -> str:
    lesson = Lesson(slide["part"], language) if slide["part"].isdigit() else None
    title = slide["title"][language]
    try:
        body, sources = _body(slide, lesson, language)
        notes = translated(notes_of(slide, lesson, language), language)
    except LookupError as error:
        path = lesson.path if lesson else slide["part"]
        raise BuildFailed(WORDS["errors"]["slide"].format(title=title, name=error, path=path)) from None
    if language == "en" and (left := HANGUL.search(translated(body, language) + notes)):
        raise BuildFailed(WORDS["errors"]["untranslated"].format(title=title, text=left[0]))
    body = translated(body, language, slide.get("keep_korean", False))
    if MARK in body:
        sources.append(_say("translated", language))
    if slide.get("address"):
        body = f'<div class="opening"><div>{body}<p>{prose(_say("installed", language))}</p></div>{_way_in(address, language)}</div>'
        if not address:
            notes += f"<p>{_say('no_address', language)}</p>"
    kind = "vote" if "choices" in slide else "turn" if "turn" in slide else "point"
    return (
        f'<section data-timing="{60 * slide["minutes"]}"><div class="slide {kind}">'
        f"<header>{_lead(slide, language)}</header><h2>{escape(title)}</h2>"
        f'<div class="room"><div class="body">{body}</div></div>'
        f'<footer>{escape(" · ".join(sources))}</footer></div><aside class="notes">{notes}</aside></section>'
    )


def _lead(slide: Slide, language: str) -> str:
    """The small line over the title."""
    lesson = _say("lesson", language, number=slide["part"]) if slide["part"].isdigit() else ""
    if "choices" in slide:
        return f"{lesson} <b>{_say('vote', language)}</b>"
    if slide["reveals"]:
        return f"{lesson} <b>{_say('revealed', language, letter=slide['reveals'])}</b>"
    if "turn" in slide or slide.get("address"):
        return f"{lesson} <b>{_say('minutes', language, count=slide['minutes'])}</b>"
    return lesson


def _body(slide: Slide, lesson: Lesson | None, language: str) -> tuple[str, list[str]]:
    shown = [exhibit(piece, lesson, language) for piece in slide.get("show", [])]
    body = "".join(html for html, _ in shown)
    if "choices" in slide:
        choices = zip("ABCD", slide["choices"][language], strict=False)
        body += "".join(f'<p class="choice"><b>{letter}</b> {prose(text)}</p>' for letter, text in choices)
    if "turn" in slide and lesson:
        body += _turn(slide, lesson, language)
    return body, [*dict.fromkeys(source for _, source in shown if source)]


def _turn(slide: Slide, lesson: Lesson, language: str) -> str:
    rows = {
        "where": _say("place", language, number=lesson.number, heading=lesson.heading_over(slide["turn"])),
        "done": slide["done"][language],
    }
    if slide["turn"].startswith("ex-"):
        rows["stuck"] = _say("hint", language, exercise=slide["turn"].removeprefix("ex-"))
    rows["early"] = slide["early"][language]
    terms = "".join(f"<dt>{_say(name, language)}</dt><dd>{prose(text)}</dd>" for name, text in rows.items())
    return f'<p class="task">{prose(slide["task"][language])}</p><dl>{terms}</dl>'


def _way_in(address: str, language: str) -> str:
    if not address:
        return ""
    import segno

    home = address + HOMES[language]
    code = segno.make_qr(home, error="m").svg_inline(omitsize=True, light="#fff")
    return f'{code}<p class="address">{escape(home.removesuffix("/"))}</p>'
