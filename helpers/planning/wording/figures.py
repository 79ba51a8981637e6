"""Reading the dates, amounts and counts in a Korean or English text, however they are spelt."""

import re
import unicodedata
from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from ...shop.rules import TODAY

MONTHS = "January February March April May June July August September October November December".split()  # noqa: SIM905
WEEKDAYS = "mon tues wednes thurs fri satur sun".split()  # noqa: SIM905

_ENGLISH = "zero one two three four five six seven eight nine ten eleven twelve thirteen fourteen fifteen sixteen seventeen eighteen nineteen"
_TENS = "twenty thirty forty fifty sixty seventy eighty ninety"
_VALUES = (
    {word: n for n, word in enumerate(_ENGLISH.split())}
    | {word: 10 * n for n, word in enumerate(_TENS.split(), 2)}
    | {
        word: n
        for n, word in enumerate(["한", "두", "세", "네", "다섯", "여섯", "일곱", "여덟", "아홉", "열"], 1)
    }
    | {word: n for n, word in enumerate("일이삼사오육칠팔구", 1)}
    | {"스무": 20, "스물": 20, "서른": 30, "마흔": 40, "쉰": 50, "석": 3}
)
_SCALES = {"십": 10, "백": 100, "천": 1000, "만": 10_000, "hundred": 100, "thousand": 1000, "k": 1000}
_SPANS = {
    "하루": 1,
    "이틀": 2,
    "사흘": 3,
    "나흘": 4,
    "닷새": 5,
    "일주일": 7,
    "열흘": 10,
    "보름": 15,
    "a week": 7,
}
_NEAR = {
    "그저께": -2,
    "어제": -1,
    "오늘": 0,
    "내일": 1,
    "모레": 2,
    "yesterday": -1,
    "today": 0,
    "tomorrow": 1,
}

_DIGITS = r"\d+(?:,\d{3})*(?:\.\d+)?"
_WORD = "|".join(sorted((word for word in _VALUES if word.isascii()), key=len, reverse=True))
_SPELT = rf"\b(?:{_WORD})(?:[ -](?:{_WORD}|hundred|thousand))*"
_NATIVE = r"(?<![가-힣])(?:(?:열|스물|서른|마흔|쉰) ?)?(?:한|두|세|네|석|다섯|여섯|일곱|여덟|아홉|열|스무|서른|마흔|쉰)"
_SINO = rf"(?:(?<![가-힣])[일이삼사오육칠팔구]?[십백천만]|{_DIGITS} ?[십백천만])(?: ?(?:{_DIGITS}|[일이삼사오육칠팔구십백천만]))*"
_N = rf"({_SINO}|{_DIGITS}(?:k| thousand)?|{_SPELT}|{_NATIVE})"
_MONTH = rf"\b({'|'.join(name[:3].lower() for name in MONTHS)})[a-z]*\b\.?"
_DAY = r"(\d{1,2})(?:st|nd|rd|th)?(?![\d,]?\d)"
_UNITS = r"개(?!월)|켤레|장|벌|족|쌍|세트|점|건|pairs?\b|units?\b|items?\b|pieces?\b|pcs\b|coupons?\b|of them|in all"

Key = tuple[str, object]


@dataclass(frozen=True)
class Figure:
    kind: str
    value: object
    start: int
    end: int

    @property
    def key(self) -> Key:
        return self.kind, self.value


def number(text: str) -> float:
    """56000 from "56,000", "5만 6천", "오만 육천" or "fifty-six thousand"."""
    words = "|".join(sorted([*_VALUES, *_SCALES], key=len, reverse=True))
    total = group = digit = 0.0
    for part in re.findall(rf"{_DIGITS}|{words}", text):
        if part in ("만", "thousand", "k"):
            total, group, digit = total + (group + digit or 1) * _SCALES[part], 0, 0
        elif part in _SCALES:
            group, digit = group + (digit or 1) * _SCALES[part], 0
        else:
            digit += _VALUES[part] if part in _VALUES else float(part.replace(",", ""))
    return total + group + digit


def _date(month: str, day: str, year: str | None = None) -> list[Key]:
    names = [name[:3].lower() for name in MONTHS]
    found: list[Key] = [("year", int(year))] if year else []
    return [*found, ("date", (names.index(month) + 1 if month in names else int(month), int(day)))]


def _near(word: str) -> list[Key]:
    day = TODAY + timedelta(days=_NEAR[word])
    return [("date", (day.month, day.day))]


