"""Reading the customer's answer to an offer. Code reads it, and no model.

A yes is plain only if every word of it is on a list here, or names what was offered. So a word that we did
not foresee can get the question asked again, and can never file a ticket.
"""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Literal

from ..planning.state import Offer
from ..shop import Shop, cues, mentions

_POLITELY = (
    r"(?:주세[요여용]|주십시오|주시겠어요|주시고|주시면 ?(?:됩니다|돼요|감사하겠습니다)|주라|줘요?|주셈)"
)
# Each kind of word, in Korean and then in English.
_WORDS = {
    "yes": (
        r"네+(?:에+)?|[넵넹넴옙예]|응+|웅|ㅇㅇ+|ㅇㅋ|ㄱㄱ|그럼요|물론(?:이죠|입니다)|당연(?:하죠|히)",
        r"yes|yeah|yep|yup|yea|ya|y|sure(?: thing)?|of course|absolutely|definitely",
    ),
    "do": (
        rf"(?:접수|신청|진행|처리)?(?: ?좀)? ?(?:(?:해|넣어|시켜|바꿔|찾아|그래) ?{_POLITELY}|할[게께래]요?|하겠습니다|합니다|해요"
        r"|부탁(?:드립니다|드려요|드릴게요|합니다|해요|해|요))|(?:접수|신청|진행)이?요",
        r"go ahead|go for it|do (?:it|that|so|the)|please do|file|proceed|confirm(?:ed)?|submit|please|pls|plz",
    ),
    "okay": (
        r"오케이|오키|그래요?|좋아요?|좋습니다|맞아요?|맞습니다",
        r"ok(?:ay)?|alright|all right|correct|sounds good|that'?s right",
    ),
    "aside": (f"아|{cues.THANKS}", "oh"),
    "only": (r"만", r"just|only"),
    "all": (r"둘 ?다|셋 ?다|모두|전부|다|두 ?(?:개|건|가지) ?다?", r"both|all"),
    "no": (
        r"아니[요오]?|아뇨|말고요?|말구요?|빼고요?|됐(?:고요?|어요|습니다)|안 ?할[게래]요?|하지 ?마(?:세요|시고)|취소 ?안 ?할게요"
        rf"|(?:둘|놔둘|놔 둘|쓸|신을|입을|받을)[게래]요?|두(?:세요|시고|고)|(?:놔|놔 |냅)?둬(?: ?{_POLITELY}|요)?|빼 ?{_POLITELY}",
        r"no|nope|not|don'?t|keep(?:ing)?|leave|skip|forget",
    ),
    "and": (r"이?랑|하고|그리고|[,.;]", r"and|but"),
    "filler": (
        r"그렇게|그대로|그걸로|그거|그냥|바로|빨리|얼른|일단|우선|지금|좀|꼭|그럼|주문|요청|건|거|것|으?로|이?요|[은는을를]",
        r"it|that|this|them|the|my|an?|one|of|for|to|with|i|i'?ll|i'?m|i'?d|like|want|will|now|then|order|request|asap|me",
    ),
}
# Other words for what an offer would do.
_ALSO_CALLED = {
    "cancel": r"환불|refund",
    "return": r"수거|send(?: it| them)? back",
    "exchange": r"change",
    "address": r"변경|change",
    "defect": r"교환|반품|환불|수리|exchange|return|refund|report",
    "lost": r"확인|check|trace",
    "late_refund": r"확인|check",
    "human": r"연결|connect",
}
_POSITIONS = (
    r"1 ?번|첫 ?번?째|first|1\)?",
    r"2 ?번|두 ?번째|둘째|second|2\)?",
    r"3 ?번|세 ?번째|셋째|third|3\)?",
)
# "Go ahead with my order" and "그대로 해 주세요" may mean to leave things as they are, and "환불은요" asks.
_TWO_WAYS = re.compile(r"주문|그대로|\b(?:order|want|like)\b")
_TRAILS_OFF = re.compile(r"[은는]요?\W*$")
_PUNCTUATION = re.compile(r"[\s!~^ㅎㅋ👍🙏😊]+")
_STARTS_WITH_YES = re.compile(
    rf"(?:[아음어][\W]*)?(?:(?:{_WORDS['yes'][0]})(?![가-힣])|(?:{_WORDS['yes'][1]}|ok|okay)\b)"
)
_HEDGE = re.compile(
    r"아마|글쎄|모르겠|고민|망설|어떡|어쩌|[할될]까|맞나|그럴까|그래야|겠죠|것 ?같|잠[깐시]|^[음흠]"
    r"|\b(?:maybe|perhaps|guess|probably|think so|suppose|not sure|dunno|hm+|um+|wait|should i)\b"
)
_REFUSAL = re.compile(
    r"아니|아뇨|아냐|아닙|ㄴㄴ|싫|됐[어습네]|괜찮|하지 ?[마말]|안 ?[할해하]|필요 ?없|말래|말게|나중에|다음에|생각해 ?[볼보]"
    r"|그냥 ?(?:[둘쓸신입받두놔냅])|놔 ?[두둬]|\b(?:no|nope|nah|don'?t|do not|never ?mind|nvm|keep|leave|forget|later|not now|think about)\b"
)


