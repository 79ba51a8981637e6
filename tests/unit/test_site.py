"""The site's decisions that need no build. tests/site builds and drives it."""

import json
import re
import shutil
import zipfile
from html import unescape
from itertools import groupby
from pathlib import Path

import pytest

import tools.site
from helpers import open_desk, scripted
from helpers.base.messages import catalogue
from helpers.base.paths import COURSE
from helpers.course.quiz import QUESTIONS
from tests.support.server import KEY, gemini_reply
from tools.site import WORDS, BuildFailed, outputs, reading, running, slides
from tools.site.__main__ import build

LESSON = Path("notebooks/03_planner_call.ipynb")


@pytest.fixture
def checkout(tmp_path, monkeypatch):
    (tmp_path / "notebooks").mkdir()
    shutil.copy(COURSE / LESSON, tmp_path / LESSON)
    monkeypatch.setattr(tools.site, "ROOT", tmp_path)
    return tmp_path


def test_a_folder_with_other_files_is_refused_and_left_alone(tmp_path):
    (tmp_path / "index.html").write_text("mine", encoding="utf-8")
    for target in (tmp_path, tmp_path / "index.html"):
        with pytest.raises(BuildFailed, match="new or empty"):
            build(target)
    assert [path.read_text(encoding="utf-8") for path in tmp_path.iterdir()] == ["mine"]


def test_a_missing_npm_is_named_before_anything_is_made(tmp_path, monkeypatch):
    monkeypatch.setenv("PATH", str(tmp_path))
    with pytest.raises(BuildFailed, match="Node.js"):
        build(tmp_path / "site")
    assert not (tmp_path / "site").exists()


@pytest.mark.parametrize("change", [f"AIza{'x' * 35}", '"'], ids=["key", "damaged"])
def test_a_notebook_with_a_key_or_damage_stops_the_build_by_name(checkout, change):
    text = (checkout / LESSON).read_text(encoding="utf-8")
    (checkout / LESSON).write_text(text.replace("import enum", change), encoding="utf-8")
    with pytest.raises(BuildFailed, match="03_planner_call") as error:
        running.for_the_browser(LESSON, "en")
    assert "AIza" not in str(error.value)


def test_printed_text_stays_text(checkout):
    printed = {"output_type": "stream", "text": ["<img src=x>\n", "\n", "```\n"]}
    cell = {"cell_type": "code", "source": "1", "outputs": [printed]}
    (checkout / LESSON).write_text(json.dumps({"cells": [cell]}), encoding="utf-8")
    last = outputs.as_markdown(LESSON, str).splitlines()[-1]
    assert last == '<div class="output" data-search-exclude><pre>&lt;img src=x&gt;&#10;&#10;```</pre></div>'


def test_a_link_to_a_private_file_is_not_published_and_code_is_not_a_link(tmp_path):
    text = "[settings](../.env.example) `WORKERS[kind](task)` [next](ko/04_worker_mapping.ipynb#a)"
    linked = reading.relink(LESSON.as_posix(), "ko", tmp_path, text)
    assert linked == "settings `WORKERS[kind](task)` [next](04_worker_mapping.md#a)"
    assert list(tmp_path.iterdir()) == []


def test_the_starter_is_one_zip_with_the_files_that_a_learner_gets(tmp_path):
    link = reading.relink("README.md", "en", tmp_path, "[it](examples/own_desk/README.md)")
    assert link == "[it](examples/own_desk.zip)"
    folder = open_desk("own_desk", scripted()).folder
    with zipfile.ZipFile(tmp_path / "examples" / "own_desk.zip") as archive:
        assert {folder.parent / name for name in archive.namelist()} == set(folder.rglob("*.*"))


def test_every_page_of_the_manual_is_in_the_menu():
    pages = {path.relative_to(COURSE / "docs").as_posix() for path in (COURSE / "docs").rglob("*.md")}
    assert {f"{name}.md" for name in WORDS["manual"]} == {name for name in pages if ".ko." not in name}


def test_the_browser_has_the_versions_that_the_recordings_were_made_with():
    learner, browser = (
        dict(re.findall(r"(?m)^(\S+)==(\S+)", (COURSE / name).read_text(encoding="utf-8")))
        for name in ("requirements.txt", "tools/site/requirements-browser.txt")
    )
    shared = learner.keys() & browser.keys()
    assert {"google-genai", "pydantic"} <= shared and all(learner[name] == browser[name] for name in shared)


