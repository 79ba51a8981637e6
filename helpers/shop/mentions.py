"""What a customer's words point at. People name a product and a rough date, and rarely an order number."""

import re
from collections.abc import Iterable
from datetime import date, timedelta

from .rules import TODAY

_COLOURS = {
    "검정": "검정|검은|까만|블랙|black",
    "흰색": "흰|하얀|화이트|white",
    "회색": "회색|그레이|gr[ae]y",
    "네이비": "네이비|남색|navy",
    "베이지": "베이지|beige",
    "파랑": "파랑|파란|블루(?!투스)|blue",
    "빨강": "빨강|빨간|레드|red",
    "초록": "초록|녹색|그린|green",
    "갈색": "갈색|브라운|brown",
    "분홍": "분홍|핑크|pink",
}
_MONDAY = TODAY.weekday()
# Each phrase, and the most and fewest days ago that it can mean.
_DAYS_AGO = {
    "오늘|아까|방금|today": (0, 0),
    "어제|yesterday": (1, 1),
    "그저께|그제|엊그제|이틀 ?전": (3, 2),
    "며칠 ?전|days ago": (7, 2),
    "이번 ?주|this week": (_MONDAY, 0),
    "(지난|저번) ?주|일주일 ?전|last week": (_MONDAY + 7, _MONDAY + 1),
    "이번 ?달|this month": (TODAY.day - 1, 0),
    "(지난|저번) ?달|한 ?달 ?전|last month": (TODAY.day + 30, TODAY.day),
}


def words_in(text: str, words: Iterable[str]) -> list[str]:
    """The words that occur, longest match first, so that 여행가방 is not also 가방 and "what" holds no "hat"."""
    choices = "|".join(map(re.escape, sorted(set(words), key=lambda word: (-len(word), word))))
    found = re.finditer(
        rf"(?:(?<![a-z])|(?=[^a-z]))({choices})(?:(?<![a-z])|(?:s|es|ed|ing)?(?![a-z]))", text.lower()
    )
    return list(dict.fromkeys(match[1] for match in found))


def order_numbers(text: str) -> list[str]:
    return [f"H{digits}" for digits in dict.fromkeys(re.findall(r"(?i)(?<![a-z])h-?(\d{4,})", text))]


def colours(text: str) -> list[str]:
    return [
        name for name, words in _COLOURS.items() if re.search(rf"(?<![a-z])({words})(?![a-z])", text.lower())
    ]


def names_size(text: str, size: str) -> bool:
    if number := re.match(r"[\d.]+", size):  # "500" is enough for 500ml
        return bool(re.search(rf"(?<![\d.]){re.escape(number[0])}(?![\d일월개원])", text))
    return bool(re.search(rf"(?i)(?<![a-z'’\d]){re.escape(size)}(?![a-z])", text))


def other_sizes(text: str, sizes: list[str]) -> list[str]:
    """Numbers in the text that look like one of these sizes and are not: 275, where there are 270 and 280."""
    known = [int(size) for size in sizes if size.isdigit()]
    named = dict.fromkeys(re.findall(r"(?<![\dA-Za-z,.-])\d{2,3}(?![\d,일월개원만시분-])", text))
    return [
        n for n in named if known and int(n) not in known and 0.8 * min(known) <= int(n) <= 1.2 * max(known)
    ]


def periods(text: str) -> list[tuple[date, date]]:
    """The first and last day of each period that the text mentions."""
    spans = [span for phrase, span in _DAYS_AGO.items() if re.search(phrase, text.lower())]
    spans += [(int(days) + 1, int(days) - 1) for days in re.findall(r"(?<!\d)(\d{1,3})일 ?전", text)]
    spans += [
        ((_MONDAY - "월화수목금토일".index(day)) % 7,) * 2
        for day in re.findall("([월화수목금토일])요일", text)
    ]
    found = [(TODAY - timedelta(days=most), TODAY - timedelta(days=fewest)) for most, fewest in spans]
    for month, day in re.findall(r"(?<!\d)(1[0-2]|[1-9])월(?: ?(\d{1,2})일)?", text):
        first = date(TODAY.year - (int(month) > TODAY.month), int(month), 1)
        start, length = (int(day) - 1, 0) if day else (0, 30)
        found.append((first + timedelta(days=start), first + timedelta(days=start + length)))
    return found