@dataclass(frozen=True)
class Answer:
    kind: Literal["yes", "no", "doubtful", "other"]
    offers: Sequence[Offer] = ()  # those that were taken, or that are to be asked about again


@dataclass
class _Clause:
    kinds: set[str] = field(default_factory=set)
    names: list[set[Offer]] = field(default_factory=list)  # for each name in it, the offers that it may mean


def read_answer(typed: str, offers: Sequence[Offer], shop: Shop) -> Answer:
    """`other` is a message that does not answer the offers, such as a new question."""
    text = cues.plain(typed)
    if cues.has("withdrawal", text) or re.match(r"(?:please )?cancel that|취소를? ?취소", text):
        # This "cancel" is aimed at the offer itself.
        return Answer("other" if {*cues.actions(text)} - {"cancel", *(o.action for o in offers)} else "no")
    if (clauses := _clauses(text, offers, shop)) and (answer := _read_clauses(clauses, offers)):
        if answer.kind == "yes" and _is_ambiguous(text, answer.offers):
            return Answer("doubtful", answer.offers)
        return answer
    if _asks_something_new(text, offers, shop):
        return Answer("other", offers if _STARTS_WITH_YES.match(text) and not _REFUSAL.search(text) else ())
    if _REFUSAL.search(text):
        return Answer("no")
    if [offer.action for offer in offers] == ["address"] and re.search(r"\d", text):
        # They give the new address, which the staff should read.
        return Answer("doubtful", [replace(offers[0], inquiry=f"{offers[0].inquiry} / {typed}")])
    if _HEDGE.search(text) or _STARTS_WITH_YES.match(text):
        return Answer("doubtful", offers)
    return Answer("other")


def is_yes_or_no(text: str, shop: Shop) -> bool:
    clauses = _clauses(cues.plain(text), [], shop) or []
    return any(clause.kinds & {"yes", "no", "okay"} for clause in clauses)


def position_in(text: str) -> int | None:
    """The place in a list that the text names, from 0: 두 번째요, "the first one"."""
    found = [
        at for at, words in enumerate(_POSITIONS) if re.search(rf"(?<![\w])(?:{words})(?![\da-z])", text)
    ]
    return found[0] if len(found) == 1 else None


def _is_ambiguous(text: str, taken: Sequence[Offer]) -> bool:
    if "바꿔" in text and any(offer.action not in ("exchange", "address") for offer in taken):
        return True
    return bool(_TRAILS_OFF.search(text) or (_TWO_WAYS.search(text) and not cues.actions(text)))


def _asks_something_new(text: str, offers: Sequence[Offer], shop: Shop) -> bool:
    offered = {offer.product for offer in offers}
    actions = set(cues.actions(text))
    if any(offered.isdisjoint(row["name"] for row in rows) for rows in shop.products(text).values()):
        return True
    if set(mentions.order_numbers(text)) - {offer.order for offer in offers}:
        return True
    if actions and not actions & {offer.action for offer in offers}:
        return True
    if _HEDGE.search(text):
        return False
    asks = cues.has("question", text.replace("?", " ")) or (cues.has("question", text) and len(text) > 6)
    return asks or bool(mentions.colours(text)) or (bool(actions) and cues.has("request", text))


