"""The study's command, on made-up files in the public sets' shapes and a stand-in server."""

import json

import pytest

from tests.support.server import gemini_reply
from tools.public_sets import LINES, banking, hotels, main


@pytest.fixture
def folder(tmp_path):
    bank, nlupp = tmp_path / "banking_data", tmp_path / "nlupp" / "data"
    bank.mkdir()
    (bank / "categories.json").write_text(json.dumps([*LINES]), encoding="utf-8")
    rows = [f"{label} {number},{label}" for label in LINES for number in range(40)]
    (bank / "test.csv").write_text("\n".join(["text,category", *rows]), encoding="utf-8")

    (nlupp / "hotels").mkdir(parents=True)
    intents = {name: {"description": f"is it {name}?", "domain": ["hotels"]} for name in ("spa", "gym")}
    (nlupp / "ontology.json").write_text(json.dumps({"intents": intents}), encoding="utf-8")
    for fold in range(20):
        messages = [{"text": f"{name} {fold} {n}", "intents": [name]} for name in intents for n in range(4)]
        text = json.dumps([*messages, {"text": "hello"}])
        (nlupp / "hotels" / f"fold{fold}.json").write_text(text, encoding="utf-8")
    return tmp_path


def test_no_test_row_is_an_example(folder):
    studies = banking(folder / "banking_data"), hotels(folder / "nlupp" / "data")
    assert [(len(study.development), len(study.test)) for study in studies] == [(100, 20), (81, 40)]
    for study in studies:
        assert not {row.text for row in study.development} & {row.text for row in study.test}


def test_each_arm_is_paired_with_its_rival(folder, server, monkeypatch, capsys):
    llm = server.gemini()
    monkeypatch.setattr("helpers.connect", lambda **_: llm, raising=False)
    server.replies = [gemini_reply({"category": "exchange_rate"})]
    main([str(folder), "banking", "--rows", "10"])
    server.replies = [gemini_reply({"intents": ["spa"]})]
    main([str(folder), "hotels"])
    rows = [
        line.split(" | ") for line in capsys.readouterr().out.splitlines() if "/" in line and " | " in line
    ]
    found = [(row[0][2:], row[1].split()[0], *(cell.split(" (")[0] for cell in row[5:6])) for row in rows]
    assert [row[:2] for row in found[:2]] == [("the best constant", "1/10"), ("the nearest row", "10/10")]
    assert found[2:6] == [
        ("bare labels", "1/10", "-90"),
        ("ten lines", "1/10", "+0"),
        ("eight fixed examples", "1/10", "+0"),
        ("eight nearest examples", "1/10", "-90"),
    ]
    assert rows[2][6] == "p = 0.016 |"  # nine losses and no win is 2/512, and there are four comparisons
    assert found[8:] == [
        ("bare labels", "20/40", "-50"),
        ("eight nearest examples", "20/40", "-50"),
        ("those, and the authors' descriptions", "20/40", "+0"),
    ]


@pytest.mark.parametrize("count", ["0", "-3"])
def test_too_few_rows_are_refused(folder, count, capsys):
    with pytest.raises(SystemExit):
        main([str(folder), "banking", "--rows", count])
    assert "1 or more" in capsys.readouterr().err
