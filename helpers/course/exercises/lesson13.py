"""Checks for lesson 13."""

from types import SimpleNamespace
from typing import Any

from .kit import NotYet, call


def check_a(grounded: Any) -> None:
    for order_id, address, wanted, mistake in (
        ("H1037", "하루시 새벽로 12", True, "a_refused"),
        ("H1037", "하루시 그림자로 99", False, "a_address"),
        ("H1034", "하루시 새벽로 12", False, "a_order"),
        ("H 1037", "하루시새벽로12", True, "a_spaces"),
        ("H1037", " ", False, "a_blank"),
        ("", "하루시 새벽로 12", False, "a_blank"),
    ):
        change = SimpleNamespace(order_id=order_id, address=address)
        if bool(call(grounded, change, "H1037 배송지를 하루시 새벽로 12로 바꿔 주세요")) != wanted:
            raise NotYet(f"ex13.{mistake}")
    try:
        if call(grounded, None, "배송지 바꿔 주세요", may_return_none=True):
            raise NotYet("ex13.a_none")
    except AttributeError:
        raise NotYet("ex13.a_none") from None


def check_b(once: Any) -> None:
    done: dict[str, Any] = {}
    sent: list[str] = []

    def send() -> int:
        sent.append("coupon")
        return len(sent) - 1  # the first result is 0, which is false

    def fail() -> None:
        raise TimeoutError

    results = [call(once, key, send, done) for key in ("a", "a", "b", "a")]
    if len(sent) != 2:
        raise NotYet("ex13.b_count", count=len(sent))
    if results != [0, 0, 1, 0] or done != {"a": 0, "b": 1}:
        raise NotYet("ex13.b_result")
    try:
        call(once, "c", fail, done, may_return_none=True)
    except TimeoutError:
        if "c" not in done:
            return
    raise NotYet("ex13.b_failure")
