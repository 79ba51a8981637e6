"""The pages to read: one MkDocs site for each language, with the same page names in both."""

import json
import posixpath
import re
import shutil
import sys
from functools import cache, partial
from html import escape
from pathlib import Path
from typing import Any

from . import HERE, HOMES, READ_ONLY, ROOT, STARTER, WORDS, call, notebooks, published, write, zip_starter
from .english import MARK, translated
from .outputs import as_markdown, read_notebook, run_in
from .slides import RUNS

OTHER = {"en": "ko", "ko": "en"}
MAIN_ROAD = {"chapter": (0, 1, 2, 3, 4, 5), "work": (7, 6, 11, 14)}  # any other lesson is a side trip
_CODE_OR_LINK = re.compile(r"(?s)(`+).+?\1|(!?)\[([^\]\[]*)\]\((?![a-z]+:|#)([^)#\s]+)(#[^)\s]*)?\)")
_ATTACHED = re.compile(r".*\.(png|svg|jpg|py)|LICENSE|data/fonts/OFL\.txt")  # never a linked .env or database


def page_of(source: str) -> str:
    """Where a file of the course's is, within one language's site."""
    if found := re.fullmatch(r"notebooks/(?:ko/)?(solutions/)?(.+)\.ipynb", source):
        return f"{found[1] or 'lessons/'}{found[2]}.md"
    if re.fullmatch(r"notebooks/(ko/)?solutions", source):
        return "solutions/00_setup.md"
    if source.endswith(".md"):
        return re.sub("^index", "about", source.replace(".ko.md", ".md").replace("README.md", "index.md"))
    # A browser shows these only under this name.
    return f"{source}.txt" if source.endswith((".py", "LICENSE")) else source


@cache
def sources(language: str) -> dict[str, str]:
    """Each page's file. A page of the manual that has no Korean is shown in English."""
    found = [path.as_posix() for path in notebooks(language)]
    for name in ("README", *(f"docs/{page}" for page in WORDS["manual"])):
        twin = f"{name}.{language}.md"
        found.append(twin if (ROOT / twin).is_file() else f"{name}.md")
    return {page_of(source): source for source in found}


def build(language: str, scratch: Path, site: Path) -> None:
    pages, titles = sources(language), {}
    for page, source in pages.items():
        linked = partial(relink, source, language, scratch / "pages")
        path = Path(source)
        text = as_markdown(path, linked) if path.suffix == ".ipynb" else linked(published(path))
        # The line that links to the other language, which the buttons replace.
        text = re.sub(r"(?m)^\W*\[(한국어.*|.*English.*)\]\([^)]*\)\W*$", "", text, count=1)
        heading = re.search(r"(?m)^# (.+)", re.sub(r"(?s)(```+).+?\1", "", text))
        titles[page] = heading[1] if heading else path.stem
        body = text.replace(heading[0], "", 1) if heading else text
        head = "---\nsearch:\n  exclude: true\n---\n" if page.startswith("solutions/") else ""
        write(
            scratch / "pages" / page,
            f"{head}# {titles[page]}\n\n{_buttons(page, source, language)}\n\n{body}",
        )
    write(scratch / "pages" / "index.md", _front_page(language))
    shutil.copy(HERE / "course.css", scratch / "pages")
    settings = {
        "INHERIT": str(HERE / "mkdocs.yml"),
        "site_name": WORDS["title"][language],
        "site_dir": str(site),
        "docs_dir": "pages",
        "theme": {"language": language},
        "plugins": [{"search": {"lang": sorted({"en", language})}}],
        "nav": _navigation(titles, language),
    }
    write(scratch / "mkdocs.yml", json.dumps(settings, ensure_ascii=False))
    call(sys.executable, "-m", "mkdocs", "build", folder=scratch)
    (site / "404.html").unlink()  # its links begin at the server's root, which a sub-path is not


