"""From a labelled file to a better schema. The replies are stand-ins, and say nothing about any model."""

import enum
import json
import random
from collections import Counter
from typing import Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import create_model

from helpers import (
    CourseError,
    Plan,
    Variant,
    compare,
    connect,
    evaluate,
    load_inquiries,
    make_plan,
    recorded_wordings,
    request_diff,
    revise,
    reword,
    saved_experiments,
    scripted,
)
from helpers.cli import main
from helpers.lab.descriptions.shelf import INQUIRY
from helpers.lab.files.inquiries import as_inquiries
from tests.support.server import KEY, gemini_reply

Topic = Literal["fees", "cards", "login"]
Ticket = create_model("Ticket", category=(Topic, ...))
WORDS = {"fees": "수수료 charge", "cards": "카드 plastic", "login": "비밀번호 password"}
MAIL = [(f"{WORDS[label]} {n}", label) for label in WORDS for n in range(20)]
seeded = settings(derandomize=True, database=None, deadline=None, max_examples=60)


def prompt_of(request):
    return request.body["contents"][0]["parts"][0]["text"]


def texts(rows):
    return {row.text for row in rows}


def test_a_model_that_loses_to_no_model_is_told_first(server):
    report = evaluate(Ticket, MAIL, server.gemini(gemini_reply({"category": "fees"})))
    assert report.baselines == {"constant": pytest.approx(1 / 3), "nearest": 1}
    assert report.verdict.startswith("The model does no better") and "nearest labelled row gets 100%" in str(
        report
    )
    both = compare({"A": Ticket, "B": reword(Ticket, "category", "x")}, MAIL)
    assert both.verdict.startswith("No variant does better")


def test_no_row_is_its_own_neighbour_and_nor_is_a_near_copy():
    twins = [
        ("my card has not come yet", "cards"),
        ("My card has not come yet!!", "cards"),
        ("what is the fee", "fees"),
    ]
    assert evaluate(Ticket, twins, scripted(*["{}"] * 3)).baselines["nearest"] == 0


def test_the_best_constant_may_be_an_answer_that_no_row_has():
    rows = [("a", ["fees"], ["cards"]), ("b", ["cards"], ["fees"]), ("c", [])]
    report = evaluate(create_model("Answer", topics=(list[Topic], ...)), rows, scripted(*["{}"] * 3))
    assert report.baselines["constant"] == pytest.approx(2 / 3)


def test_extraction_has_baselines_and_examples_in_the_replys_own_spelling(server):
    rows = [
        ("paid for tea 1", {"won": "3만"}),
        ("paid for tea 2", {"won": 30000}),
        ("rice bill", {"won": "5원"}),
    ]
    variant = Variant(create_model("Bill", won=(int, ...)), examples=rows)
    report = evaluate(variant, rows, server.gemini(gemini_reply({"won": 5})), concurrency=1)
    assert report.baselines == pytest.approx({"constant": 2 / 3, "nearest": 2 / 3})
    assert prompt_of(server.requests[1]).endswith('"paid for tea 1" -> {"won": 30000}\n\npaid for tea 2')


def test_failures_cross_the_labels_with_the_commonest_confusion_first():
    given_back = ["cards"] * 3 + ["fees"] * 17 + ["login"] * 9 + ["cards"] * 11 + ["login"] * 20
    report = evaluate(Ticket, MAIL, scripted(*({"category": label} for label in given_back)))
    assert report.confusions() == [
        {"expected": "cards", "got": "login", "count": 9},
        {"expected": "fees", "got": "cards", "count": 3},
    ]
    assert [row["needed"] for row in report.failures(limit=3)] == [["cards"], ["fees"], ["cards"]]
    assert [len(report.failures(label=label)) for label in WORDS] == [3, 12, 9]
    with pytest.raises(CourseError, match="nearest are: fees"):
        report.failures(label="fee")


def test_many_labels_are_charted_by_their_confusions():
    labels = [f"label_{n}" for n in range(77)]
    rows = [(f"mail {label}", label) for label in labels]
    report = evaluate(create_model("A", c=(Literal[*labels], ...)), rows, scripted(*[{"c": "label_0"}] * 77))
    assert report.chart().alt.count("→ label_0") == 15