def _names(text: str, offers: Sequence[Offer], shop: Shop) -> dict[str, set[Offer]]:
    """A pattern for each way to name an offer: by its product, its order, its action or its place."""
    names: dict[str, set[Offer]] = {}
    typed = shop.products(text)
    for at, offer in enumerate(offers):
        words = [word for word, rows in typed.items() if any(row["name"] == offer.product for row in rows)]
        patterns = [f"{re.escape(word)}(?:e?s)?" for word in [*words, offer.product.lower()] if word]
        patterns.append(cues.ACTION_WORDS[offer.action])
        if len(offers) == 1:
            options = [
                *mentions.colour_words(offer.inquiry),
                *re.findall(r"(?<!\d)\d{2,3}(?!\d)", offer.inquiry),
            ]
            patterns += [_ALSO_CALLED[offer.action], *options]
        if offer.order:
            patterns.append(offer.order.lower())
        if len(offers) > 1:
            patterns += _POSITIONS[at : at + 1]
        for pattern in patterns:
            names.setdefault(pattern, set()).add(offer)
    return names


def _clauses(text: str, offers: Sequence[Offer], shop: Shop) -> list[_Clause] | None:
    """The text as clauses of known words, or None if it has any other word."""
    names = _names(text, offers, shop)
    patterns = [(kind, f"{korean}|{english}") for kind, (korean, english) in _WORDS.items()]
    patterns += [("name", pattern) for pattern in names]
    clauses, at = [_Clause()], 0
    while at < len(text):
        if gap := _PUNCTUATION.match(text, at):
            at = gap.end()
            continue
        found = [(_word_at(pattern, text, at), kind, pattern) for kind, pattern in patterns]
        word, kind, pattern = max(found, key=lambda one: len(one[0]))
        if not word:
            return None
        at += len(word)
        # An English verb comes before what it is about, and a Korean one after.
        if kind == "and" or (kind in ("no", "only") and word.isascii()):
            clauses.append(_Clause())
        if kind == "name":
            clauses[-1].names.append(names[pattern])
        elif kind not in ("and", "filler"):
            clauses[-1].kinds.add(kind)
        if kind in ("no", "do") and not word.isascii():
            clauses.append(_Clause())
    return [clause for clause in clauses if clause.kinds or clause.names]


def _word_at(pattern: str, text: str, at: int) -> str:
    """The longest reading of the pattern that starts here. An English word must be whole."""
    for end in range(min(len(text), at + 24), at, -1):
        cuts_a_word = re.fullmatch("[a-z0-9]{2}", text[end - 1 : end + 1])
        if not cuts_a_word and re.fullmatch(pattern, text[at:end]):
            return text[at:end]
    return ""


def _read_clauses(clauses: list[_Clause], offers: Sequence[Offer]) -> Answer | None:
    wanted = [clause for clause in clauses if "no" not in clause.kinds]
    refusals = [clause for clause in clauses if "no" in clause.kinds]
    kinds = {kind for clause in wanted for kind in clause.kinds}
    picks = [set.intersection(*clause.names) for clause in wanted if clause.names]
    refused = {offer for clause in refusals if clause.names for offer in set.intersection(*clause.names)}
    if not all(picks):  # one offer's product with the other's action
        return Answer("other")
    picked = set().union(*picks) if picks and "all" not in kinds else set(offers)
    left = [offer for offer in offers if offer in picked - refused]

    if refusals:
        if not left or not (picks or refused):
            return Answer("no")
        # "A만, B는 말고" takes A. After a bare no, only "just A" is clear enough.
        needed = {"only", "do"} if all(clause.names for clause in refusals) else {"only"}
        is_clear = picks and all(clause.kinds & needed for clause in wanted if clause.names)
        last_word_is_no = "no" in clauses[-1].kinds and not clauses[-1].names
        return Answer(
            "yes" if is_clear and not last_word_is_no and len(left) < len(offers) else "doubtful", left
        )
    if "do" in kinds and not ("only" in kinds and not picks and len(offers) > 1):
        return Answer("yes", left)
    if "only" in kinds and not picks:  # "just one": which?
        return Answer("doubtful", left)
    if len(offers) > 1 and (picks or "all" in kinds):
        return Answer("yes", left)
    # After "we can file it if you like", "OK" and "yes, thanks" may mean no more than "I see".
    was_asked = all(offer.drafted for offer in offers)
    if ("yes" in kinds and "aside" not in kinds) or (kinds & {"yes", "okay"} and was_asked):
        return Answer("yes", left)
    return Answer("doubtful", left) if picks or kinds - {"aside"} else None
