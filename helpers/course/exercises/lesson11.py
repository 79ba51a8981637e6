"""Checks for lesson 11."""

import re
from typing import Any

from .kit import NotYet, call, tried


def check_a(commonest: Any) -> None:
    order, stock, ticket = "주문조회", "재고확인", "티켓생성"
    for failures, wanted in (
        ([([order], [stock, ticket]), ([stock], [ticket]), ([stock], [order, ticket])], ("extra", ticket)),
        ([([ticket], [ticket]), ([stock, order], []), ([order], [stock])], ("missed", order)),
    ):
        got = call(commonest, [{"missed": missed, "extra": extra} for missed, extra in failures])
        if not isinstance(got, list | tuple) or tuple(got) != wanted:
            raise NotYet("ex11.a_wrong", got=repr(got)[:80], wanted=wanted)


def check_b(honest: Any) -> None:
    tried(honest)
    if (number := re.sub(r"\.0*$", "", str(honest).strip(" %"))) != "72":
        raise NotYet("ex11." + {"81": "b_chosen", "79": "b_spent"}.get(number, "b_choose"))