def relink(source: str, language: str, pages: Path, text: str) -> str:
    known = sources(language)

    def link(found: re.Match[str]) -> str:
        if found[1]:
            return found[0]
        target = posixpath.normpath(posixpath.join(posixpath.dirname(source), found[4]))
        page = page_of(target)
        if target == STARTER or target.startswith(f"{STARTER}/"):  # the folder is one download
            zip_starter(pages / (page := f"{STARTER}.zip"))
            return f"[{found[3]}]({posixpath.relpath(page, posixpath.dirname(page_of(source)) or '.')})"
        if _ATTACHED.fullmatch(target) and not target.startswith(("..", "/")) and (ROOT / target).is_file():
            (pages / page).parent.mkdir(parents=True, exist_ok=True)
            if page == target:
                shutil.copy(ROOT / target, pages / page)
            else:  # The mark tells a browser that it is UTF-8, which a plain web server does not.
                write(pages / page, "\ufeff" + published(Path(target)))
        elif page not in known:
            return found[3]  # only in the repository
        elif found[5] and target != known[page]:  # a heading of the other language's twin
            other = HOMES[OTHER[language]] + page.replace(".md", ".html")
            page = "../" * HOMES[language].count("/") + other
        there = posixpath.relpath(page, posixpath.dirname(page_of(source)) or ".")
        return f"{found[2]}[{found[3]}]({there}{found[5] or ''})"

    return _CODE_OR_LINK.sub(link, text)


def _front_page(language: str) -> str:
    """One screen: what you will build, lesson 00's own run of it, and one button."""
    first, other, top = notebooks(language)[0], OTHER[language], "../" * HOMES[language].count("/")
    cells = {cell["id"]: cell for cell in read_notebook(first)["cells"]}
    quoted = re.findall(r"(?m)^> \*?(.+?)\*?$", "".join(cells["title"]["source"]))
    run = run_in(cells["first"])
    tasks = translated("".join(f"<li>{escape(task)}</li>" for task in run.tasks), language)
    source = f"{run.source} · {WORDS['slides']['translated'][language]}" if MARK in tasks else run.source
    words = {name: texts[language] for name, texts in WORDS["front"].items()}
    return (
        (HERE / "front.md")
        .read_text(encoding="utf-8")
        .format(
            **words,
            title=WORDS["title"][language],
            start_at=f"{top}run/lab/index.html?path={first.as_posix()}",
            other_language=f'<a lang="{other}" href="{top}{HOMES[other]}index.html">{WORDS["name"][other]}</a>',
            inquiry=quoted[-1],
            tasks=tasks,
            reply=escape(run.reply).replace("\n", "<br>"),
            source=escape(source),
        )
    )


def _buttons(page: str, source: str, language: str) -> str:
    other = OTHER[language]
    top = "../" * (HOMES[language] + page).count("/")
    html = page.removesuffix(".md") + ".html"
    folder, _, name = html.partition("/")
    notebook = source if source.endswith(".ipynb") else notebooks(language)[0].as_posix()
    links = []
    if Path(notebook).name[:2] not in READ_ONLY:
        links.append(
            f'<a class="md-button md-button--primary" href="{top}run/lab/index.html?path={notebook}" '
            f'target="_blank">{WORDS["run" if notebook == source else "start"][language]}</a>'
        )
    if twin := {"lessons": "solutions", "solutions": "lessons"}.get(folder):
        links.append(f'<a class="md-button" href="../{twin}/{name}">{WORDS[twin][language]}</a>')
    links.append(
        f'<a class="md-button" lang="{other}" href="{top}{HOMES[other]}{html}">{WORDS["name"][other]}</a>'
    )
    remark = WORDS["solved"][language] if folder == "solutions" else ""
    if Path(notebook).name[:2] in READ_ONLY:
        remark = f'<a href="../docs/install.html">{WORDS["needs_install"][language]}</a> {remark}'
    if page == "docs/workshops.md":
        links += [
            f'<a class="md-button" href="../slides/{run}.html">{WORDS["slides"][str(run)][language]}</a>'
            for run in RUNS
        ]
    if language == "ko" and source.endswith(".md") and not source.endswith(".ko.md"):
        remark = WORDS["untranslated"]
    return f'<div class="buttons">{"".join(links)}<span>{remark}</span></div>'


def _navigation(titles: dict[str, str], language: str) -> list[Any]:
    def section(name: str, pages: list[str]) -> dict[str, Any]:
        return {WORDS["sections"][name][language]: [{titles[page]: page} for page in pages]}

    def under(folder: str) -> list[str]:
        return [page for page in titles if page.startswith(folder)]

    left = {int(Path(page).name[:2]): page for page in under("lessons/")}
    parts = [
        section(part, [left.pop(n) for n in numbers if n in left]) for part, numbers in MAIN_ROAD.items()
    ]
    parts.append(section("side", [*left.values()]))
    rest = [section("manual", ["about.md", *under("docs/")]), section("solutions", under("solutions/"))]
    return [{WORDS["sections"]["home"][language]: "index.md"}, *parts, *rest]
