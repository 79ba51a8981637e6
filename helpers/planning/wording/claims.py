"""Whether a draft says yes, no or "done" where the facts do not.

A claim is a topic and a stance, read from one clause by cue words. It passes only if the facts make the same
one, so a clause that is misread costs the model its wording and never the customer their answer.
"""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher

from ...base.messages import say
from ..steps import Fact
from .figures import clauses, figures_in, plain, sentences

_TOPICS = {
    "exchange": r"교환|바[꿔꾸꿀]|exchang|swap|replac",
    "return": r"반품|return",
    "refund": r"환불|환급|입금|돌려 ?[드받]|refund|money back|reimburs",
    "cancel": r"취소|철회|cancel",
    "address": r"배송지|주소|address",
    "stock": r"재고|품절|매진|남아|구매.{0,4}(가능|수 )|(?<!re)stock|sold out|available",
    "restock": r"입고|restock|back in stock",
    "sold": r"판매|취급|\bsell|\bcarry\b",
    "shipped": r"출고|발송|배송 ?중|출발|shipped|dispatched|on (its|the) way|in transit",
    "made": r"제작|생산|production|being made|manufactur",
    "delivered": r"도착|받으셨|수령(?!일|인|지| 방법)|배송[이은]? ?(완료|되|됐|될)|delivered|arriv",
    "order": r"주문 ?(내역|기록)|주문[은이] ?(없|있|확인)|no .{0,30}orders?\b|(find|found|have) .{0,20}order",
    "free": r"무료|무상|(수수료|비용|배송비)[는은가이도]? ?없|\bfree\b(?! to)|no (extra )?(charge|fee|cost)",
}
_FILING = r"접수|전달(했|하였|되었|해 드렸)|\bfiled|ticket|submitted|forwarded"
_HANDLING = r"처리|승인|processed|carried out|approved|taken care"
_STANCES = {  # the first that fits
    "no": r"없(?!이)|않|못|불가|어렵|어려|힘[들듭]|곤란|안 ?[되돼됩]|아[니닙]|지났|만료|종료|경과|품절|매진|소진|미정|거절|제한|(출고|발송) ?전(입|이)"
    r"|n't\b|\b(no|not|cannot|never|nothing|unable|expired|passed|closed|too late|sold out|out of stock|declined|denied|rejected"
    r"|(in|un|im)(eligible|available|possible))\b",
    "done": r"완료(?!될|되면|됩|할|된 ?[후뒤])|[되하드]?[었였]습|됐|되었|되어|했|하였|드렸|마쳤|끝났|셨[습으고]|된 상태"
    r"|\b(has|have|had|was|were|'ve|is now|already)\b( \w+){0,2} (\w+ed|made|done|sent)\b|\b(is|are) (complete|cancell?ed|refunded)|\bwe \w+ed\b",
    "will": r"겠|예정|될 것|할게|릴게|\bwill\b|'ll\b|\bdue\b|expected",
    "can": r"수 ?있|가능|[되돼]요|\b(can|may|eligible|possible|able|welcome)\b|^(네|예|물론|yes|sure)\b",
}
_PLAIN_YES = (
    r"수 ?있(?!지 않)|(?<!불)가능(합|해|하[며고니])|\bcan\b(?!'t| no)"  # whatever else the clause says
)
_STATES = {"stock", "sold", "shipped", "made", "free", "order"}  # to mention one is to claim it
_CONDITION = r"이내|안에|경우|[라다으시되이하나]면|한해|에서만|전[에인]|출고된|상품은|날부터|\b(if|within|only|before|once|when|after|unless|for orders)\b"
_HELP = r"정보|도와|도움|안내|연락|contact|help|assist|information|reach out"  # "we can help" is no yes
_COURTESY = (
    r"(궁금|문의|질문|도움|필요)[^.]*(있으시|필요하시|하시)면[^.]*|죄송[가-힣]*|불편[^.]*|감사[가-힣]*|(문의|요청|신청|주문|확인)(하신|하셨습니다|했습니다)"
    r"|(if you (have|need)|please (let|feel)|let us know|thank|we apolog|i apolog|don't hesitate)[^.]*"
)

