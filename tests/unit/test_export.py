import csv
import errno
import json

import numpy as np
import pytest
from openpyxl import load_workbook

from helpers import CourseError, TaskType, load_inquiries
from helpers.lab.files.export import write_rows

RISKY = ["=1+1", "+82 전화 주세요", "-환불", "@상담원", "#환불", "두 줄\n입니다"]
ROWS = [{"text": text, "change": -1.5} for text in RISKY]


def test_csv_opens_in_korean_excel_with_no_formula(tmp_path):
    path = write_rows(ROWS, tmp_path / "new" / "a.csv")
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    assert [row["text"] for row in rows] == [f"'{text}" for text in RISKY[:4]] + RISKY[4:]
    assert {row["change"] for row in rows} == {"-1.5"}


def test_xlsx_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    page = load_workbook(write_rows([*ROWS, {"text": "a\x07b"}], tmp_path / "a.xlsx")).active
    assert [(c.value, c.data_type) for c in page["A"][1:]] == [(text, "s") for text in [*RISKY, "a_x0007_b"]]
    assert page["B2"].value == -1.5


@pytest.mark.parametrize("suffix", [".csv", ".XLSX", ".jsonl"])
def test_an_export_loads_again(tmp_path, suffix):
    assert [inquiry.text for inquiry in load_inquiries(write_rows(ROWS, tmp_path / f"a{suffix}"))] == RISKY


def test_jsonl_is_strict_json(tmp_path):
    row = {"n": np.int64(2), "p": float("nan"), "types": {TaskType.TICKET}, "half": "\ud83d"}
    text = write_rows([row], tmp_path / "a.jsonl").read_text(encoding="utf-8")
    assert json.loads(text) == {"n": 2, "p": None, "types": ["티켓생성"], "half": "?"}


def test_a_failed_export_says_why_and_leaves_nothing(tmp_path):
    (tmp_path / "taken.csv").mkdir()
    with pytest.raises(CourseError, match="Cannot write"):
        write_rows(ROWS, tmp_path / "taken.csv")
    with pytest.raises(CourseError, match=".csv, .xlsx, .jsonl or .html"):
        write_rows(ROWS, tmp_path / "a.pdf")
    assert [path.name for path in tmp_path.iterdir()] == ["taken.csv"]


def test_a_full_disk_is_named_and_the_old_workbook_is_kept(tmp_path, monkeypatch):
    path = write_rows(ROWS, tmp_path / "a.xlsx")
    before = path.read_bytes()

    def no_room(*args, **options):
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr("openpyxl.worksheet._writer.create_temporary_file", no_room)
    with pytest.raises(CourseError, match="No space left on device.*free some space"):
        write_rows(ROWS[:1], path)
    assert path.read_bytes() == before
