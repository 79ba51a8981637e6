"""The lab on other people's schemas and files, against stand-ins. Nothing here is evidence about a model."""

import json
from datetime import date
from typing import Literal

import pytest
from pydantic import BaseModel, Field, RootModel, create_model

from helpers import (
    TUNED_PLANNER,
    CourseError,
    compare,
    evaluate,
    load_inquiries,
    reword,
    saved_experiments,
    scripted,
)
from helpers.lab.variants.tuned import Topics
from tests.support.server import gemini_reply

Topic = Literal["fees", "cards", "other"]
MAIL = [("what does it cost?", ["fees"]), ("my card is late.", ["cards"])]


def model(**fields):
    return create_model("Answer", **{name: (kind, ...) for name, kind in fields.items()})


class Payer(BaseModel):
    name: str
    city: str | None


class Invoice(BaseModel):
    amount: int
    due: date | None
    payer: Payer
    items: list[model(product=str, unit=Literal["box", "kg"])]


INVOICE = {
    "amount": 35000,
    "due": "2026-03-05",
    "payer": {"name": "ACME Ltd", "city": None},
    "items": [{"product": "tea", "unit": "box"}, {"product": "rice", "unit": "kg"}],
}
ENUM = {"type": "string", "enum": ["fees", "cards"]}


def file(tmp_path, text, name="mail.csv"):
    (tmp_path / name).write_text(text if isinstance(text, str) else json.dumps(text), encoding="utf-8")
    return tmp_path / name


@pytest.mark.parametrize(
    ("schema", "reply"),
    [
        (model(topic=Topic, why=str), lambda x: {"topic": x, "why": "cards"}),
        (model(topic=Topic | None), lambda x: {"topic": x}),
        (model(topic=str), lambda x: {"topic": x.upper()}),
        (model(topics=list[Topic]), lambda x: {"topics": [x]}),
        (RootModel[list[Topic]], lambda x: json.dumps([x])),
        (model(about=model(topic=Topic)), lambda x: {"about": {"topic": x}}),
        (
            model(tasks=list[model(urgency=Literal["low", "other"], topic=Topic)]),
            lambda x: {"tasks": [{"urgency": "low", "topic": x}]},
        ),
        ({"type": "object", "properties": {"topic": ENUM}, "required": ["topic"]}, lambda x: {"topic": x}),
        ({"type": "OBJECT", "properties": {"topic": ENUM | {"nullable": True}}}, lambda x: {"topic": x}),
        (
            {
                "name": "a",
                "schema": {"properties": {"in": {"type": ["object", "null"], "properties": {"t": ENUM}}}},
            },
            lambda x: {"in": {"t": x}},
        ),
        (model(all=list[model(topic=Topic)]).model_json_schema(), lambda x: {"all": [{"topic": x}]}),
    ],
)
def test_a_right_reply_passes_and_a_wrong_one_fails_whatever_the_shape(schema, reply):
    report = evaluate(schema, MAIL, scripted(reply("fees"), reply("fees")))
    assert (report.passed, report.total) == (1, 2)
    assert [(row["inquiry"], row["missed"]) for row in report.failures()] == [(MAIL[1][0], ["cards"])]


def test_precision_recall_and_micro_f1():
    rows = [
        ("a", ["fees", "cards"]),
        ("b", ["fees"]),
        ("c", []),
        ("d", ["cards"], ["other"]),
        ("e", ["fees"]),
    ]
    replies = [{"topics": t} for t in (["fees"], ["fees", "cards"], [], ["cards", "other"])]
    report = evaluate(model(topics=list[Topic]), rows, scripted(*replies, "not JSON"))
    assert (report.passed, report.precision, report.recall) == (2, 3 / 4, 3 / 5)
    assert report.micro_f1 == pytest.approx(2 / 3)
    by_label = {row["label"]: (row["support"], row["precision"], row["recall"]) for row in report.by_label()}
    assert by_label == {"fees": (3, 1.0, 2 / 3), "cards": (2, 0.5, 0.5)}
    assert report.by_field() == [{"field": "topics", "right": 2, "total": 5, "accuracy": 0.4}]


def test_of_two_fields_that_fit_neither_is_guessed(server):
    schema, llm = (
        model(first=Topic, second=Topic),
        server.gemini(gemini_reply({"first": "other", "second": "fees"})),
    )
    with pytest.raises(CourseError, match=r"first, second.*field="):
        evaluate(schema, MAIL, llm)
    assert not server.requests
    assert evaluate(schema, MAIL, llm, field="second").passed == 1
    assert saved_experiments()[0].result().passed == 1