Claim = tuple[str, str]


def _claims(clause: str) -> Iterator[Claim]:
    clause = plain(clause)
    topics = [topic for topic, cue in _TOPICS.items() if re.search(cue, clause)]
    # 사용하지 않은 상품 describes the item, and refuses nothing.
    clause = re.sub(
        r"(않은|없는|않는) (?!것|상태|듯|상황)", "", clause if topics else re.sub(_COURTESY, "", clause)
    )
    if "free" in topics:  # "no fee" is not a no
        yield "free", "no" if re.search("무료[가는]? ?아[니닙]|n(o|')t free", clause) else "yes"
        clause = re.sub(_TOPICS["free"], "", clause)
    stance = next((stance for stance, cue in _STANCES.items() if re.search(cue, clause)), "")
    if re.search(_FILING, clause) and not re.search(_HANDLING, clause) and stance != "no":
        topics = ["ticket"]  # "your cancellation was filed" does not say that it was cancelled
    elif "refund" in topics and stance == "will":
        topics = [topic for topic in topics if topic != "return"]  # it is the refund that is to come
    elif not topics and stance == "can" and re.search(_HELP, clause):
        return
    elif "restock" in topics:
        topics = [topic for topic in topics if topic != "stock" or "품절" in clause or "sold out" in clause]
    stances = [stance, *(["can"] if stance != "can" and re.search(_PLAIN_YES, clause) else [])]
    for topic in topics or ["handled" if re.search(_HANDLING, clause) else ""]:
        if topic != "free":
            yield from (
                (topic, "yes" if topic in _STATES and s not in ("no", "will") else s) for s in stances
            )


def _read(text: str) -> list[tuple[Claim, str, str]]:
    return [
        (claim, clause, line)
        for line in sentences(text)
        for clause in clauses(line)
        for claim in _claims(clause)
    ]


def false_claims(draft: str, facts: Sequence[Fact]) -> list[str]:
    decided = {claim for fact in facts for claim, _, _ in _read(fact.verdict) if claim[1]}
    sources = [
        found for fact in facts for found in _read(f"{fact.words} {fact.background if fact.verdict else ''}")
    ]
    quoted = {line for fact in facts for line in sentences(fact.words)}
    refusals = {topic for topic, stance in decided if stance == "no"}
    wrong = []
    for (topic, stance), clause, line in _read(draft):
        backing = [source for claim, _, source in sources if claim == (topic, stance)]
        if line in quoted or (not topic and stance in ("", "will", "done") and "완료" not in clause):
            continue
        if not topic:  # a bare yes or no answers whatever was asked
            passes = (
                not refusals
                if stance == "can"
                else any(s == stance for _, s in decided) and len({s for _, s in decided}) == 1
            )
        elif not stance:  # a fee or a deadline may be given for what is refused, but it may not be offered
            passes = topic not in refusals or bool(figures_in(clause))
        elif any(t == topic and (s == "no") != (stance == "no") for t, s in decided):
            passes = (topic, stance) not in decided and any(_retold(line, source) for source in backing)
        else:  # a rule holds for this customer only with its condition
            passes = (topic, stance) in decided or any(
                _conditional(line) or not _conditional(s) for s in backing
            )
        if not passes:
            wrong.append(say("run.caught_claim", claim=clause.strip()[:80]))
    return wrong


def only_repeats(sentence: str, verdicts: str) -> bool:
    """Whether a sentence says nothing that code's verdicts have not said already."""
    claims = {claim for claim, _, _ in _read(sentence)}
    figures = {figure.key for figure in figures_in(sentence)} - {
        figure.key for figure in figures_in(verdicts)
    }
    return (
        bool(claims)
        and not figures
        and all(claim[1] for claim in claims)
        and claims <= {claim for claim, _, _ in _read(verdicts)}
    )


def _conditional(sentence: str) -> bool:
    return bool(re.search(_CONDITION, plain(sentence)))


def _retold(sentence: str, source: str) -> bool:
    return (
        _conditional(sentence) == _conditional(source)
        and SequenceMatcher(None, sentence, source).ratio() > 0.8
    )
