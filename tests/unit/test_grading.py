"""A score is right, or it is refused. The replies are scripted, and say nothing about any model."""

import json
from datetime import date, datetime, time
from decimal import Decimal
from typing import Literal

import pytest
from openpyxl import Workbook
from pydantic import Field, create_model

from helpers import CourseError, Plan, compare, evaluate, load_inquiries, reword, saved_experiments, scripted
from tests.support.server import gemini_reply


def model(**fields):
    return create_model("Answer", **{name: (kind, ...) for name, kind in fields.items()})


def marks(schema, rows, *replies, **options):
    return [row["value"] for row in evaluate(schema, rows, scripted(*replies), **options).rows]


def sheet(tmp_path, text, **options):
    (tmp_path / "mail.csv").write_text(text, encoding="utf-8")
    return load_inquiries(tmp_path / "mail.csv", **options)


Item = model(name=str, qty=int)
Refund, Cancel = model(kind=Literal["refund"], amount=int), model(kind=Literal["cancel"], order=str)


@pytest.mark.parametrize(
    ("kind", "expected", "right", "wrong"),
    [
        (int, "₩35,000", 35000, 3500),
        (int, "3만 5천원", 35000, 30005),
        (int, "1억 2,500만", 125_000_000, 102_500),
        (int, "-₩1", -1, 1),
        (int, "12345678901234567890", 12345678901234567890, 12345678901234567891),
        (float, "1.234,50 €", 1234.5, 1.2345),
        (float, "0,125", 0.125, 125),
        (float, "1.25E+04", 12500, 1.25),
        (float, 0.1 + 0.2, 0.3, 0.31),
        (Decimal, "$19.90", "19.9", "19.91"),
        (str, "007", "007", "7"),
        (str, "$100", "$100", "€100"),
        (str, "1.10", "1.10", "1.1"),
        (str, "10²", "10²", "102"),
        (str, "03/05/2026", "03/05/2026", "05/03/2026"),
        (str, "010-1234-5678", "01012345678", "010-1234-5679"),
        (str, "10-100", "10-100", "10100"),
        (str, " acme  LTD.", "ACME Ltd", "ACME"),
        (date, "2026. 3. 5.", "2026-03-05", "2026-05-03"),
        (date, "2026년 3월 5일 (목)", "2026-03-05", "2026-03-06"),
        (date, "March 5th, 2026", "2026-03-05", "2026-03-06"),
        (date, 20260305, "2026-03-05", "1970-08-23"),
        (date, "2026-03-05T00:00:00", "2026-03-05", "2025-03-05"),
        (datetime, "2026-03-05 14:30", "2026-03-05T14:30:00Z", "2026-03-05T15:30:00Z"),
        (datetime, "2026-03-05T14:00:00+09:00", "2026-03-05T05:00:00Z", "2026-03-05T14:00:00-08:00"),
        (datetime, "2026. 3. 5. 오후 2:30", "2026-03-05T14:30:00", "2026-03-05T02:30:00"),
        (time, "12:05 AM", "00:05:00", "12:05:00"),
        (bool, "예", True, False),
        (bool, 0, False, True),
        (str | None, None, "", "Seoul"),
        (int | None, None, None, 0),
        (int | str, "5", "5", 5),
        (int | Literal["unknown"], "Unknown", "unknown", 0),
        (Literal["a", "A"], "A", "A", "a"),
        (list[str], "b, a", ["A", "B"], ["a", "b", "b"]),
        (list[str], "['Oslo' 'Lima']", ["Lima", "Oslo"], ["OsloLima"]),
        (list[int], "1,200|3,000", [3000, 1200], [1200]),
        (list[int], "260, 270", [260, 270], [260270]),
        (
            list[Item],
            [{"name": "pen"}, {"name": "pen", "qty": 1}],
            [{"name": "pen", "qty": 1}, {"name": "pen", "qty": 2}],
            [],
        ),
        (
            Refund | Cancel,
            '{"kind": "cancel", "order": "A7"}',
            {"kind": "cancel", "order": "a7"},
            {"kind": "refund", "amount": 1},
        ),
    ],
)
def test_a_value_is_read_by_its_fields_type(kind, expected, right, wrong):
    rows = [("one", {"v": expected}), ("two", {"v": expected})]
    assert marks(model(v=kind), rows, {"v": right}, {"v": wrong}) == [1, 0]


@pytest.mark.parametrize(
    ("kind", "label", "right", "wrong"),
    [
        (int, "-1", -1, 1),
        (float, "5", 5.0, 5.5),
        (int, "1,200", 1200, 200),
        (bool, "1", True, False),
        (bool, "no", False, True),
        (str, "C++", "c++", "C#"),
        (str, "refund (full), late", "Refund (full), late", "refund (partial), late"),
        (Literal["-1", "1"], "-1", "-1", "1"),
        (Literal["A", "A-"], "a-", "A-", "A"),
        (
            list[Literal["Fees, charges", "Fees"]],
            "Fees, charges;Fees",
            ["Fees", "Fees, charges"],
            ["Fees, charges"],
        ),
    ],
)
def test_a_label_is_right_only_if_it_is_that_label(kind, label, right, wrong):
    assert marks(model(v=kind), [("one", label), ("two", label)], {"v": right}, {"v": wrong}) == [1, 0]


