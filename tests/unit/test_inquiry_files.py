"""Files as people save them give the same inquiries as a clean one, or a message that names the cause."""

import csv
import io
import json
import re
import unicodedata
import zipfile

import pytest
from openpyxl import Workbook

from helpers import CourseError, load_inquiries
from helpers.lab.files.inquiries import Inquiries, Inquiry, as_inquiries

TEXTS = [
    "운동화 언제 와요",
    "환불, 교환 둘 다 되나요?",
    '"빠른배송"이라더니; 취소할래요',
    "똠양꿍 재고 있나요",
]
ROWS = [["번호", "문의내용"], *([n, text] for n, text in enumerate(TEXTS, 1))]


def delimited(rows, delimiter=","):
    text = io.StringIO()
    csv.writer(text, delimiter=delimiter).writerows(rows)
    return text.getvalue()


def workbook(hidden=(), **sheets):
    book = Workbook()
    book.remove(book.active)
    for title, rows in sheets.items():
        page = book.create_sheet(title)
        page.sheet_state = "hidden" if title in hidden else "visible"
        for row in rows:
            page.append(row)
    book.save(data := io.BytesIO())
    return data.getvalue()


def with_sheet_xml(change):
    source, data = zipfile.ZipFile(io.BytesIO(workbook(a=ROWS))), io.BytesIO()
    with zipfile.ZipFile(data, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as target:
        for name in source.namelist():
            target.writestr(name, change(source.read(name)) if "sheet1" in name else source.read(name))
    return data.getvalue()


@pytest.fixture
def load(tmp_path):
    def load(name, content, **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return load_inquiries(tmp_path / name, **options)

    return load


def texts(inquiries):
    return [inquiry.text for inquiry in inquiries]


FORMS = {
    "clean.csv": delimited(ROWS),
    "tabs.tsv": delimited(ROWS, "\t"),
    "semicolons.csv": delimited(ROWS, ";"),
    "declared.csv": "sep=;\r\n" + delimited(ROWS, ";"),
    "unicode-text.txt": delimited(ROWS, "\t"),
    "title.csv": delimited([["3월 고객 문의입니다."], ["문의"], [], *ROWS]),
    "padded-title.csv": delimited([["문의", ""], ["", ""], *ROWS], ";"),
    "blank-rows.csv": delimited([[], ROWS[0], [], *ROWS[1:3], ["", " "], *ROWS[3:], []]),
    "old-mac.csv": delimited(ROWS).replace("\r\n", "\r"),
    "doubled-returns.csv": delimited(ROWS).replace("\r\n", "\r\r\n"),
    "one-column.csv": delimited([["고객 목록"], ["질문"], *([text] for text in TEXTS)]),
    "typed-unquoted.csv": "\n".join(["text", *TEXTS]),
    "no-header.csv": "\n".join(TEXTS),
    "fenced.csv": f"```csv\n{delimited(ROWS)}```\n",
    "lines.txt": "\r\n\r\n".join(TEXTS),
    "lines-with-header.txt": "\n".join(["문장", *TEXTS]),
    "objects.jsonl": "\n".join(json.dumps({"id": 1, "Question": text}, ensure_ascii=False) for text in TEXTS),
    "strings.jsonl": "\n".join(map(json.dumps, TEXTS)),
    "array.json": json.dumps([{"content": text} for text in TEXTS], indent=2),
}


@pytest.mark.parametrize("name", FORMS)
def test_every_form_in_every_encoding(load, name):
    for encoding in ("utf-8", "utf-8-sig", "cp949", "utf-16", "utf-16-le", "utf-16-be"):
        assert texts(load(name, FORMS[name].encode(encoding))) == TEXTS, encoding
    assert texts(load(name, unicodedata.normalize("NFD", FORMS[name]))) == TEXTS


@pytest.mark.parametrize(
    "name", [" TEXT ", "Content", "question", "문의", "문의 내용", "문의_내용 (필수)", "질문", "문장"]
)
def test_column_names(load, name):
    assert texts(load("a.csv", delimited([["id", name], *ROWS[1:]]))) == TEXTS


def test_western_text_is_not_taken_for_hangul(load):
    lines = ["Where’s my order", "It doesn’t fit"]
    assert texts(load("a.txt", "\n".join(lines).encode("cp1252"))) == lines


def test_an_inquiry_that_says_only_the_header_word_loses_nothing_above_it(load):
    lines = [*TEXTS[:2], "문의", *TEXTS[2:]]
    assert texts(load("a.txt", "\n".join(lines))) == lines


def test_workbook_with_a_cover_a_title_and_a_hidden_copy(load):
    data = workbook(
        ["old"], 표지=[["읽어 주세요"]], 자료=[["3월"], [], *([None, *row] for row in ROWS)], old=ROWS
    )
    found = load("named-wrongly.csv", data)
    assert texts(found) == TEXTS
    assert "자료" in found.source


def test_workbook_that_understates_its_size(load):
    assert texts(load("a.xlsx", with_sheet_xml(lambda xml: xml.replace(b"A1:B5", b"A1")))) == TEXTS


def test_line_breaks_in_cells(load):
    rows = [["text"], ["하나_x000D_\n둘"], ["셋\r\n넷_x000D_"]]
    escaped = [
        [text.replace("\r", "_x000D_")] for (text,) in rows
    ]  # as Excel writes it; openpyxl on Windows doubles it
    for name, content in (("a.xlsx", workbook(a=escaped)), ("a.csv", delimited(rows))):
        assert texts(load(name, content)) == ["하나\n둘", "셋\n넷"]


def test_dropped_rows_are_counted_and_shown(load):
    rows = [
        ["3월"],
        ROWS[0],
        ROWS[1],
        [],
        [2, ""],
        ROWS[1],
        ROWS[0],
        [3, "가" * 200_000],
        [4, "#NAME?"],
        ROWS[2],
    ]
    found = load("a.csv", delimited(rows))
    assert texts(found) == TEXTS[:2]
    assert found.dropped == dict.fromkeys(
        ["title", "blank", "empty", "duplicate", "header", "too_long", "not_text"], 1
    )
    assert "Same text as an earlier row | 1 | 6" in str(found)


TWO = delimited([["질문", "content"], *(["제목", text] for text in TEXTS)])


@pytest.mark.parametrize(
    ("name", "content", "says", "fix"),
    [
        ("a.csv", TWO, "'질문', 'content'.*column=", {"column": "CONTENT"}),
        ("a.csv", TWO.replace("질문", "content"), "column=1", {"column": 2}),
        (
            "a.csv",
            delimited([["id", "고객의 말"], *ROWS[1:]]),
            "'고객의 말'.*column=",
            {"column": "고객의말"},
        ),
        ("a.csv", delimited(ROWS[1:]), "no header.*column=2", {"column": 2}),
        ("a.csv", "\n".join(["VOC", *TEXTS]), "header or an inquiry.*column='VOC'", {"column": "VOC"}),
        ("a.xlsx", workbook(one=ROWS[:2], two=ROWS), "'one', 'two'.*sheet=", {"sheet": "Two"}),
        ("a.xlsx", workbook(one=ROWS[:2], two=ROWS), "sheet=", {"sheet": 2}),
    ],
    ids=range(7),
)
def test_an_ambiguous_file_names_the_option_that_settles_it(load, name, content, says, fix):
    with pytest.raises(CourseError, match=says):
        load(name, content)
    assert texts(load(name, content, **fix)) == TEXTS


REFUSED = {
    "empty.csv": ("", "No inquiry"),
    "header.csv": ("id,text\n", "No inquiry"),
    "empty.xlsx": (workbook(a=[]), "No inquiry"),
    "quote.csv": ('id,text\n1,"안 와요\n2,환불요\n3,"교환" 돼요\n', "Row 2 .*quotation mark"),
    "comma.csv": ("id,text\n1,환불, 교환 돼요\n", "Row 2 has 3 cells"),
    "cut.jsonl": ('{"text": "환불요"}\n\n{"text": "교', "Line 3"),
    "deep.jsonl": ("[" * 100_000, "not valid JSON"),
    "mixed.txt": ("\n".join(TEXTS).encode() + b"\n" + "환불".encode("cp949"), "mixes encodings"),
    "picture.csv": (b"\x89PNG\r\n\x1a\n" + bytes(range(256)), "Save it|save it"),
    "page.xls": ("<html><table><tr><td>문의", "not a CSV"),
    "old.xls": (b"\xd0\xcf\x11\xe0" + bytes(99), "old .xls"),
    "cut.xlsx": (workbook(a=ROWS)[:900], "cannot be read"),
    "torn.xlsx": (with_sheet_xml(lambda xml: xml[:-90]), "cannot be read"),
    "flags.csv": ("text,required,depends\n환불요,티켓생성,maybe\n", "Row 2.*maybe"),
}


@pytest.mark.parametrize("name", REFUSED)
def test_an_unusable_file_is_refused_by_name(load, name):
    content, says = REFUSED[name]
    with pytest.raises(CourseError, match=f"{re.escape(name)}: .*({says})"):
        load(name, content)


def test_wrong_arguments(load, tmp_path):
    for call, says in [
        (lambda: load_inquiries(tmp_path / "none.csv"), "no file"),
        (lambda: load_inquiries(tmp_path), "no file"),
        (lambda: load_inquiries(TEXTS), "path"),
        (lambda: load_inquiries(column="text"), "path first"),
        (lambda: load("a.csv", delimited(ROWS), sheet=1), "Only an .xlsx"),
        (lambda: load("a.csv", delimited(ROWS), column=0), "No column"),
        (lambda: load("a.csv", delimited(ROWS), column="말"), "'번호', '문의내용'"),
        (lambda: load("a.xlsx", workbook(a=ROWS), sheet=0), "counted from 1"),
        (lambda: as_inquiries("환불요"), "as a list"),
        (lambda: as_inquiries(["환불요", None]), "Item 2"),
        (lambda: as_inquiries([]), "empty"),
    ]:
        with pytest.raises(CourseError, match=says):
            call()


def test_the_row_limit_is_exact(load):
    full = "text\n" + "x\n" * 100_000
    assert load("a.csv", full).dropped == {"duplicate": 99_999}
    with pytest.raises(CourseError, match="100,000 rows"):
        load("a.csv", full + "y\n")


def test_an_oversized_workbook_is_refused_before_it_is_opened(load, monkeypatch):
    long = with_sheet_xml(
        lambda xml: xml.replace(b"<sheetData>", b"<sheetData>" + b"<row><c><v>1</v></c></row>" * 101_000)
    )
    large = with_sheet_xml(lambda xml: xml + b" " * (51 << 20))
    monkeypatch.setattr("openpyxl.load_workbook", None)
    for data, says in ((long, "100,000 rows"), (large, "50 MB"), (b"x" * (51 << 20), "50 MB")):
        with pytest.raises(CourseError, match=says):
            load("a.xlsx", data)


def test_labels(load):
    rows = [
        ["text", "Required", "optional"],
        ["환불요", "티켓 생성, ORDER_LOOKUP", "내것"],
        ["안녕하세요", "", ""],
    ]
    assert load("a.csv", delimited(rows)) == [
        Inquiry("환불요", frozenset({"티켓 생성", "ORDER_LOOKUP"}), frozenset({"내것"})),
        Inquiry("안녕하세요", frozenset(), frozenset()),
    ]
    lines = '{"text": "a", "required": ["주문조회"]}\n{"text": "b", "required": []}\n{"text": "c"}'
    assert [i.required for i in load("a.jsonl", lines)] == [{"주문조회"}, frozenset(), None]
    assert load("a.csv", "text,required\n환불요,\n") == [Inquiry("환불요")]
    assert load("a.csv", "text,order\n환불요,A-17\n") == [Inquiry("환불요")]


def test_the_shipped_set():
    shipped = load_inquiries()
    assert len({inquiry.text for inquiry in shipped}) == len(shipped) >= 240
    assert shipped.labelled and isinstance(shipped[:40], Inquiries) and shipped[:40].source == shipped.source
    several = [inquiry for inquiry in shipped if inquiry.kind == "multi"]
    assert 3 * len(several) >= len(shipped)
    assert all(set(i.order) == i.required and len(i.depends) == len(i.order) for i in several)
    assert as_inquiries(several).shipped and "provider" not in str(shipped)
    shipped.clear()
    assert load_inquiries()


def test_a_users_card_warns_of_sending_and_keeps_text_as_text(load):
    mine = load("a.txt", "<b>안 와요</b>")
    assert not mine.shipped and "provider" in str(mine)
    assert "&lt;b&gt;" in mine._repr_mimebundle_()["text/html"]


@pytest.mark.parametrize(
    ("lines", "encoding"),
    [
        (["It’s broken", "I’d like a refund"], "cp1252"),
        (["ordered a kettle 2 weeks ago still nothing", "취소"], "cp949"),
        (["I ordered a kettle two weeks ago and still nothing 환불"], "cp949"),
        (["반품할게요"], "cp949"),
        (["café crème", "5 × 3"], "utf-8"),
        (["café crème", "5 × 3"], "cp1252"),
        ([*(f"where is order {n}" for n in range(12_000)), "환불"], "cp949"),
    ],
)
def test_a_short_or_mostly_english_file_is_read_rightly_unasked(load, lines, encoding):
    assert texts(load("a.csv", "\r\n".join(["text", *lines, ""]).encode(encoding))) == lines


def test_encoding_overrides_the_guess(tmp_path):
    (tmp_path / "a.csv").write_bytes("text\n注文をキャンセル".encode("shift_jis"))
    assert texts(load_inquiries(tmp_path / "a.csv", encoding="shift_jis")) == ["注文をキャンセル"]
    for wrong in ("utf-8", "no such"):
        with pytest.raises(CourseError, match=f"encoding='{wrong}'"):
            load_inquiries(tmp_path / "a.csv", encoding=wrong)
