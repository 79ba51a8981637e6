"""What a slide shows: pieces of a lesson's code and saved outputs, and the talk's own short texts."""

import ast
import re
import textwrap
from html import escape
from pathlib import Path
from typing import Any

from . import notebooks, published
from .outputs import read_notebook, run_in, text_of

Piece = dict[str, Any]
_SOURCE = re.compile(r"(?m)\n((?:From |출처: ).+)\Z")


class Lesson:
    """A lesson's solved notebook, which an instructor who tries the lessons leaves as it came.

    What is asked for and is not there raises a LookupError.
    """

    def __init__(self, number: str, language: str) -> None:
        self.number, self.language = number, language
        self.path = [path for path in notebooks(language) if path.name.startswith(number)][-1]
        self.cells = {cell["id"]: cell for cell in read_notebook(self.path)["cells"]}

    def source(self, cell: str) -> str:
        return "".join(self.cells[cell]["source"])

    def heading_over(self, cell: str) -> str:
        headings: list[str] = []
        for name in self.cells:
            if name == cell:
                return str(headings[-1])
            if self.cells[name]["cell_type"] == "markdown":
                headings += re.findall(r"(?m)^#+ (.+)", self.source(name))
        raise KeyError(cell)


def prose(text: str) -> str:
    """The talk's own words, with `code` and **emphasis**."""
    return re.sub(r"\*\*(.+?)\*\*", r"<b>\1</b>", re.sub("`(.+?)`", r"<code>\1</code>", escape(text)))


def exhibit(piece: Piece, lesson: Lesson | None, language: str) -> tuple[str, str]:
    """The piece as HTML, and what produced it if it is an output."""
    source = ""
    if "picture" in piece:
        html = published(Path(f"docs/pictures/{piece['picture']}.{language}.svg"))
    elif "text" in piece:
        html = f"<p>{prose(piece['text'][language])}</p>"
    elif "steps" in piece:
        html = f"<ol>{''.join(f'<li>{prose(step)}</li>' for step in piece['steps'][language])}</ol>"
    elif "type" in piece:
        html = highlighted(piece["type"][language])
    elif lesson:
        html, source = _from_lesson(piece, lesson)
    else:
        raise KeyError(str(piece))
    if "label" in piece:
        html = f'<p class="label">{prose(piece["label"][language])}</p>{html}'
    kind = "piece fragment" if piece.get("click") else "piece"
    return f'<div class="{kind}">{html}</div>', source if piece.get("source", True) else ""


def _from_lesson(piece: Piece, lesson: Lesson) -> tuple[str, str]:
    if "quote" in piece:  # the English edition's last line is its translation
        return _quotation(re.findall(r"(?m)^> \*?(.+?)\*?$", lesson.source(piece["quote"]))[-1]), ""
    if "reply" in piece:
        run = run_in(lesson.cells[piece["reply"]])
        return _output(run.reply, piece), run.source
    if "code" in piece:
        code = textwrap.dedent(_matched(_picked(lesson.source(piece["code"]), piece), piece))
        return _quotation(code) if piece.get("plain") else highlighted(code, piece.get("mark", "")), ""
    outputs = lesson.cells[piece["output"]]["outputs"]
    whole = text_of(outputs[piece.get("at", -1)])
    source = _SOURCE.search(whole) or _SOURCE.search(text_of(outputs[-1]))
    text = _matched(_SOURCE.sub("", whole), piece)
    return _quotation(text) if piece.get("plain") else _output(text, piece), source[1] if source else ""


def _picked(source: str, piece: Piece) -> str:
    if "pick" not in piece:
        return source
    found = {
        ast.unparse(node.targets[0]) if isinstance(node, ast.Assign) else getattr(node, "name", ""): node
        for node in ast.parse(source).body
    }
    return "\n\n".join(ast.get_source_segment(source, found[name]) or "" for name in piece["pick"])


def _matched(text: str, piece: Piece) -> str:
    if "match" not in piece:
        return text
    parts = re.findall(piece["match"], text, re.MULTILINE)
    if not parts:
        raise KeyError(piece["match"])
    return str(piece.get("join", "\n").join(part.rstrip() for part in parts))


def _quotation(text: str) -> str:
    return f"<blockquote>{''.join(f'<p>{escape(line)}</p>' for line in text.splitlines())}</blockquote>"


def _output(text: str, piece: Piece) -> str:
    """A card's plain text has a table as lines of cells between bars."""
    rows = [line.split(" | ") for line in text.splitlines() if " | " in line]
    if not rows:
        return f'<div class="output">{"".join(f"<p>{escape(line)}</p>" for line in text.splitlines())}</div>'
    columns = piece.get("columns", range(len(rows[0])))
    cells = ("".join(f"<td>{escape(row[at])}</td>" for at in columns) for row in rows)
    return f'<table class="output">{"".join(f"<tr>{row}</tr>" for row in cells)}</table>'


def highlighted(source: str, mark: str = "") -> str:
    """Python, with the lines that match `mark` lit."""
    from pygments import highlight
    from pygments.formatters import HtmlFormatter
    from pygments.lexers import get_lexer_by_name

    tight = source.replace("\n\n\n", "\n\n")
    coloured = highlight(tight, get_lexer_by_name("python"), HtmlFormatter(nowrap=True))
    lines = []
    for plain, html in zip(tight.splitlines(), coloured.splitlines(), strict=True):
        lit = ' class="lit"' if mark and re.search(mark, plain) else ""
        lines.append(f"<div{lit}>{html}</div>")
    return f'<pre class="code">{"".join(lines)}</pre>'
