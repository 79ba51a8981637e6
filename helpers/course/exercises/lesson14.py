"""Checks for lesson 14."""

import re
from typing import Any

from ...base.checks import is_enum, value_of
from ...base.paths import COURSE
from .kit import NotTried, NotYet, tried


def _values(kinds: Any, mistake: str = "ex14.a_enum") -> list[str]:
    if not is_enum(kinds) or len(kinds) < 3 or not all(isinstance(kind.value, str) for kind in kinds):
        raise NotYet(mistake)
    return [kind.value for kind in kinds]


def check_a(kinds: Any) -> None:
    tried(kinds)
    for value in _values(kinds):
        if not re.search(rf"(?<!\w){re.escape(value)} ?:[^\n:]{{5}}", vars(kinds).get("__doc__") or ""):
            raise NotYet("ex14.a_undefined", value=value)


def check_b(kinds: Any, cases: Any) -> None:
    tried(cases)
    values = _values(kinds)
    if not isinstance(cases, list | tuple) or not all(
        isinstance(case, list | tuple)
        and len(case) == 2
        and isinstance(case[0], str)
        and isinstance(case[1], list | tuple | set)
        for case in cases
    ):
        raise NotYet("ex14.b_pairs")
    labels = [{str(value_of(kind)) for kind in needed} for _, needed in cases]
    used = set[str]().union(*labels)
    if unknown := used - set(values):
        raise NotYet("ex14.b_unknown", value=min(unknown), names=", ".join(values))
    if (count := len({text.strip() for text, _ in cases} - {""})) < 5:
        raise NotYet("ex14.b_few", count=count)
    if unused := set(values) - used:
        raise NotYet("ex14.b_unused", value=min(unused))
    if all(labels) or max(map(len, labels)) < 2:
        raise NotYet("ex14.b_easy")


def _example(name: str) -> str:
    return (COURSE / "examples" / name).read_text(encoding="utf-8")


def check_c(desk: Any) -> None:
    kinds, example = getattr(desk, "TaskType", None), _example("own_desk.py")
    values = _values(kinds, "ex14.c_enum")
    if set(values) == set(re.findall(r'(?m)^    [A-Z]+ = "(\w+)"$', example)):
        raise NotTried
    check_a(kinds)
    if lacking := [value for value in values if not callable(desk.WORKERS.get(value))]:
        raise NotYet("ex14.c_worker", value=lacking[0])
    if desk.SYSTEM in example and "account" not in values:
        raise NotYet("ex14.c_system")


def check_d(desk: Any, tests: Any) -> None:
    cases = getattr(tests, "CASES", None)
    if cases and all(f'("{case[0]}",' in _example("test_own_desk.py") for case in cases):
        raise NotTried
    check_b(getattr(desk, "TaskType", None), cases)
