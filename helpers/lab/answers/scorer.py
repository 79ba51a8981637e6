"""Judging a reply by its case. It sees what the customer and the staff see, and shares no code with the desk."""

import re
from collections.abc import Iterable, Sequence

from .cases import USUAL_PARTS, Case
from .truth import figures_in, truths

MOST_UNASKED = 2  # true things that nobody asked for. More than this, and the answer is buried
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

    # A rule, or the stock of the very product that they ordered, is beside the point. Any other row is wrong.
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
    return len(case.rows) > 1 and all(map(_ORDER.match, case.rows)) and not case.gives and not case.tickets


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


def _share(passage: str, line: str) -> float:
    triples = {passage[at : at + 3] for at in range(len(passage) - 2)}
    return sum(triple in line for triple in triples) / len(triples)


def _ticket(case: Case, notes: Sequence[str]) -> list[str]:
    def requests(entry: str) -> set[str]:
        actions, _, order = entry.partition(" ")
        return {f"{action} {order}".strip() for action in actions.split("|")}

    filed = set(_REQUEST.findall("\n".join(notes)))
    if notes and not filed:  # a worker of the learner's, with notes in its own words
        return [] if (case.tickets or case.may_file) and case.part in USUAL_PARTS else ["unasked"]
    if filed.difference(*map(requests, [*case.tickets, *case.may_file])):
        return ["unasked"]
    return [] if all(filed & requests(entry) for entry in case.tickets) else ["missing"]