def _as(kind: str, times: int = 1) -> Callable[..., list[Key]]:
    return lambda *texts: [(kind, number(text) * times) for text in texts if text]


# In order: what one pattern takes, no later one sees.
_READERS: list[tuple[str, Callable[..., list[Key]]]] = [
    (
        r"(?<![a-z])(t-[0-9a-f]{6,}|h-?\d{4,}|https?://\S+|www\.\S+|[\w.]+@[\w.]+)",
        lambda name: [("id", name)],
    ),
    (r"(\d{4}) ?[-./년] ?(\d{1,2}) ?[-./월] ?(\d{1,2})일?", lambda y, m, d: _date(m, d, y)),
    (r"(\d{1,2}) ?월 ?(\d{1,2}) ?일?", _date),
    (rf"{_MONTH} (?:the )?{_DAY}(?:,? (\d{{4}}))?", _date),
    (rf"(?<![\d,]){_DAY} (?:of )?{_MONTH}(?:,? (\d{{4}}))?", lambda d, m, y: _date(m, d, y)),
    (
        rf"(?:(\d+) ?[~–-] ?)?{_N}[ -]?(?:영업일|일(?!정|반)|(?:business |working |more )?days?\b)",
        _as("days"),
    ),
    (r"(?<![\d.])(1[0-2]|0?[1-9])[/.-](\d{1,2})(?:/(\d{4}))?(?![\da-z리%만천])", _date),
    (rf"(?:₩|krw) ?{_N}", _as("won")),
    (rf"{_N} ?(?:원(?!피스|하)|won\b|krw)", _as("won")),
    (rf"[$€£¥] ?{_N}|{_N} ?(?:달러|dollars?|usd)", _as("other money")),
    (rf"{_N}[ -]?(?:주일|주(?![문소세시말])|weeks?\b)", _as("days", 7)),
    (rf"{_N}[ -]?(?:개월|달|months?\b)", _as("months")),
    (r"(\d{4}) ?년", _as("year")),
    (rf"{_N}[ -]?(?:년|years?\b)", _as("months", 12)),
    (rf"{_N} ?(?:%|퍼센트|percent)", _as("percent")),
    (rf"{_N} ?(?:{_UNITS})", _as("count")),
    (
        rf"(?:(?<=: )|(?<=only )|(?<=have )|(?<=are )|(?<=is )|(?<=with )|^){_N} (?=left|remain|in stock|available)",
        _as("count"),
    ),
    (rf"(?:재고|수량)[은는이가:] ?({_DIGITS})(?=입|이|$|\.)", _as("count")),
    (rf"(?<!좋은 )(?<![가-힣])({'|'.join(_SPANS)})(?!마켓| ?[되보])", lambda word: [("days", _SPANS[word])]),
    (rf"({'|'.join(_NEAR)})(?!\?|도 )", _near),
    (r"([월화수목금토일])요일", lambda day: [("weekday", "월화수목금토일".index(day))]),
    (rf"\b({'|'.join(WEEKDAYS)})day", lambda day: [("weekday", WEEKDAYS.index(day))]),
    (rf"({_DIGITS})", _as("number")),
]


def plain(text: str) -> str:
    """The form of a text that a Figure's positions refer to."""
    return unicodedata.normalize("NFKC", text).lower().replace("’", "'")


def figures_in(text: str) -> list[Figure]:
    rest, found = plain(text), []
    for pattern, read in _READERS:
        for match in re.finditer(pattern, rest):
            found += [Figure(*key, *match.span()) for key in read(*match.groups())]
        rest = re.sub(pattern, lambda match: "\0" * len(match[0]), rest)
    return sorted(found, key=lambda figure: figure.start)


def sentences(text: str) -> list[str]:
    """A full stop before a digit may be inside a date, as in "2026. 4. 18." and "Apr. 18"."""
    parts = re.split(r"(?<=[.!?])\s+(?!\d)|(?<=[다요][.!?])\s+|\n", text)
    return [line for part in parts if (line := re.sub(r"^(?:[-*•]|\d[.)])(?: +|$)", "", part.strip()))]


def clauses(sentence: str) -> list[str]:
    joint = r"(?<![재출입]고)(?<=[가-힣]고),? |(?<=[며나데]), ?|(?<=며) |(?<=므로|지만|어서|는데|으나),? |(?<=[가-힣]), |(?<=[되나]어) |(?<=지나) "
    return re.split(
        rf"{joint}|; |,? (?:but|so|because|since|although|as it) |, and |(?<=[a-z\d]) and (?=has|have|is|was|you|we|it|the|will|can)",
        sentence,
    )
