"""Checks for lesson 01."""

from typing import Any

from ...planning.schema import TaskType
from .kit import NotYet, call, tried

_CASES = {
    "재고를 보고 주문을 찾는다": ["재고확인", "주문조회"],
    "주문을 찾고 정책을 본 뒤 그 주문으로 티켓을 만든다": ["주문조회", "정책확인", "티켓생성"],
    "티켓을 만든다. 정책, 재고, 주문도 본다.": ["티켓생성", "정책확인", "재고확인", "주문조회"],
    "(재고)와 교환정책을 본다": ["재고확인", "정책확인"],
    "재고/주문을 본다": ["재고확인", "주문조회"],
    "고객에게 인사한다": [],
}
_NAMES = [kind.value for kind in TaskType]


def check_a(parse: Any) -> None:
    for text, expected in _CASES.items():
        got = call(parse, text)
        if not isinstance(got, list | tuple):
            raise NotYet("ex01.a_not_list", kind=type(got).__name__)
        if not all(name in _NAMES for name in got):
            raise NotYet("ex01.a_names", got=got)
        if list(got) != expected:
            same = set(got) == set(expected)
            key = "a_wrong" if not same else "a_repeats" if len(got) > len(expected) else "a_order"
            raise NotYet(f"ex01.{key}", text=text, got=got, expected=expected)


def check_b(parser: Any, sentence: Any, meaning: Any) -> None:
    tried(sentence, meaning)
    if not isinstance(sentence, str) or not sentence.strip():
        raise NotYet("ex01.b_empty")
    if not isinstance(meaning, list | tuple) or not all(name in _NAMES for name in meaning):
        raise NotYet("ex01.b_names", names=_NAMES)
    if list(call(parser, sentence)) == list(meaning):
        raise NotYet("ex01.b_read")
