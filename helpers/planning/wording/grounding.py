"""Whether each figure in a draft is in the facts, and there for the same thing."""

import re
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from functools import lru_cache

from ...base.messages import say
from ...shop import Shop, mentions
from ...shop.rules import TODAY
from ..steps import Fact
from .figures import Key, clauses, figures_in, plain, sentences

# What a figure is for, by the words around it. The day of delivery is in the facts, and is not the deadline.
_ROLES = {
    "date": {
        "deadline": "까지|기한|마감|until|deadline|\\bby\\b",
        "received": "받[으았은]|수령|배송.{0,2}(완료|되었|됐)|도착(했|하였|한)|delivered|arrived|received",
        "due": "도착 ?(예정|할|합|하게)|배송 ?(될|예정|됩)|due|arrive\\b|arrival|expected deliver|will be delivered",
        "shipped": "출고|발송|shipped|dispatched",
        "ordered": "주문(하|되|일|한)|시[킨키]|구매|결제|ordered|placed|bought",
        "restock": "입고|restock|back in stock",
        "refund": "환불|refund",
    },
    "won": {
        "fee": "배송비|수수료|비용|fee|shipping",
        "refund": "환불|refund",
        "price": "결제|가격|price|paid",
    },
    "days": {
        "within": "이내|안에|within",
        "left": "남|left|remain",
        "past": "지[났남]|ago",
        "day": "까지|에 ",
    },
    "count": {"ordered": "주문|order|in all", "stock": "재고|남|left|stock|remain|available"},
}

_STILL_TO_COME = r"예정(입|이에|이며)|될 것|\bwill\b|\bis (due|scheduled|expected)"


@dataclass(frozen=True)
class _Use:
    """A figure, with what its clause says that it is for and about."""

    key: Key
    text: str
    roles: frozenset[str]
    about: tuple[frozenset[object], ...]  # products, colours and sizes

    def fits(self, source: "_Use") -> bool:
        loose = self.key[0] == "number" and self.key[1] == source.key[1]
        same_role = not (self.roles and source.roles) or bool(self.roles & source.roles)
        same_thing = all(not (a and b) or a & b for a, b in zip(self.about, source.about, strict=True))
        return loose or (self.key == source.key and same_role and same_thing)


@lru_cache(maxsize=1024)  # every step and the reply check against the same facts
def _products(text: str) -> frozenset[object]:
    return frozenset(row["product_id"] for rows in Shop().products(text).values() for row in rows)


def _uses(text: str, products: frozenset[object] = frozenset()) -> Iterator[_Use]:
    for clause in (plain(clause) for line in sentences(text) for clause in clauses(line)):
        found = figures_in(clause)
        sizes = frozenset(f.value for f in found if f.kind == "number")
        about = (products or _products(clause), frozenset(mentions.colours(clause)), sizes)
        for figure in found:
            others = [f for f in found if f.kind == figure.kind]
            start = max((f.end for f in others if f.end <= figure.start), default=0)
            end = min((f.start for f in others if f.start >= figure.end), default=len(clause))
            cues = _ROLES.get(figure.kind, {})
            roles = frozenset(role for role, cue in cues.items() if re.search(cue, clause[start:end]))
            yield _Use(figure.key, clause[figure.start : figure.end].strip(), roles, about)


def _backed(fact: Fact) -> Iterator[_Use]:
    nothing = (frozenset[object](),) * 3
    yield _Use(("year", TODAY.year), "", frozenset(), nothing)
    for use in _uses(
        f"{fact.id.upper() if fact.id[1:].isdigit() else ''}\n{fact.words}\n{fact.background}",
        _products(fact.verdict),
    ):
        yield use
        if isinstance(day := use.key[1], tuple):  # a date may be given as 토요일, or as 18일
            with suppress(ValueError):
                yield _Use(("weekday", date(TODAY.year, *day).weekday()), "", frozenset(), nothing)
            yield _Use(("days", day[1]), "", frozenset({"day"}), nothing)


def wrong_figures(draft: str, facts: Sequence[Fact]) -> list[str]:
    sources = [use for fact in facts for use in _backed(fact)]
    keys = {source.key for source in sources}
    wrong = [
        say("run.caught_misplaced" if use.key in keys else "run.caught_figure", figure=use.text)
        for use in _uses(draft)
        if not any(use.fits(source) for source in sources)
    ]
    promised = (c for line in sentences(draft) for c in clauses(line) if re.search(_STILL_TO_COME, plain(c)))
    wrong += [
        say("run.caught_past", figure=use.text)
        for clause in promised
        for use in _uses(clause)
        if isinstance(day := use.key[1], tuple)
        and day < (TODAY.month, TODAY.day)
        and not use.roles & {"received", "ordered"}
    ]
    known = " ".join(f"{fact.words} {fact.background}" for fact in facts)
    strangers = [colour for colour in mentions.colours(draft) if colour not in mentions.colours(known)]
    if named := _products(known):
        strangers += [
            w for w, rows in Shop().products(draft).items() if not named & {r["product_id"] for r in rows}
        ]
    return wrong + [say("run.caught_figure", figure=name) for name in strangers]