@pytest.mark.parametrize(
    ("schema", "rows", "words"),
    [
        (model(topic=Topic), [*MAIL, ("hi", ["greeting"])], "greeting"),
        (Invoice, [("a", {"amount": "a lot"})], "a lot"),
        (Invoice, [("a", {"amount": "1.200"})], "1.200"),
        (model(price=float), [("a", {"price": "1.200"}), ("b", {"price": "3,50"})], "1.200"),
        (Invoice, [("a", {"due": "03/05/2026"})], "year first"),
        (Invoice, [("a", {"unit": "box|litre"})], "litre"),
        (Invoice, [("a", {"total": 3})], "no field total"),
        ({"type": "object"}, MAIL, "properties"),
        ({"properties": {"a": {"$ref": "#/$defs/gone"}}}, MAIL, "JSON Schema"),
    ],
)
def test_what_could_never_be_right_is_refused_before_any_request(server, schema, rows, words):
    with pytest.raises(CourseError, match=words):
        evaluate(schema, rows, server.gemini())
    assert not server.requests


@pytest.mark.parametrize(
    ("typed", "choice"),
    [
        ("Card Arrival", "card_arrival"),
        ("ticket (tech)", "ticket (tech)"),
        ("fees, other", "fees, other"),
        ("2.0", "2"),
        ("TICKET", "ticket"),
        ("C++", "C++"),
    ],
)
def test_a_label_is_matched_however_it_is_spelt(typed, choice):
    schema = model(topic=Literal[choice, "ticket (billing)", "C", "fees"])
    assert evaluate(schema, [("q", typed)], scripted({"topic": choice})).passed == 1


def test_extraction_from_a_file_names_the_wrong_field_and_reopens(server, tmp_path):
    rows = 'text,금액,기한,고객,도시,품목\nOne.,"35,000원",05/03/2026,acme ltd,,rice|tea\nTwo.,3만,25/03/2026,ACME Ltd,,\nNo.,,,,,\n'
    label = {"amount": "금액", "due": "기한", "payer.name": "고객", "city": "도시", "product": "품목"}
    loaded = load_inquiries(file(tmp_path, rows), label=label)
    report = evaluate(Invoice, loaded, server.gemini(gemini_reply(INVOICE)))
    for one in (report, saved_experiments()[0].result()):
        assert {row["field"]: (row["right"], row["total"]) for row in one.by_field()} == {
            "amount": (1, 2),
            "due": (1, 2),
            "payer.name": (2, 2),
            "city": (2, 2),
            "product": (1, 2),
        }
        assert [row["fields"]["amount"] for row in one.failures()] == [{"expected": "3만", "got": 35000}]
    assert any("skipped" in note and "1" in note for note in report.notes)
    page = report.export(tmp_path / "report.html").read_text(encoding="utf-8")
    assert "<h1>" in page and str(date.today()) in page and "payer.name" in page
    strict = load_inquiries(tmp_path / "mail.csv", label=label, missing="none")
    with pytest.raises(CourseError, match="row 4, column “금액”: No value is expected"):
        evaluate(Invoice, strict, server.gemini())
    lenient = load_inquiries(tmp_path / "mail.csv", label=label, missing="unlabelled")
    assert [row["total"] for row in evaluate(Invoice, lenient, server.gemini()).by_field()] == [2, 2, 2, 1]
    assert (
        evaluate(Invoice, loaded, measure=lambda reply, row: row.expected is None, llm=server.gemini()).passed
        == 1
    )


def test_only_a_plan_gets_the_shops_prompts_and_is_told(server):
    llm = server.gemini(gemini_reply({"topic": "fees", "tasks": []}))
    assert not evaluate(model(topic=Topic), MAIL[:1], llm).notes
    assert not evaluate(model(topic=Topic), MAIL[:1], llm, system="Sort mail.").notes
    plan = model(tasks=list[model(task_type=Topic)])
    assert "Haru Market" in evaluate(plan, MAIL[:1], llm, dry_run=True).notes[0]
    assert "Haru Market" in evaluate(plan, MAIL[:1], llm).notes[0]
    bare, own, shop = (request.body for request in server.requests)
    assert "systemInstruction" not in bare and bare["contents"][0]["parts"] == [{"text": MAIL[0][0]}]
    assert "Sort mail." in str(own) and "하루마켓" in str(shop)


