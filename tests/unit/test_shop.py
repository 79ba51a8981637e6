import shutil
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from helpers import CourseError, Shop
from helpers import shop as data
from helpers.base.paths import DATA

shop = Shop()


def test_the_shop_has_every_kind_of_row():
    orders = [order for row in shop.customers() for order in shop.orders(row["customer_id"])]
    assert (len(shop.customers()), len(orders), len(data.query("SELECT * FROM products"))) == (10, 40, 30)
    assert len({order["status"] for order in orders}) == 9
    for order in orders:
        assert (order["color"], order["size"]) in {
            (row["color"], row["size"]) for row in shop.stock(order["product_id"])
        }
    assert {"color": "검정", "size": "270", "quantity": 3, "restock_on": None} in shop.stock("P01")


@pytest.mark.parametrize(
    ("page", "figures"),
    [
        ("returns", [f"{data.WITHDRAWAL_DAYS}일", f"{data.RETURN_SHIPPING:,}원", "무료"]),
        ("exchanges", [f"{data.WITHDRAWAL_DAYS}일", f"{data.EXCHANGE_SHIPPING:,}원", "무료"]),
        ("defects", [f"{data.DEFECT_MONTHS}개월", f"{data.DEFECT_DISCOVERY_DAYS}일"]),
        ("refunds", [f"{data.REFUND_BUSINESS_DAYS}영업일"]),
    ],
)
def test_policy_pages_state_the_figures_that_code_uses(page, figures):
    text = (DATA / "shop" / "policies" / f"{page}.md").read_text(encoding="utf-8")
    assert [figure for figure in figures if figure not in text] == []


def test_deadlines():
    assert data.withdrawal_deadline(date(2026, 4, 11)) == date(2026, 4, 18)
    assert data.refund_deadline(date(2026, 4, 9)) == date(2026, 4, 14)  # over a weekend
    assert data.defect_deadline(date(2025, 11, 30)) == date(2026, 2, 28)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("운동화가 작아요", ["P01"]),
        ("여행가방이요", ["P30"]),
        ("그 신발, 운동화요", ["P01"]),
        ("what is my address", []),
        ("my Sneakers", ["P01"]),
        ("XL후드티", ["P05"]),
        ("검정모자있나요", ["P13"]),
        ("경량패딩이랑 지갑도요", ["P08", "P16"]),
        ("후라이펜", ["P21"]),
        ("백펙이요", ["P14"]),
        ("my umbrela", ["P17"]),
        ("수량이 모자라요", []),
        ("매트리스", []),
        ("티셔츠", []),
        ("a t-shirt", []),
    ],
)
def test_products_are_found_by_what_people_call_them(text, ids):
    assert [product["product_id"] for rows in shop.products(text).values() for product in rows] == ids


def test_every_passage_has_a_name():
    assert len(shop.rules()) == 30 and not any(rule["name"] == rule["passage_id"] for rule in shop.rules())


def test_the_tables_cannot_be_changed():
    with pytest.raises(sqlite3.OperationalError, match="readonly"):
        data.query("UPDATE orders SET status = '환불완료'")


def test_an_unknown_customer_is_refused():
    with pytest.raises(CourseError, match="C001, C002"):
        shop.orders("C001' OR '1'='1")


def test_one_ticket_however_often_it_is_filed():
    inquiry = "'); DROP TABLE tickets; --"
    with ThreadPoolExecutor(8) as pool:
        ids = set(pool.map(lambda n: shop.file_ticket("C001", inquiry + " " * n, "메모"), range(16)))
    assert [(ticket["ticket_id"], ticket["inquiry"]) for ticket in shop.tickets("C001")] == [
        (ids.pop(), inquiry)
    ]
    assert shop.tickets("C002") == []


def test_a_spoilt_data_file_is_named(tmp_path):
    shutil.copytree(DATA / "shop", tmp_path / "shop")
    (tmp_path / "shop" / "stock.csv").write_bytes("상품,색\nP01,검정\n".encode("cp949"))
    with pytest.raises(CourseError, match=r"stock\.csv.*UTF-8"):
        data.build_database(tmp_path / "shop")
