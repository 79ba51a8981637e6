"""Files as labelling tools export them: each is read rightly, or refused with its cause."""

import json
from typing import Literal

import pytest
from pydantic import create_model

from helpers import CourseError, evaluate, load_inquiries, scripted

Topics = create_model("Topics", topics=(list[Literal["billing", "tech", "C#"]], ...))
ONE, TWO = "My invoice is wrong.", "An invoice for a dead router."


def task(text, *annotations):
    results = [
        {"result": [{"from_name": "what", "type": "choices", "value": {"choices": c}}]} for c in annotations
    ]
    return {"id": 1, "data": {"text": text}, "annotations": results}


def load(tmp_path, name, content, **options):
    (tmp_path / name).write_text(
        content if isinstance(content, str) else json.dumps(content), encoding="utf-8"
    )
    return load_inquiries(tmp_path / name, **options)


@pytest.mark.parametrize(
    ("name", "content", "options"),
    [
        (
            "min.json",
            [{"text": ONE, "label": "billing"}, {"text": TWO, "label": {"choices": ["billing", "tech"]}}],
            {},
        ),
        ("studio.csv", f'text,label\n{ONE},billing\n{TWO},"{{""choices"": [""billing"", ""tech""]}}"\n', {}),
        ("full.json", [task(ONE, ["billing"]), task(TWO, ["tech", "billing"], ["billing", "tech"])], {}),
        (
            "full.json",
            [task(ONE, ["billing"]), task(TWO, ["tech", "billing"])],
            {"column": "data.text", "label": "what"},
        ),
        ("doccano.csv", f"id,text,label\n1,{ONE},billing\n2,{TWO},billing#tech\n", {}),
        (
            "doccano.jsonl",
            f'{{"text": "{ONE}", "label": ["billing"]}}\n{{"text": "{TWO}", "label": ["billing", "tech"]}}',
            {},
        ),
        ("fasttext.txt", f"__label__billing {ONE}\n\n__label__billing __label__tech {TWO}\n", {}),
        (
            "wide.csv",
            f"text,billing,tech\n{ONE},1,\n{TWO},Yes,1.0\nTotal,2,1\n",
            {"label": ["billing", "tech"]},
        ),
    ],
)
def test_it_is_read_rightly(tmp_path, name, content, options):
    replies = scripted({"topics": ["billing"]}, {"topics": ["billing", "tech"]})
    report = evaluate(Topics, load(tmp_path, name, content, **options), replies)
    assert [(row["inquiry"], row["value"]) for row in report.rows] == [(ONE, 1), (TWO, 1)]


@pytest.mark.parametrize(
    ("name", "content", "options", "words"),
    [
        ("nlu.txt", 'version: "3.1"\nnlu:\n- intent: billing\n  examples: |\n    - hello\n', {}, "YAML"),
        ("full.json", [task(ONE, ["billing"], ["tech"])], {}, "annotations that differ"),
        ("spans.jsonl", f'{{"text": "{ONE}", "label": [[3, 10, "billing"]]}}', {}, "spans"),
        ("wide.csv", f"text,billing\n{ONE},maybe\n", {"label": ["billing"]}, "Row 2 has “maybe”"),
    ],
)
def test_or_refused_with_its_cause(tmp_path, name, content, options, words):
    with pytest.raises(CourseError, match=words):
        load(tmp_path, name, content, **options)


def test_a_hash_that_belongs_to_a_label_stays(tmp_path):
    rows = load(tmp_path, "a.csv", f"text,label\n{ONE},C##tech\n")
    assert evaluate(Topics, rows, scripted({"topics": ["tech", "C#"]})).passed == 1


def test_a_total_row_is_named(tmp_path):
    assert load(tmp_path, "a.csv", f"text,label\n{ONE},billing\n합계 1건,\n").dropped == {"total": 1}
