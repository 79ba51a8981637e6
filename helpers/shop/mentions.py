"""Finding the shop's names in a text: products, colours, sizes and order numbers.

This narrows what a model is offered. It never decides what the customer wants.
"""

import re
import unicodedata
from collections.abc import Collection, Iterable, Iterator
from difflib import SequenceMatcher, get_close_matches
from itertools import pairwise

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
    "노랑": "노랑|노란|옐로|yellow",
    "보라": "보라색|퍼플|purple",
    "주황": "주황|오렌지|orange",
    "카키": "카키|khaki",
    "아이보리": "아이보리|ivory",
}
_SIZES = {
    "XL": "엑스 ?라지|엑라|extra large",
    "L": "(?<!엑스)(?<!엑스 )라지|(?<!extra )large",
    "M": "미디[엄움]|medium",
    "S": "스몰|small",
    "Q": "퀸|queen",
    "SS": "싱글|single",
}
# Korean is often typed without spaces. These tell where a short name ends: 모자가 and 모자있나요 are caps, 모자라요 is not.
_PARTICLE = "(?:[은는이가을를도만요랑와과로의에들]|이랑|으로|하고|이요|에서|부터|까지|말고|인데|이나|이에요|예요|입니다)"
_NEXT_WORD = (
    "[있잇없샀산사살시받왔안언얼어몇좀두한또다]|재고|재입|입고|품절|가격|주문|배송|반품|교환|환불|취소|구매|도착|불량|색|남[았아]"
    "|팔[아까]|파[나는]|들어|바[꾸꿔꿀]|하나|아직|지금|오늘|제품|상품|"
) + "|".join(_COLOURS.values())
_ENDS = rf"(?:{_PARTICLE}{{0,2}}(?![가-힣])|{_PARTICLE}?(?:{_NEXT_WORD}))"
_LAST_WORD = "[색은는한킨산던고데요제내그저흰]|어제|오늘|혹시|" + "|".join(_COLOURS.values())


def _matches(text: str, words: Iterable[str]) -> Iterator[re.Match[str]]:
    """Longest match first, so that 여행가방 is not also 가방, and "what" holds no "hat"."""
    choices = "|".join(map(re.escape, sorted(set(words), key=lambda word: (-len(word), word))))
    return re.finditer(rf"(?:(?<![a-z])|(?=[^a-z]))({choices})(?:(?<![a-z])|(?:s|es|ed|ing)?(?![a-z]))", text)


def product_words(text: str, names: Collection[str], makes: Iterable[str]) -> dict[str, str]:
    """Each product name in the text, as it was typed, with its spelling in `names`.

    A name inside another word does not count: 티셔츠 is no 셔츠. One of the `makes` may touch it, as in 경량패딩.
    """
    text = unicodedata.normalize("NFC", text).lower()
    starts = "|".join(["(?<![가-힣])", _LAST_WORD, *map(re.escape, sorted(makes))])
    found = {}
    for match in _matches(text, names):
        name, before, after = match[1], text[: match.start()], text[match.end() :]
        if name.isascii():
            whole = not re.search(r"\bt[- ]$", before) and not match[0].endswith(("ed", "ing"), len(name))
        else:
            whole = len(name) > 2 or bool(re.search(f"(?:{starts})$", before[-9:]) and re.match(_ENDS, after))
        if whole:
            found[name] = name
    rest = re.sub("|".join(map(re.escape, found)) or "^", " ", text)
    return found | _misspelt(rest, names)


