import gzip
import json
import re
from html.parser import HTMLParser
from urllib.parse import parse_qs, unquote, urlsplit

import pytest

from helpers.base.paths import COURSE
from tests.support.site import visit
from tools.site.slides import slides_of

pytestmark = pytest.mark.browser


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.ids, self.links = set(), []
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        named = dict(attributes)
        self.ids.add(named.get("id"))
        self.links += [(tag, urlsplit(named[key])) for key in ("href", "src") if named.get(key)]


def pages(site):
    return [
        path
        for path in sorted(site.rglob("*.html"))
        if path.relative_to(site).parts[0] != "run" and path.parent.name != "slides"
    ]


def test_every_link_leads_somewhere_and_nothing_is_loaded_from_elsewhere(site):
    read = {path: Page(path) for path in pages(site)}
    assert len(read) == 2 * (
        30 + 2 + len([p for p in (COURSE / "docs").rglob("*.md") if ".ko" not in p.name])
    )
    broken = []
    for path, page in read.items():
        notebooks = [parse_qs(link.query)["path"][0] for _, link in page.links if "run/lab" in link.path]
        assert len(notebooks) == (not path.name.startswith(("08", "10"))), path
        assert all((site / "run" / "files" / name).is_file() for name in notebooks)
        for tag, link in page.links:
            target = (path.parent / unquote(link.path)).resolve() if link.path else path
            if link.scheme:
                sound = tag == "a" or link.scheme == "data"
            else:
                inside = target.is_file() and target.is_relative_to(site)
                sound = inside and (not link.fragment or unquote(link.fragment) in read[target].ids)
            broken += [] if sound else [(path.relative_to(site), link.geturl())]
    assert broken == []


def test_a_rebuild_keeps_the_owners_files_and_nothing_of_this_computer_is_published(site):
    assert (site / "CNAME").exists() and not (site / "lessons" / "gone.html").exists()
    with gzip.open(site / "run" / "python" / "packages.bin") as archive:
        packed = {name: archive.read(size) for name, size in json.loads(archive.readline()).items()}
    assert "Mozilla Public" in (site / "run/python/licences/pyodide.txt").read_text(encoding="utf-8")
    assert "PYTHON SOFTWARE" in (site / "run/python/licences/cpython.txt").read_text(encoding="utf-8")
    files = packed | {str(path): path.read_bytes() for path in site.rglob("*") if path.is_file()}
    here = (f"{COURSE}/".encode(), str(site.parent).encode())
    assert [name for name, data in files.items() if any(path in data for path in here)] == []
    assert [name for name in files if re.search(r"/\.(env|haru)|sqlite3$", name) and "jedi" not in name] == []


def test_a_reader_finds_the_solutions_the_other_language_and_the_next_lesson(site):
    with visit(site, color_scheme="dark") as reader:
        page = reader.page
        page.goto(f"{reader.url}/")
        page.get_by_role("link", name="Read the lessons").click()
        page.locator(".md-nav--primary").get_by_role("link", name="03 · The Planner call").click()
        assert "From a recording of granite" in page.locator(".output").nth(0).inner_text()
        assert page.locator("body").get_attribute("data-md-color-scheme") == "slate"
        page.locator(".buttons").get_by_role("link", name="Solutions").click()
        page.get_by_text("✓ 03a").wait_for()
        page.locator(".buttons").get_by_role("link", name="한국어").click()
        page.locator("article").get_by_role("link", name="04 · 작업과").click()
        page.wait_for_url("**/ko/solutions/04_worker_mapping.html")
        page.get_by_role("textbox").fill("인젝션")
        page.keyboard.press("End")  # the search starts when a key comes up
        page.locator(".md-search-result a", has_text="07 · 계획이 실패할 때").first.wait_for()
        for word, name in (("설치", "install"), ("실험실", "lab"), ("채점", "lab")):
            page.get_by_role("textbox").fill(word)
            page.keyboard.press("End")
            page.locator(".md-search-result mark", has_text=word).first.wait_for()
            first_three = page.locator(".md-search-result__item:nth-child(-n+3)")
            first_three.locator(f"a[href*='ko/docs/{name}.html']").first.wait_for()
        page.goto(f"{reader.url}/ko/")
        page.get_by_role("link", name="컴퓨터에 설치하기").click()
        assert "설치" in page.locator("h1").inner_text()
        assert reader.files.missing == [] and reader.hosts == {reader.url.split("/")[2]}


def test_no_page_is_wider_than_a_phone(site):
    with visit(site, viewport={"width": 360, "height": 740}) as reader:
        wide = []
        for path in pages(site):
            if path.parent.name != "solutions":
                reader.page.goto(f"{reader.url}/{path.relative_to(site).as_posix()}")
                wide += [path] * (reader.page.evaluate("document.documentElement.scrollWidth") > 360)
        assert wide == [] and reader.files.missing == []
        reader.page.goto(f"{reader.url}/lessons/00_setup.html")
        diagram = reader.page.locator("article img[src$='.svg']").bounding_box()
        assert diagram["x"] + diagram["width"] <= 360


@pytest.mark.parametrize("home", ["", "ko/"])
def test_the_handout_prints_on_one_page(site, home):
    with visit(site) as reader:
        reader.page.goto(f"{reader.url}/{home}docs/handout.html")
        for paper in ("A4", "Letter"):
            assert len(re.findall(rb"/Type\s*/Page\b", reader.page.pdf(format=paper))) == 1


@pytest.mark.parametrize("home", ["", "ko/"])
def test_the_front_page_is_one_screen_and_the_slides_fit_print_and_work_from_a_file(site, home):
    with visit(site, viewport={"width": 1280, "height": 720}) as reader:
        page = reader.page
        page.goto(f"{reader.url}/{home}")
        assert page.locator(".front").evaluate("e => e.getBoundingClientRect().bottom") < 720
        assert (
            page.locator("article .md-button").count() == 1 and "270" in page.locator(".front").inner_text()
        )

        page = page.context.new_page()  # the front page may still be loading its search
        deck, loaded = (site / home / "slides" / "180.html").as_uri(), []
        page.on("request", lambda request: loaded.append(request.url))
        page.goto(deck)
        page.wait_for_function("Reveal.isReady()")
        assert page.locator(".opening .address").inner_text() == f"https://example.org/haru/{home}".rstrip(
            "/"
        )
        assert page.locator(".opening > svg").bounding_box()["width"] > 300
        sizes = page.evaluate(
            """() => Reveal.getSlides().map((slide, at) => {
                Reveal.slide(at);
                return parseInt(slide.querySelector(".body").style.fontSize);
            })"""
        )
        assert len(sizes) == len(slides_of(180)) and min(sizes) >= 30 and loaded == [deck]
        with page.expect_popup() as opened:
            page.keyboard.press("s")
        opened.value.get_by_text(slides_of(180)[-1]["start"]).wait_for()
        page.goto(f"{deck}?print-pdf")
        page.wait_for_selector(".pdf-page")
        assert len(re.findall(rb"/Type\s*/Page\b", page.pdf(prefer_css_page_size=True))) == len(sizes)
