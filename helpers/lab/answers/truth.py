"""The figures that are true of each of the shop's rows, and the figures in a text.

This reads data/shop and does the arithmetic for itself. If it used the desk's code, the desk's mistakes would pass.
"""

import csv
import re
import tomllib
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

from ...base.paths import DATA

_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_DATE = re.compile(
    r"(?P<y1>\d{4})-(?P<m1>\d\d)-(?P<d1>\d\d)|(?:(?P<y2>\d{4})년 ?)?(?P<m2>\d\d?)월 ?(?P<d2>\d\d?)일"
    rf"|\b(?P<m3>{'|'.join(_MONTHS)})[a-z]* (?P<d3>\d\d?)\b(?:, (?P<y3>\d{{4}}))?"
)
_UNITS = {
    "원": "원|won",
    "개월": "개월|months?",
    "개": "개|켤레|left|in all|in stock|pairs?",
    "일": "영업일|일|(?:business )?days?",
    "년": "년|years?",
    "%": "%",
}
_RULES_FOR_AN_ORDER = {"7일", "3일", "30일", "3개월", "3000원", "6000원"}


@dataclass(frozen=True)
class Truth:
    names: tuple[str, ...]  # a product's names or a passage's texts, in both languages
    figures: frozenset[str]
    product: str = ""  # of an order


def figures_in(text: str) -> set[str]:
    """Each spelt as the cases spell it: 2026-04-18, 6000원, 3개, 7일."""
    text, found = text.lower(), set()
    for match in _DATE.finditer(text):
        parts = {name[0]: value for name, value in match.groupdict().items() if value}
        month = int(parts["m"]) if parts["m"].isdigit() else _MONTHS.index(parts["m"]) + 1
        found.add(f"{parts.get('y', 2026)}-{month:02}-{int(parts['d']):02}")
    text = _DATE.sub(" ", text)
    for unit, spellings in _UNITS.items():
        amount = re.compile(rf"(\d[\d,]*) ?(?:{spellings})")
        found |= {number.replace(",", "") + unit for number in amount.findall(text)}
        text = amount.sub(" ", text)
    return found


@cache
def truths() -> dict[str, Truth]:
    """By the id of an order, a product or a passage."""
    english = tomllib.loads((DATA / "shop" / "english.toml").read_text(encoding="utf-8"))
    found, prices, stock = {}, {}, _table("stock")
    for row in _table("products"):
        options = [option for option in stock if option["product_id"] == row["product_id"]]
        figures = {f"{row['price']}원", *figures_in(row["name"])}
        figures |= {option["restock_on"] or f"{option['quantity']}개" for option in options}
        found[row["product_id"]] = Truth(
            (row["name"], english.get(row["name"], row["name"])), frozenset(figures)
        )
        prices[row["product_id"]] = int(row["price"])
    for row in _table("orders"):
        product, paid = found[row["product_id"]], prices[row["product_id"]] * int(row["quantity"])
        figures = {f"{paid}원", f"{paid - 3000}원", f"{row['quantity']}개", *figures_in(product.names[0])}
        figures |= _RULES_FOR_AN_ORDER | _dates(row)
        found[row["order_id"]] = Truth(product.names, frozenset(figures), row["product_id"])
    for page in (DATA / "shop" / "policies").glob("*.md"):
        for number, text in enumerate(page.read_text(encoding="utf-8-sig").strip().split("\n\n")[2:], 1):
            texts = (text, english.get(f"{page.stem}-{number}", text))
            found[f"{page.stem}-{number}"] = Truth(texts, frozenset(figures_in(" ".join(texts))))
    return found


def _dates(order: dict[str, str]) -> set[str]:
    days = {value for name, value in order.items() if name.endswith("_on") and value}
    if order["delivered_on"]:
        day = date.fromisoformat(order["delivered_on"])
        later = date(day.year + (day.month > 9), (day.month + 2) % 12 + 1, 1)
        days |= {str(day + timedelta(7)), str(later + timedelta(day.day - 1))}
    if order["returned_on"]:
        week = [date.fromisoformat(order["returned_on"]) + timedelta(n) for n in range(1, 8)]
        days.add(str([day for day in week if day.isoweekday() < 6][2]))
    return days


def _table(name: str) -> list[dict[str, str]]:
    with (DATA / "shop" / f"{name}.csv").open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
