"""The workshop's slides: reveal.js decks of lessons/slides.toml, each one file that needs no network."""

import ast
import re
import tomllib
from html import escape
from pathlib import Path
from string import Template
from typing import Any

from . import HERE, HOMES, LANGUAGES, WORDS, BuildFailed, notebooks, npm_package, published, write
from .outputs import output_html, part_of, read_notebook

REVEAL, REVEAL_SHA256 = "6.0.2", "2f0c20bfb02447a198a1ebe8a8c097a5437d035caa38f2820bf4ba887a3eac91"
RUNS = (90, 180)
Slide = dict[str, Any]


def slides_of(run: int) -> list[Slide]:
    """Each with the `start` time that the slides before it give it."""
    every = tomllib.loads(published(Path("lessons/slides.toml")))["slide"]
    chosen, minute = [slide for slide in every if run == max(RUNS) or not slide.get("long")], 0
    for slide in chosen:
        slide["start"], minute = f"{minute // 60}:{minute % 60:02}", minute + slide["minutes"]
    return chosen


def build(scratch: Path, site: Path) -> None:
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
                title=f"{WORDS['title'][language]} · {WORDS['slides'][str(run)][language]}",
                style=text("dist/reveal.css") + colours,
                code=f"/* reveal.js\n{text('LICENSE')}*/\n{code}",
                slides="\n".join(_section(slide, language) for slide in slides_of(run)),
            )
            write(site / HOMES[language] / "slides" / f"{run}.html", deck)


def _section(slide: Slide, language: str) -> str:
    words = {name: escape(slide[name][language]) for name in ("title", "ask", "say") if name in slide}
    minutes = WORDS["slides"]["minutes"][language].format(count=slide["minutes"])
    ask = f'<p class="ask">{words["ask"]}</p>' if "ask" in words else ""
    asked = f"<p><b>{WORDS['slides']['ask'][language]}:</b> {words['ask']}</p>" if ask else ""
    lesson = slide["lesson"] if slide["lesson"].isdigit() else ""
    timer = f"<span>{minutes}</span>" if slide["minutes"] >= 5 else ""
    return (
        f'<section data-timing="{60 * slide["minutes"]}"><div class="slide">'
        f"<h2><small>{lesson}</small>{words['title']}{timer}</h2>"
        f'<div class="room"><div class="body">{"".join(content(slide, language))}</div></div>{ask}</div>'
        f'<aside class="notes"><p><b>{slide["start"]} · {minutes}</b></p>{asked}<p>{words["say"]}</p></aside></section>'
    )


def content(slide: Slide, language: str) -> list[str]:
    number = slide.get("remember", slide["lesson"])
    books = [path for path in notebooks(language) if path.name.startswith(f"{number}_")]
    cells = {cell["id"]: cell for cell in read_notebook(books[0])["cells"]} if books else {}
    parts = []
    try:
        if "picture" in slide:
            parts.append(published(Path(f"docs/pictures/{slide['picture']}.{language}.svg")))
        if "quote" in slide:
            lines = re.findall(r"(?m)^> \*?(.+?)\*?$", "".join(cells[slide["quote"]]["source"]))
            parts.append(f"<blockquote>{'<br>'.join(map(escape, lines))}</blockquote>")
        if "remember" in slide:
            items = re.findall(r"(?m)^- (.+)", escape("".join(cells["end"]["source"])))
            parts.append(re.sub("`(.+?)`", r"<code>\1</code>", f"<ul><li>{'<li>'.join(items)}</ul>"))
        if "code" in slide or "run" in slide:
            source = slide.get("run") or "".join(cells[slide["code"]]["source"])
            parts.append(_highlighted(_picked(source, slide["pick"]) if "pick" in slide else source))
        if "output" in slide:
            cell = cells[slide["output"]]
            shown = (
                part_of(cell, slide["part"])
                if "part" in slide
                else "".join(map(output_html, cell["outputs"]))
            )
            parts.append(f'<div class="output{" fragment" * slide.get("predict", False)}">{shown}</div>')
    except KeyError as error:
        raise BuildFailed(WORDS["errors"]["slide"].format(name=error, lesson=number)) from None
    return parts


def _picked(source: str, names: list[str]) -> str:
    found = {
        ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", ""): node
        for node in ast.parse(source).body
    }
    return "\n\n".join(ast.get_source_segment(source, found[name]) or "" for name in names)


def _highlighted(source: str) -> str:
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    tight = source.replace("\n\n\n", "\n\n")
    return (
        f"<pre class='code'>{highlight(tight, get_lexer_by_name('python'), HtmlFormatter(nowrap=True))}</pre>"
    )