@pytest.mark.parametrize(("name", "ticket"), [("handout.md", "ticket"), ("handout.ko.md", "티켓생성")])
def test_the_handouts_code_runs(name, ticket, server, monkeypatch):
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    names = {}
    exec(
        re.search(r"(?s)```python\n(.*?)```", (COURSE / "docs" / name).read_text(encoding="utf-8"))[1], names
    )
    workers = {names["TaskType"].TICKET: lambda task, question, earlier: (task.instruction, len(earlier))}
    tasks = [{"task_type": ticket, "instruction": words, "depends_on_previous": False} for words in "ab"]
    server.replies = [gemini_reply({"tasks": tasks}), gemini_reply('{"tasks": [', "MAX_TOKENS")]
    assert names["run"]("?", workers, "mock") == [("a", 0), ("b", 1)]
    with pytest.raises(ValueError, match="tasks"):
        names["run"]("?", workers, "mock")


@pytest.mark.parametrize("run", slides.RUNS)
@pytest.mark.parametrize("guide", ["workshops.md", "workshops.ko.md"])
def test_the_run_sheet_has_the_slides_times_and_a_tenth_to_spare(run, guide):
    deck = slides.slides_of(run)
    assert sum(slide["minutes"] for slide in deck) <= 0.9 * run
    starts = [next(block)["start"] for _, block in groupby(deck, lambda slide: slide["part"])]
    sheets = re.findall(r"(?m)(?:^\| \d:\d\d .*\n)+", (COURSE / "docs" / guide).read_text(encoding="utf-8"))
    assert re.findall(r"(?m)^\| (\d:\d\d)", sheets[slides.RUNS.index(run)])[:-1] == starts


def shown(slide, language):
    return unescape(re.sub("<.+?>", "", slides.section(slide, language).partition("<aside")[0]))


def test_the_english_deck_needs_no_korean():
    for slide in slides.slides_of(180):
        unglossed = re.sub(r"[가-힣]+ \([a-z]+\)", "", shown(slide, "en"))
        assert not re.search("[가-힣]", unglossed), slide["title"]


@pytest.mark.parametrize("language", ["en", "ko"])
def test_each_lesson_has_one_vote_and_the_next_slide_shows_a_saved_output(language):
    deck = slides.slides_of(180)
    votes = [at for at, slide in enumerate(deck) if "choices" in slide]
    assert [deck[at]["part"] for at in votes] == ["00", "01", "02", "03", "04", "05", "06", "14"]
    for at in votes:
        choices = deck[at]["choices"][language]
        assert len(choices) in (3, 4) and deck[at]["right"] in "ABCD"[: len(choices)]
        assert any("output" in piece for piece in deck[at + 1]["show"])
        assert deck[at]["right"] in shown(deck[at + 1], language)[:30]


@pytest.mark.parametrize("language", ["en", "ko"])
def test_every_slide_has_its_notes_and_every_turn_its_task(language):
    deck = slides.slides_of(180)
    for slide in deck:
        text = shown(slide, language)
        assert slide["say"][language] and slide["late"][language]
        if "ask" in slide or "choices" in slide:
            assert slide["answer"][language] and slide["wrong"][language]
        if "turn" in slide:
            assert all(WORDS["slides"][name][language] in text for name in ("where", "done", "early"))
    notes = unescape(slides.section(deck[-1], language))
    assert all(f"✓ {catalogue('quiz')[f'q{q.number}{q.right}'][language]}" in notes for q in QUESTIONS)
    assert "quiz(before=True)" in shown(deck[0], language)
    assert "quiz()" in shown(deck[-1], language) and "hand_in(" in shown(deck[-1], language)


@pytest.mark.parametrize(
    ("piece", "reason"),
    [
        ({"code": "gone"}, "gone"),
        ({"code": "classes", "pick": ["gone"]}, "gone"),
        ({"output": "nine", "match": "^4$"}, "02_plan_schema"),
        ({"output": "parse"}, "english.toml"),
    ],
)
def test_a_slide_that_its_lesson_no_longer_bears_out_stops_the_build(piece, reason):
    slide = next(slide for slide in slides.slides_of(90) if slide["part"] == "02")
    with pytest.raises(BuildFailed, match=reason):
        slides.section(slide | {"show": [piece]}, "en")


@pytest.mark.parametrize("end", ["", "/", "/index.html", " "])
def test_an_address_is_the_sites_front_page(end):
    assert slides.checked_address(f"http://192.168.0.10:8000/haru{end}") == "http://192.168.0.10:8000/haru/"


@pytest.mark.parametrize(
    "address",
    [
        "example.org",
        "javascript:x",
        "http://",
        "http://a:port",
        "http://me:pw@a",
        "http://a/?k=1",
        "http://" + "a" * 200,
    ],
)
def test_a_bad_address_is_refused(address):
    with pytest.raises(BuildFailed, match="--address"):
        slides.checked_address(address)
