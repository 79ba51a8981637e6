"""An export loses nothing of the user's, and carries none of their customers' details."""

import enum
import json
import os
import re
import stat
import sys
from contextlib import suppress
from typing import Literal

import pytest
from pydantic import BaseModel, create_model

from helpers import CourseError, Variant, evaluate, load_inquiries, scripted, tune
from tests.support.server import gemini_error, gemini_reply


class Ticket(BaseModel):
    topic: Literal["billing", "tech"]


def report(rows=(("my card is late.", "tech"),)):
    return evaluate(Ticket, rows, scripted(*[{"topic": "billing"}] * len(rows)))


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such modes")
@pytest.mark.parametrize("name", ["a.csv", "a.xlsx", "a.html"])
def test_a_private_file_stays_private(tmp_path, name):
    (folder := tmp_path / "out").mkdir()
    (folder / name).write_text("private", encoding="utf-8")
    (folder / name).chmod(0o600)
    before = os.umask(0o022)
    try:
        report().export(folder / name)
    finally:
        os.umask(before)
    assert {stat.S_IMODE(path.stat().st_mode) for path in folder.iterdir()} == {0o600}


LABELLED = "text,category,checked by\nmy card is late.,tech,Ana\n"


def test_the_file_that_was_loaded_is_never_replaced(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mail.csv").write_text(LABELLED, encoding="utf-8")
    scored = report([row for row in load_inquiries("mail.csv")])
    with pytest.raises(CourseError, match="another name"):
        scored.export(tmp_path / "home" / ".." / "mail.csv")
    assert (tmp_path / "mail.csv").read_text(encoding="utf-8") == LABELLED


def test_an_export_replaces_an_earlier_one_and_keeps_any_other_file(tmp_path, capsys):
    path = tmp_path / "out" / "trials.csv"
    report().export(path)
    report([("another one.", "tech")]).export(path)
    assert [*path.parent.iterdir()] == [path] and "another one." in path.read_text(encoding="utf-8")
    for name in ("trials-kept.csv", "trials-kept-2.csv"):
        path.write_text(LABELLED + name, encoding="utf-8")
        report().export(path)
        assert path.with_name(name).read_text(encoding="utf-8") == LABELLED + name
        assert name in capsys.readouterr().err


@pytest.mark.parametrize("place", ["property", "field", "member", "class"])
def test_a_name_is_never_run_as_code(tmp_path, place):
    run = f"a = open({str(tmp_path / 'mark')!r}, 'w')"
    schemas = {
        "property": lambda: {"properties": {f"{run}\n    b": {"type": "string"}}},
        "field": lambda: create_model("Answer", **{f"{run}\n    b": (str, ...)}),
        "member": lambda: create_model("Answer", a=(enum.Enum("Kind", {f"{run}\n    b": "b"}), ...)),
        "class": lambda: create_model(f"A: pass\n{run}\nclass B", a=(str, ...)),
    }
    with suppress(CourseError):
        exec(Variant(schemas[place]()).as_python(), {})
    assert not (tmp_path / "mark").exists()


@pytest.mark.parametrize(
    ("line", "secret"),
    [
        ("Okon{a}{b} here. My invoice is wrong, call 010-2345-{n}.", r"Okon|2345"),
        ("my invoice is wrong, says okon{a}{b}{n}@example.org", "okon"),
        ("{k}하늘인데요 청구서가 틀렸어요 {n}", r"하늘|6[78]\d\d"),
    ],
)
def test_tune_shows_its_reflector_nothing_that_is_rare(server, line, secret):
    names = [
        {"a": chr(97 + n % 26), "b": chr(97 + n // 26), "k": chr(0xAC00 + n), "n": 6700 + n}
        for n in range(60)
    ]
    read = []

    def reply(request):
        prompt = request.body["contents"][0]["parts"][0]["text"]
        if "You are improving" not in prompt:
            return gemini_reply({"topic": "billing" if "BETTER" in json.dumps(request.body) else "tech"})
        read.append(prompt)
        return gemini_reply({"description": "BETTER: bills."})

    found = tune(
        Ticket, [(line.format(**one), "billing") for one in names], server.gemini(reply), max_requests=120
    )
    assert found.held and all(re.search("invoice|청구서", prompt) for prompt in read)
    assert not re.search(secret, " ".join(read))


def test_the_page_holds_no_text_from_the_file_unless_asked(server, tmp_path):
    def reply(request):
        if "REFUSED" in str(request.body):
            return gemini_error(400, "INVALID_ARGUMENT", "cannot take SECRET-4")
        return gemini_reply({"topic": "SECRET-5"})

    lines = "text,label,kind\nCall SECRET-1.,SECRET-2,SECRET-3\nREFUSED SECRET-6.,other,a\n"
    (tmp_path / "mail.csv").write_text(lines, encoding="utf-8")
    scored = evaluate(
        create_model("Answer", topic=(str, ...)), load_inquiries(tmp_path / "mail.csv"), server.gemini(reply)
    )
    plain, whole = (
        scored.export(tmp_path / "a.html", texts=texts).read_text("utf-8") for texts in (False, True)
    )
    assert "SECRET" not in plain and "texts=True" in plain and "0 of 1" in plain
    assert all(f"SECRET-{n}" in whole for n in range(1, 7)) and "texts=True" not in whole