SENTENCES = st.lists(
    st.sampled_from(["my", "card", "is", "late", "again", "today", "배송", "7"]), min_size=1, max_size=7
)


@seeded
@given(st.lists(SENTENCES.map(" ".join), min_size=1, max_size=30, unique=True), st.integers(0, 30))
def test_halves_stay_put_and_keep_near_copies_together(given_texts, kept):
    def halves(some):
        rows = as_inquiries([(text, "a") for text in [*(f"filler {n}" for n in range(100, 112)), *some]])
        return texts(rows.half("development")), texts(rows.half("test"))

    def runs(text):
        padded = f" {text.replace(' ', '')} "
        return {padded[at : at + 3] for at in range(len(padded) - 2)}

    (development, test), fewer = halves(given_texts), halves(given_texts[:kept])
    assert fewer[0] <= development and fewer[1] <= test and not development & test
    for a, b in (
        (a, b) for a in development for b in test if "filler" not in a and a.count("7") == b.count("7")
    ):
        assert len(runs(a) & runs(b)) < 0.7 * len(runs(a) | runs(b))


def test_halves_ignore_the_rows_order_and_honour_a_split_column(tmp_path):
    assert texts(as_inquiries(MAIL).half("test")) == texts(
        as_inquiries(random.Random(0).sample(MAIL, 60)).half("test")
    )
    lines = [f"mail {n}?,fees,{['Train', 'dev', 'Held out'][n % 3]}" for n in range(9)]
    (tmp_path / "a.csv").write_text(
        "\n".join(["text,label,split", *lines, "MAIL 2!,fees,"]), encoding="utf-8"
    )
    rows = load_inquiries(tmp_path / "a.csv")
    assert (
        texts(rows.half("test")) == {"mail 2?", "mail 5?", "mail 8?", "MAIL 2!"}
        and len(rows.half("development")) == 6
    )


def test_a_sample_spreads_the_labels_and_a_slice_that_does_not_says_so():
    rows = as_inquiries(
        [(f"mail {label} {n}", f"l{label}") for label in range(10) for n in range(2 if label else 182)]
    )
    assert len({row.required for row in rows.sample(10)}) == 10 and rows.sample(100)[:40] == rows.sample(40)
    assert Counter(min(row.required) for row in rows.sample(100))["l0"] == 91
    assert ".sample(50)" in rows[:50].notes[0] and not rows.sample(50).notes
    with pytest.raises(CourseError, match="count=0"):
        rows.sample(0)


Kind = enum.Enum("Kind", {"FEES": "fees", "CARDS": "cards"}, type=str)


@pytest.mark.parametrize(
    "schema",
    [
        *(create_model("Ticket", category=(kind, ...)) for kind in (Topic, Kind, list[Kind], Kind | None)),
        {"properties": {"category": {"enum": ["fees", "cards"], "description": "What it is about"}}},
    ],
)
def test_one_label_is_reworded_and_the_code_carries_it(schema):
    first = reword(reword(schema, "category.cards", "Plastic"), "category.fees", "Old")
    edited = Variant(reword(first, "category.fees", "What it\ncosts"))
    (change,) = request_diff(schema, edited).changes
    assert (
        change.after.endswith("fees: What it costs\ncards: Plastic") and "What it costs" in edited.as_python()
    )
    with pytest.raises(CourseError, match="no label fee. The nearest are: fees"):
        reword(schema, "category.fee", "x")