@pytest.mark.parametrize(
    ("kind", "cell", "words"),
    [
        (int, "a lot", "can never hold"),
        (int, "1.000", "can never hold"),
        (Literal["1", "2"], "-1", "can never hold"),
        (Literal["refund", "other"], "refund (partial)", "can never hold"),
        (date, "46086", "can never hold"),
        (date, "03/05/2026", "day-first or month-first"),
        (int | str, "5", "two ways"),
        (list[int], "260,270", "one number or several"),
    ],
)
def test_a_bad_cell_is_refused_with_its_row_and_column(server, tmp_path, kind, cell, words):
    rows = sheet(tmp_path, f'Mail\n\ntext,값\nOne?,"{cell}"\n', label={"v": "값"})
    with pytest.raises(CourseError, match=f"mail.csv, row 4, column “값”: .*{words}"):
        evaluate(model(v=kind), rows, server.gemini())
    assert not server.requests


def test_a_fields_constraints_and_its_one_place_are_part_of_its_type():
    with pytest.raises(CourseError, match="Item 1 of the list.*never hold 7"):
        marks(create_model("Answer", stars=(int, Field(le=5))), [("one", {"stars": 7})])
    with pytest.raises(CourseError, match="several labels"):
        marks(model(topic=Literal["a", "b"]), [("one", ["a", "b"])])


@pytest.mark.parametrize(
    ("schema", "labels"),
    [
        (model(reason=str, stars=int), ["5", "4"]),
        (model(reason=str, spam=bool), ["spam", "ham"]),
        (model(urgent=bool, spam=bool), ["1", "0"]),
        (model(reason=str, topic=str), ["fees", "cards"]),
    ],
)
def test_where_two_fields_fit_the_user_names_one(schema, labels):
    with pytest.raises(CourseError, match="field="):
        marks(schema, [*zip("ab", labels, strict=True)])


def test_a_closed_field_comes_before_free_text():
    assert marks(model(reason=str, spam=bool), [("one", "true")], {"reason": "an advert", "spam": True}) == [
        1
    ]


def test_a_plans_labels_may_be_spelt_by_the_enums_names():
    tasks = [
        {"task_type": k, "instruction": "x", "depends_on_previous": False} for k in ("주문조회", "티켓생성")
    ]
    assert marks(Plan, [("one", "티켓 생성, ORDER_LOOKUP")], {"tasks": tasks}) == [1]


def test_an_invented_value_is_wrong_and_a_cell_that_cannot_be_empty_is_named(tmp_path):
    rows = sheet(
        tmp_path, "text,amount,due\nOne?,1,\nTwo?,,2026-03-05\n", label={"amount": "amount", "due": "due"}
    )
    report = evaluate(
        model(amount=int, due=date | None), rows, scripted(*[{"amount": 1, "due": "2026-03-05"}] * 2)
    )
    assert report.values() == [0, 1] and "not scored" in report.notes[0]


def test_columns_about_one_list_are_paired():
    rows = [(text, {"items.name": "pen|ink", "items.qty": "1|20"}) for text in "ab"]
    right, swapped = (
        {"items": [{"name": "ink", "qty": a}, {"name": "pen", "qty": b}]} for a, b in ((20, 1), (1, 20))
    )
    assert marks(model(items=list[Item]), rows, right, swapped) == [1, 0]
    with pytest.raises(CourseError, match="cannot be paired"):
        marks(model(items=list[Item]), [("a", {"items.name": "pen|ink", "items.qty": "1"})])


def test_each_class_of_a_union_brings_its_own_label():
    replies = [
        {"actions": [{"kind": "refund", "amount": 5}]},
        {"actions": [{"kind": "cancel", "order": "A7"}]},
    ]
    report = evaluate(
        model(actions=list[Refund | Cancel]),
        [("a", "refund"), ("b", "cancel")],
        scripted(*replies),
        system="",
    )
    assert report.passed == 2 and not any("never" in note for note in report.notes)


def test_a_workbook_is_read_as_it_is_shown(tmp_path):
    book, shown = Workbook(), {"0%": 0.15, "00000": 4524, "0.00": 1.1, "yyyy-mm-dd": date(2026, 3, 5)}
    book.active.append(["text", *"abcd"])
    book.active.append(["One?", *shown.values()])
    for cell, layout in zip(book.active[2][1:], shown, strict=True):
        cell.number_format = layout
    book.save(tmp_path / "a.xlsx")
    (row,) = load_inquiries(tmp_path / "a.xlsx", label={name: name for name in "abcd"})
    assert [*row.expected.values()] == ["15%", "04524", "1.10", "2026-03-05"]


def test_labelled_plans_with_no_instruction_are_compared_on_their_labels(server):
    desk = model(tasks=list[model(task_type=Literal["billing", "tech"])])
    variants, llm = {"A": desk, "B": reword(desk, "tasks", "new")}, server.gemini(gemini_reply({"tasks": []}))
    with pytest.raises(CourseError, match="needs a list of tasks with such a field"):
        compare(variants, ["q"], llm, measure="instruction_length")
    assert not server.requests and compare(variants, [("q", "tech")], llm).measure == "correct"


def test_typed_fields_and_aliases_reopen_with_the_same_score(server):
    schema = create_model("Bill", total=(Decimal, Field(alias="sum")), at=(datetime, ...))
    rows = [(f"bill {n}", {"total": f"{n}.50", "at": "2026-03-05T14:00+09:00"}) for n in (5, 6)]
    llm = server.gemini(gemini_reply(json.dumps({"sum": "5.5", "at": "2026-03-05T05:00:00Z"})))
    assert evaluate(schema, rows, llm).values() == saved_experiments()[0].resume(llm).values() == [1, 0]