def test_samples_of_different_ages_are_pointed_out(server):
    schema, llm = model(topic=Topic), server.gemini(gemini_reply({"topic": "fees"}))
    variants = {"A": schema, "B": reword(schema, "topic", "new")}
    evaluate(schema, MAIL, llm)
    result = compare(variants, MAIL, llm)
    assert result.measure == "correct" and "different ages" in result.notes[0]
    assert "different ages" not in str(compare(variants, MAIL, llm, fresh=True))


def test_a_saved_planner_whose_code_was_edited_is_not_scored_by_the_shipped_code(server):
    class Edited(Topics):
        topics: Topics.model_fields["topics"].annotation = Field(min_length=1, max_length=4)
        model_config = {"title": "Topics"}  # noqa: RUF012

        @property
        def tasks(self):
            return []

    llm = server.gemini(gemini_reply({"topics": ["stock"]}))
    assert Edited.model_json_schema() == Topics.model_json_schema()
    assert evaluate(Edited, [("q", [])], llm).passed == 1
    again = saved_experiments()[0].result()
    assert again.measure == "valid" and "tasks" in again.notes[0]
    assert evaluate(TUNED_PLANNER, [("q", ["재고확인"])], llm).passed == 1
    assert saved_experiments()[0].result().measure == "correct"


@pytest.mark.parametrize("name", ["category", "Label", "intents", "문의 유형", "정답"])
def test_the_usual_names_for_a_label_column_are_found(tmp_path, name):
    rows = load_inquiries(file(tmp_path, f"Mail\n\ntext;{name};order\nOne?;fees;7\nTwo?;;8\n"))
    assert [(row.required, row.order) for row in rows] == [({"fees"}, None), (None, None)]
    assert "Without a label: 1" in str(rows)


def test_two_likely_label_columns_still_load_and_neither_is_guessed(tmp_path):
    path = file(tmp_path, "text,category,intent\nOne?,fees,cards\n")
    with pytest.raises(CourseError, match="'category', 'intent'"):
        evaluate(model(topic=Topic), load_inquiries(path), scripted())
    assert (
        load_inquiries(path, label="intent")[0].required
        == load_inquiries(path, label=3)[0].required
        == {"cards"}
    )


@pytest.mark.parametrize(
    ("name", "options", "words"),
    [
        ("a.csv", {"label": "topic"}, "'category'"),
        ("a.json", {"label": "topic"}, "'category'"),
        ("a.csv", {"label": 2.5}, "label= takes"),
        ("a.csv", {"missing": "skip"}, "missing="),
    ],
)
def test_a_bad_label_option_says_what_to_pass(tmp_path, name, options, words):
    file(tmp_path, "text,category\nOne?,fees\n", "a.csv")
    file(tmp_path, [{"text": "One?", "category": "fees"}], "a.json")
    with pytest.raises(CourseError, match=words):
        load_inquiries(tmp_path / name, **options)


def test_several_json_files_are_one_set_and_a_clash_is_reported(tmp_path):
    file(tmp_path, [{"text": "One?", "intents": ["fees", "cards"]}, {"text": "Two?"}], "fold0.json")
    file(
        tmp_path,
        {"data": [{"text": "One?", "intents": ["fees"]}, {"text": "Three?", "intents": []}]},
        "fold1.json",
    )
    rows = load_inquiries(tmp_path / "fold*.json")
    assert [row.required for row in rows] == [{"fees", "cards"}, None, set()]
    assert rows.dropped == {"conflict": 1} and "fold1.json 1" in str(rows)
    assert "different label" in str(evaluate(model(topics=list[Topic]), rows, scripted(), dry_run=True))
    assert load_inquiries(sorted(tmp_path.glob("fold*")), missing="none")[1].required == set()


def test_a_nested_key_that_first_comes_late_is_read(tmp_path):
    records = [
        *({"text": f"Number {n}?"} for n in range(60)),
        {"text": "Last?", "slots": {"people": {"value": 2}}},
    ]
    rows = load_inquiries(file(tmp_path, records, "a.json"), label={"people": "slots.people.value"})
    assert [row.expected for row in rows[-2:]] == [None, {"people": 2}]
