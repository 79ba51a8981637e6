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
    "노랑": "노랑|노란|옐로|yellow",
    "보라": "보라색|퍼플|purple",
    "주황": "주황|오렌지|orange",
    "카키": "카키|khaki",
    "아이보리": "아이보리|ivory",
}
# What an inquiry is about. This picks which true things are said, so a wrong guess never makes a false one.
_SUBJECTS = {
    "exchange": r"교환|바[꾸꿔꿀꿈]|exchang|swap|replace",
    "return": r"반품|반송|환불|돌려|무르|무를|return|refund|send.{0,12} back|money back",
    "cancel": r"취소|캔슬|철회|안 ?살|cancel",
    "address": r"주소|배송지|수령지|받는 ?(사람|분|곳)|address|recipient",
    "defect": r"불량|하자|파손|고장|깨[져졌진]|찢|찌그|부러|망가|터[져졌]|벗겨|구멍|얼룩|누락|샌다|새요|오배송|잘못 ?[왔와온]"
    r"|안 ?(켜|나와|나옴|들려|끓)|(작동|충전|연결)[이도]? ?안|수리|먹통|died|\bdead\b|defect|broke|damage|fault|torn|dent|leak|crack|wrong (item|one)|work",
    "amount": r"얼마|금액|가격|how much|price|paid|amount",
    "contents": r"무슨 ?(색|사이즈)|몇 ?(개|켤레|장|사이즈)|뭐였|뭘|내역|목록|(what|which) (colou?r|size|did)|how many",
    "ordered": r"언제 ?(주문|샀|시켰|결제)|주문 ?(일|날짜)|when did i",
    "stock": r"재고|입고|품절|매진|남[아았은나]|[있잇없](어|나|음|는|을|으|긴|죠)|살 ?수|구매|팔[아까고]|파[나는]|색|사이즈|치수|들어[오와]"
    r"|stock|avail|have|left|sold|sell|buy|size|colou?r|come in",
    "own order": r"제 ?(가|꺼|거|것)|(^| )(제|내) |시[킨켰]|주문(한|했|햇|건| ?내역| ?번호| ?조회)|(^| |에)산 |샀|구[매입](한|했)|받[은았]|결[제재](한|했)"
    r"|보[낸냈]|신청한|한 ?[거건]|h-?\d{4}|언제 ?[와오옴올]|어디|왔|해 ?[주줘]|할[게래]|부탁|\bmy\b|\bmine\b|\bi (ordered|bought|got|sent)|please",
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


def subjects(text: str) -> set[str]:
    found = {name for name, cues in _SUBJECTS.items() if re.search(cues, text.lower())}
    # 주소를 바꿔 주세요 is no exchange.
    return found - {"exchange"} if "address" in found and not re.search("교환|exchang", text) else found


def language_of(text: str) -> str:
    """ "en" or "ko", by which has more words. An order number or a size alone is Korean."""
    return (
        "en"
        if len(re.findall("[A-Za-z]*[a-z]{2,}", text)) > len(re.findall("[가-힣ㄱ-ㅣ]+", text))
        or (re.search("[A-Z]{4}", text) and not re.search("[가-힣]", text))
        else "ko"
    )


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
    near = [n for n in named if known and 0.8 * min(known) <= int(n) <= 1.2 * max(known)]
    letters = (
        re.findall(r"(?<![A-Z'’\d.])([2-4]?X+L|XS|[SML])(?![A-Z])", text.upper()) if "M" in sizes else []
    )
    return [size for size in dict.fromkeys([*near, *letters]) if size not in sizes]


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