def _misspelt(text: str, names: Collection[str]) -> dict[str, str]:
    """Words that are one slip away from a name: 후라이펜, "umbrela". A short name has too many neighbours."""
    by_letters = {_letters(name): name for name in names}
    long = [key for key, name in by_letters.items() if len(name) >= (6 if name.isascii() else 3)]
    words = re.findall("[a-z]+|[가-힣]+", text)
    typed = [
        word[:n] for word in words for n in range(2, 7) if re.match(_ENDS, word[n:]) and not word.isascii()
    ]
    typed += [word for word in words if word.isascii()] + [" ".join(pair) for pair in pairwise(words)]
    found: dict[str, str] = {}
    for word in dict.fromkeys(typed):
        key = _letters(word)
        alike = [name for name in long if name[0] == key[0] and abs(len(name) - len(key)) <= 1]
        for name in (
            [key] if key in by_letters and not word.isascii() else get_close_matches(key, alike, 1, 0.85)
        ):
            found.setdefault(by_letters[name], word)
    return {word: name for name, word in found.items()}


def resemblance(text: str, name: str) -> float:
    """How near the text's nearest word comes to the name, from 0 to 1. 매트리스 holds 매트, which counts as near."""
    words = re.findall("[a-z]{4,}|[가-힣]{2,}", unicodedata.normalize("NFC", text).lower())
    if any(name in word for word in words) and (len(name) > 3 or not name.isascii()):
        return 1.0
    return max((SequenceMatcher(None, _letters(word), _letters(name)).ratio() for word in words), default=0.0)


def _letters(word: str) -> str:
    """Hangul taken apart into its letters, with ㅔ and ㅐ as one, since they sound the same."""
    return unicodedata.normalize("NFD", word.replace(" ", "")).replace("\u1166", "\u1162")


def language_of(text: str) -> str:
    """ "en" or "ko", by which has more words. An order number or a size alone is Korean."""
    return (
        "en"
        if len(re.findall("[A-Za-z]*[a-z]{2,}", text)) > len(re.findall("[가-힣ㄱ-ㅣ]+", text))
        or (re.search("[A-Z]{4}", text) and not re.search("[가-힣]", text))
        else "ko"
    )


def order_numbers(text: str) -> list[str]:
    found = re.findall(r"(?i)(?:(?<![a-z])h[- ]?|주문 ?번호\W*|order (?:number |no\. ?)?#?)(\d{4,})", text)
    return [f"H{digits}" for digits in dict.fromkeys(found)]


def colours(text: str) -> list[str]:
    return [
        name for name, words in _COLOURS.items() if re.search(rf"(?<![a-z])({words})(?![a-z])", text.lower())
    ]


def colour_words(text: str) -> list[str]:
    """The colours as they were typed."""
    return re.findall(rf"(?<![a-z])(?:{'|'.join(_COLOURS.values())})색?(?![a-z])", text.lower())


def sizes(text: str, sold: list[str]) -> list[str]:
    """The sizes that the text names: those sold, and those that only look like one, such as 275 beside 270."""
    named = [size for size in sold if _names_size(text, size)]
    known = [int(size) for size in sold if size.isdigit()]
    numbers = re.findall(r"(?<![\dA-Za-z,.-])\d{2,3}(?![\d일월개원만시분-]|,\d)", text)
    named += [n for n in numbers if known and 0.8 * min(known) <= int(n) <= 1.2 * max(known)]
    if "M" in sold:
        named += re.findall(r"(?<![A-Z'’\d.])([2-4]?X+L|XS|[SML])(?![A-Z])", text.upper())
    for unit in {match[1] for size in sold if (match := re.fullmatch(r"[\d.]+(\D+)", size))}:
        named += [number + unit for number in re.findall(rf"(?i)(\d[\d.]*) ?{unit}(?![a-z])", text)]
    return list(dict.fromkeys(named))


def _names_size(text: str, size: str) -> bool:
    if number := re.match(r"[\d.]+", size):  # "500" is enough for 500ml
        return bool(re.search(rf"(?<![\d.]){re.escape(number[0])}(?![\d일월개원]|\.\d)", text))
    spelt = _SIZES.get(size, re.escape(size))
    return size != "FREE" and bool(
        re.search(rf"(?i)(?<![a-z'’\d])({re.escape(size)}|{spelt})(?![a-z])", text)
    )
