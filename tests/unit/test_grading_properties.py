"""Over generated schemas and values. What is right is known from how each case was made, and never from the lab."""

import csv
import json
from datetime import UTC, date, datetime, timedelta, timezone
from decimal import Decimal
from typing import Literal

import jsonschema
from hypothesis import HealthCheck, assume, given, settings
from hypothesis import strategies as st
from pydantic import create_model
from pydantic_core import to_jsonable_python

from helpers import CourseError, evaluate, load_inquiries, scripted

seeded = settings(
    derandomize=True, database=None, deadline=None, max_examples=80, suppress_health_check=[*HealthCheck]
)
WORDS = st.text("abc한글#+$07", min_size=1, max_size=5)
ZONES = st.sampled_from([UTC, timezone(timedelta(hours=9)), timezone(timedelta(hours=-8))])
MOMENTS = st.datetimes(datetime(1990, 1, 1), datetime(2090, 1, 1), timezones=ZONES)
LABELS = ("card_arrival", "-1", "1", "C#", "C++", "환불")
# A type, its values, and the ways in which a person might write one.
SCALARS = [
    (int, st.integers(-(10**18), 10**18), [str, "{:,}".format, "{:,}원".format, " {} ".format]),
    (
        float,
        st.integers(-(10**7), 10**7).map(lambda n: n / 100),
        [str, "{:,.2f}".format, lambda v: f"{v:.2f} €".replace(".", ",")],
    ),
    (Decimal, st.decimals(-1000, 1000, places=2), [str, "${}".format]),
    (bool, st.booleans(), [str, lambda v: str(int(v)), lambda v: "Yes" if v else "아니요"]),
    (str, WORDS, [str, str.upper, " {} ".format]),
    (Literal[*LABELS], st.sampled_from(LABELS), [str, lambda v: v.upper().replace("_", " ")]),
    (
        date,
        st.dates(date(1990, 1, 1), date(2090, 1, 1)),
        [str, "{0.year}. {0.month}. {0.day}.".format, "{:%d %B %Y}".format],
    ),
    (
        datetime,
        MOMENTS,
        [str, datetime.isoformat, lambda v: v.astimezone(UTC).isoformat().replace("+00:00", "Z")],
    ),
]


@st.composite
def fields(draw):
    """A type, a value, another value, and the first as a cell of a sheet."""
    kind, values, spellings = draw(st.sampled_from(SCALARS))
    value, other, spell = draw(values), draw(values), draw(st.sampled_from(spellings))
    assume(value != other)
    item = create_model("Item", v=(kind, ...), n=(int, ...))
    items = [{"v": value, "n": 1}, {"v": other, "n": 2}]
    shapes = [
        (kind, value, other, spell(value)),
        (kind | None, value, None, spell(value)),
        (list[kind], [value, other], [value, value], f"{spell(other)}|{spell(value)}"),
        (
            list[item],
            items,
            [{"v": value, "n": 2}, {"v": other, "n": 1}],
            json.dumps(to_jsonable_python(items[::-1])),
        ),
    ]
    return draw(st.sampled_from(shapes))


@seeded
@given(st.lists(fields(), min_size=1, max_size=3), st.sampled_from([",", ";", "\t", "json"]), st.data())
def test_an_equal_reply_is_right_however_it_is_spelt_and_any_other_is_wrong(tmp_path, made, separator, data):
    names = [f"f{n}" for n in range(len(made))]
    kinds, values, others, cells = (
        dict(zip(names, column, strict=True)) for column in zip(*made, strict=True)
    )
    path = tmp_path / ("a.jsonl" if separator == "json" else "a.csv")
    with path.open("w", encoding="utf-8", newline="") as file:
        if separator == "json":
            file.writelines(
                json.dumps({"text": text} | to_jsonable_python(values)) + "\n" for text in ("One?", "Two?")
            )
        else:
            csv.writer(file, delimiter=separator).writerows(
                [["text", *names], *([t, *cells.values()] for t in ("One?", "Two?"))]
            )
    changed = data.draw(st.sampled_from(names))
    replies = (to_jsonable_python(reply) for reply in (values, values | {changed: others[changed]}))
    schema = create_model("Answer", **{name: (kind, ...) for name, kind in kinds.items()})
    report = evaluate(schema, load_inquiries(path, label={name: name for name in names}), scripted(*replies))
    assert report.values() == [1, 0] and [*report.failures()[0]["fields"]] == [changed]


NAMES = st.sampled_from(["a", "_id", "copy", "Invoice No."])
PLAIN = st.none() | st.booleans() | st.sampled_from([0, 1, 1.0, 2.5, -3, "", "1", "ab", "2026-03-05"])
VALUES = st.recursive(
    PLAIN, lambda inner: st.lists(inner, max_size=3) | st.dictionaries(NAMES, inner, max_size=3), max_leaves=5
)
TYPES = st.sampled_from(["string", "integer", "number", "boolean", "null", "object", "array"])


def rules(inner):
    choices = {
        "type": TYPES | st.lists(TYPES, min_size=1, max_size=2, unique=True),
        "enum": st.lists(VALUES, min_size=1, max_size=3),
        "const": PLAIN,
        "minimum": st.integers(0, 2),
        "multipleOf": st.just(2),
        "pattern": st.sampled_from(["^a", r"\d"]),
        "format": st.just("date"),
        "uniqueItems": st.booleans(),
        "required": st.lists(NAMES, max_size=2, unique=True),
        "properties": st.dictionaries(NAMES, inner, max_size=2),
    }
    choices |= dict.fromkeys(["items", "not", "additionalProperties", "contains"], inner)
    choices |= dict.fromkeys(["anyOf", "oneOf", "allOf"], st.lists(inner, min_size=1, max_size=2))
    keys = st.lists(st.sampled_from([*choices]), max_size=3, unique=True)
    return keys.flatmap(lambda chosen: st.fixed_dictionaries({key: choices[key] for key in chosen}))


@seeded
@given(rules(st.recursive(st.booleans(), rules, max_leaves=4)), st.lists(VALUES, min_size=4, max_size=4))
def test_a_reply_is_valid_exactly_when_jsonschema_says_so(inner, values):
    schema = {
        "$defs": {"V": inner},
        "type": "object",
        "properties": {"v": {"$ref": "#/$defs/V"}},
        "required": ["v"],
    }
    replies = [{"v": value} for value in values]
    report = evaluate(schema, [*"abcd"], scripted(*replies), measure="valid")
    assert report.values() == [jsonschema.Draft202012Validator(schema).is_valid(reply) for reply in replies]


@seeded
@given(st.sampled_from(SCALARS), st.text(" -+.,/:|[]'0123456789만원ae", max_size=12))
def test_any_cell_is_read_or_refused_and_never_crashes(scalar, cell):
    for kind in (scalar[0], list[scalar[0]]):
        try:
            assert (
                evaluate(create_model("A", v=(kind, ...)), [("q", {"v": cell})], scripted("no JSON")).passed
                == 0
            )
        except CourseError as error:
            assert "Item 1 of the list" in str(error)