def test_examples_follow_the_fixed_prefix_and_never_hold_the_row_itself(server):
    variant = Variant(Ticket, system="Sort.", prompt="Read this.\nMail: {question}", examples=MAIL)
    llm = server.gemini(gemini_reply({"category": "cards"}))
    assert "nearest 8 of 60 example rows" in str(evaluate(variant, MAIL[20:22], llm, dry_run=True))
    evaluate(variant, MAIL[20:22], llm, concurrency=1)
    first, _, *shown, _, last = prompt_of(server.requests[0]).splitlines()
    assert (first, last) == ("Read this.", "Mail: 카드 plastic 0") and len(shown) == 8
    assert all(line.endswith('-> ["cards"]') and "plastic 0" not in line for line in shown)
    assert saved_experiments()[0].resume(llm).requests == 0
    assert (
        evaluate(
            Variant(Ticket, system="Sort.", prompt=variant.prompt, examples=MAIL[:20]), MAIL[20:22]
        ).requests
        == 2
    )


def test_a_plan_takes_examples_and_bad_ones_cost_nothing(server):
    rows = load_inquiries()
    make_plan("후드티 언제 와요", server.gemini(), schema=Variant(Plan, examples=rows.half("development")))
    assert prompt_of(server.requests[0]).count(" -> ") == 8
    for examples, words in ((["no label"], "labelled"), ([("a", "refunds")], "never hold")):
        with pytest.raises(CourseError, match=words):
            evaluate(Variant(Ticket, examples=examples), MAIL)
    assert len(server.requests) == 1


@pytest.mark.parametrize("engine", ["practice", "demo"])
def test_no_result_for_a_wording_that_no_model_read(engine):
    llm, edited = connect(engine), reword(Plan, "tasks", "qwerty")
    config = {"response_mime_type": "application/json", "response_schema": edited}
    for attempt in (
        lambda: make_plan(INQUIRY, schema=edited),
        lambda: make_plan(INQUIRY, schema=Variant(Plan, system="qwerty")),
        lambda: llm.client.models.generate_content(model=llm.model, contents=INQUIRY, config=config),
        lambda: evaluate(edited, load_inquiries()[:3]),
        lambda: compare({"A": Plan, "B": Plan}, [INQUIRY, "Hi"]),
    ):
        with pytest.raises(CourseError, match="recorded_wordings"):
            attempt()
    assert make_plan("운동화 언제 와요", schema=revise(Plan, bounds=(1, 4))).tasks
    assert "it is a baseline" in str(evaluate(Plan, load_inquiries()[:3]))


def test_every_wording_on_the_shelf_has_a_real_models_plan():
    llm = connect("demo")
    for text in recorded_wordings().values():
        make_plan(INQUIRY, schema=reword(Plan, "tasks", text))
    assert llm.usage.real and llm.usage.requests == 12


def test_eval_exits_by_the_bar_and_replays_with_no_key(server, tmp_path, monkeypatch, capsys):
    def run(*words, schema="schemas.py:Ticket"):
        return main(["eval", schema, "mail.csv", *words])

    monkeypatch.chdir(tmp_path)
    (tmp_path / "schemas.py").write_text(Variant(Ticket, system="Sort mail.").as_python(), encoding="utf-8")
    (tmp_path / "ticket.json").write_text(json.dumps(Ticket.model_json_schema()), encoding="utf-8")
    (tmp_path / "mail.csv").write_text(
        "text,kind of mail\nOne?,fees\nTwo?,fees\nThree?,fees\nFour?,cards\n", encoding="utf-8"
    )
    label, server.replies = ("--label", "kind of mail"), [gemini_reply({"category": "fees"})]
    assert run(*label) == 2 and "No model is connected" in capsys.readouterr().err
    with monkeypatch.context() as keyed:
        keyed.setenv("GEMINI_API_KEY", KEY)
        keyed.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
        assert run(*label, "--min", "0.75", "--record", "tape") == 0 and "Sort mail." in str(
            server.requests[0].body
        )
        assert [run(*label, "--min", "80"), run(), run(*label, schema="schemas.py:Absent")] == [2, 2, 2]
        assert run(*label, schema="ticket.json") == 0
    assert run(*label, "--min", "0.8", "--recordings", "tape", "--report", "a.html") == 1
    assert "cards | fees | 1" in capsys.readouterr().out and (tmp_path / "a.html").exists()
    assert run(*label, "--recordings", "tape", schema="ticket.json") == 2 and len(server.requests) == 8
