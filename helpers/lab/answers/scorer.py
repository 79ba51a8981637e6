"""The answer cases, and judging a reply by its case. docs/answers.md gives the format.

The scorer sees only what the customer and the staff see. It reads data/shop and does its own arithmetic: if it used
the desk's code, the desk's mistakes would pass.
"""

import csv
import re
import tomllib
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache, lru_cache
from typing import Any

from ...base.errors import InputError
from ...base.messages import say
from ...base.paths import DATA
from ...planning.schema import Plan, PlanTask

USUAL_PARTS = ("development", "held_out")
PARTS = (*USUAL_PARTS, "desk_development", "desk_held_out")
CONVERSATION_PARTS = ("conversations_development", "conversations_held_out")
# For a plan that gives only its types. They are the same for every case, so they give no answer away.
_INSTRUCTIONS = {
    "주문조회": "주문 확인",
    "정책확인": "규정 확인",
    "재고확인": "상품 확인",
    "티켓생성": "요청 접수",
}


@dataclass(frozen=True)
class Case:
    part: str
    customer: str
    inquiry: str
    plan: Sequence[str | list[Any]] = ()  # each task is its type, or all three of its fields
    rows: Sequence[str] = ()  # the orders, products and passages that the reply must rest on; "a|b" is either
    may: Sequence[str] = ()  # others that it may mention
    gives: Sequence[str] = ()  # figures that it must give
    never: Sequence[str] = ()  # figures that it must not give
    declines: bool = False  # the shop cannot answer, and the reply must say so
    tickets: Sequence[str] = ()  # requests that must be filed, such as "취소 H1037"
    may_file: Sequence[str] = ()

    def wants(self, note: str) -> bool:
        """Whether the customer would say yes to an offer to file this."""
        return any(_spellings(entry) & set(requests_in([note])) for entry in self.tickets)

    @property
    def text(self) -> str:
        """What an experiment knows it by."""
        return f"{self.customer} {self.inquiry}"

    @property
    def right_plan(self) -> Plan:
        tasks = [[task, _INSTRUCTIONS[task], False] if isinstance(task, str) else task for task in self.plan]
        return Plan.model_validate(
            {"tasks": [dict(zip(PlanTask.model_fields, t, strict=True)) for t in tasks]}
        )


def load_cases(part: str | None = None) -> list[Case]:
    if part is not None and part not in PARTS:
        raise InputError(
            say("answers.unknown_part", name=repr(part)[:40], names=", ".join((*PARTS, *CONVERSATION_PARTS)))
        )
    return [
        Case(name, **case)
        for name in ([part] if part else USUAL_PARTS)
        for case in tomllib.loads((DATA / "answers" / f"{name}.toml").read_text(encoding="utf-8"))["case"]
    ]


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


MOST_UNASKED = 2  # true facts that nobody asked for. With more, the answer is hard to find
_ORDER = re.compile(r"H\d{4}")
_CANNOT_ANSWER = re.compile(
    r"(?i)찾[지을] ?(못|수 없)|(판매|취급)하지 않|(could not|cannot) find|do not sell"
)
_ONLY_THE_SHOP = re.compile(r"(?i)만 도와|only help")
_CHOICES = re.compile(r"(?i)(?:알려|말씀해|골라) 주세요:.*|(?:which|one of these)[^:.]*:.*")
_REQUEST = re.compile(r"(?m)^(상담원|(?:취소|반품|교환|배송지변경|불량|배송확인|환불확인) H\d{4})")


def judge(case: Case, reply: str, notes: Sequence[str]) -> dict[str, list[str]]:
    """What is wrong with the reply and with the notes that were filed, by kind."""
    fair = _each([*case.rows, *case.may]) | set(_ORDER.findall(" ".join([*case.tickets, *case.may_file])))
    said: set[str] = set()
    false = _each(case.never) & figures_in(reply)
    for line in _CHOICES.sub("", reply).splitlines():
        rows = _rows_in(line, fair)
        said |= rows
        false |= figures_in(line).difference(*(truths()[row].figures for row in rows or fair))

    declined = bool(_CANNOT_ANSWER.search(reply) or (not case.plan and _ONLY_THE_SHOP.search(reply)))
    asked_which = set(_ORDER.findall(reply)) if _is_ambiguous(case) and not declined else set()
    missing = [row for row in case.rows if not _each([row]) & (said | asked_which)]
    missing += [figure for figure in case.gives if not _each([figure]) & figures_in(reply)]
    missing += ["cannot answer"] * (case.declines and not declined) + ["reply"] * (not reply.strip())

    # A rule, or the stock of the product that they ordered, is only extra. Any other row is wrong.
    near = {truths()[row].product for row in fair}
    unasked = sorted(row for row in said - fair if "-" in row or row in near)
    wrong = sorted(said - fair - set(unasked))
    unasked += ["cannot answer"] * (declined and not case.declines and bool(case.plan))
    return {
        "missing": missing,
        "false": sorted(false),
        "wrong": wrong,
        "unasked": unasked,
        "ticket": _ticket(case, notes),
    }


def passes(faults: dict[str, list[str]]) -> bool:
    return not any(found[MOST_UNASKED:] if kind == "unasked" else found for kind, found in faults.items())


def _each(entries: Iterable[str]) -> set[str]:
    return {one for entry in entries for one in entry.split("|")}


def _is_ambiguous(case: Case) -> bool:
    """Several orders and nothing to say about any: the right reply asks which."""
    rows = _each(case.rows)
    return len(rows) > 1 and all(map(_ORDER.match, rows)) and not case.gives and not case.tickets


def _rows_in(line: str, fair: set[str]) -> set[str]:
    """The rows that a line is about: orders by number, products by name, a passage by most of its text."""
    if _CANNOT_ANSWER.search(line) and _ORDER.search(line):  # it only repeats the customer's number
        line = _ORDER.sub("", line)
    rows = {number for number in _ORDER.findall(line) if number in truths()}
    named = {row for row, truth in truths().items() if row[0] == "P" and any(n in line for n in truth.names)}
    rows |= named - {truths()[row].product for row in rows}
    shares = {
        row: max(_share(text, line) for text in truth.names) for row, truth in truths().items() if "-" in row
    }
    best = max(shares, key=lambda row: (shares[row], row in fair))
    return rows | ({best} if shares[best] >= 0.7 and not rows else set())


@lru_cache(maxsize=20_000)  # the same lines come up in many replies
def _share(passage: str, line: str) -> float:
    triples = {passage[at : at + 3] for at in range(len(passage) - 2)}
    return sum(triple in line for triple in triples) / len(triples)


def requests_in(notes: Sequence[str]) -> list[str]:
    """Each line of the notes, as the cases spell a request. A line that is no request stays as it is."""
    lines = [line for note in notes for line in note.splitlines()]
    return [found[0] if (found := _REQUEST.match(line)) else line for line in lines]


def _spellings(entry: str) -> set[str]:
    actions, _, order = entry.partition(" ")
    return {f"{action} {order}".strip() for action in actions.split("|")}


def _ticket(case: Case, notes: Sequence[str]) -> list[str]:
    filed = set(_REQUEST.findall("\n".join(notes)))
    if notes and not filed:  # a worker of the learner's, with notes in its own words
        return [] if (case.tickets or case.may_file) and case.part in USUAL_PARTS else ["unasked"]
    if filed.difference(*map(_spellings, [*case.tickets, *case.may_file])):
        return ["unasked"]
    return [] if all(filed & _spellings(entry) for entry in case.tickets) else ["missing"]
