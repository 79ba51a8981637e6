"""Words in a customer's message that code goes by, in Korean and English.

A cue can hold an offer back, trim a reply, or answer where the plan did not. None can file a ticket.
"""

import re
import unicodedata

ACTION_WORDS = {
    "cancel": r"취소|철회|캔슬|cancel(?:l?ation|l?ing|l?ed)?",
    "return": r"반품|반송|환불|return(?:ing|ed)?|refund",
    "exchange": r"교환|exchange|swap",
    "address": r"(?:배송지|주소) ?(?:변경)?|address(?: change)?",
    "defect": r"불량|하자|defect(?:ive)?|faulty",
    "lost": r"배송 ?확인|분실|택배사|courier",
    "late_refund": r"환불 ?확인|환불|refund",
    "human": r"(?:상담원|상담사|직원|담당자)분? ?(?:연결)?|staff|agent|human",
}
THANKS = (
    r"감사(?:합니다|해요|드려요|드립니다|요|용)?|고맙습니다|고마워요?|ㄱㅅ|수고(?:하세요|하셨어요|하셨습니다|많으셨어요)?"
    r"|thank you(?: (?:so|very) much)?|thanks(?: a lot)?|thx|cheers"
)
_HELLO = (
    r"안녕(?:하세요|하십니까|히 ?계세요)?|여보세요|저기요|hello|hi|hey|good (?:morning|afternoon|evening)|bye"
)
_POLITE = r"네+|넵|예|아|정말|너무|알겠(?:습니다|어요)|좋은 ?하루 ?(?:되|보내)세요|ok(?:ay)?|great|got it|there|[\Wㅎㅋ]"
_CUES = {
    "thanks": THANKS,
    "hello": rf"^(?:{_HELLO})(?![a-z])",
    "question": r"\?|[나까]요|[되돼]요|는지|[인한은된]가요|언제|어디|얼마|어떻게|몇 ?[시개일]|며칠|궁금|알려 ?[주줘]"
    r"|\b(?:when|where|what|how|which|can i|could i|do you|do i|is it|is there|tell me)\b",
    "may_i": r"(?:취소|반품|환불|교환|변경)[은는이가도]? ?(?:아직 |지금 )?(?:[되돼][나요]|될까|가능|할 ?수)|\bcan i (?:still )?(?:cancel|return|exchange|change)",
    "deadline": r"언제 ?까지|기한|기간|\b(?:until|deadline|how long)\b",
    "arrival": r"언제 ?쯤? ?(?:[와오올]|도착|받)|어디 ?쯤|\b(?:where is|arrive)",
    "request": r"(?<!알려)(?<!알려 )(?:주[세시십실셔]|줘|줄래)|부탁|[할낼꿀]\s?[게께래]|싶|려[고구]|접수|신청"
    r"|(?:취소|반품|교환|환불|변경)(?:이?요|좀|하고)|\b(?:want|like to|need|can you|could you)\b"
    r"|(?:^|[,.] ?|please |pls |just |and )(?:cancel|return|refund|exchange|swap|change|send)\b",
    "put_off": r"나중에|다음에|보류|그냥 ?(?:[둘쓸신입두놔])|놔 ?[두둬둘]|\b(?:later|not yet|not now|keep(?:ing)?|hold off)\b",
    "fault": r"불량|하자|파손|고장|오배송|깨[져졌진]|찢[어겨]|부러[져졌]|망가|터[져졌]|구멍|(?:시켰|주문했)는데.{1,15}[이가게] ?왔"
    r"|\b(?:broken?|defect|damaged|faulty|torn|cracked|leak)",
    "withdrawal": r"(?:반품|교환|환불|접수|신청|요청)(?: ?(?:신청|접수|요청))?(?:[을를은는]|(?:했던|한|하신) ?(?:거|것|건)[을를은는]?)?"
    r" ?(?:다시 |그냥 )?(?:취소|철회)|\b(?:cancel|withdraw|undo) (?:my|the|that) (?:return|exchange|request|ticket|cancel)",
    "ticket": r"접수 ?(?:번호|내역|상태|현황)|티켓|\bt-[0-9a-f]{8}|\bticket|\b(?:my|the|that) request"
    r"|(?:접수|신청|요청|취소|반품|교환|변경|처리)[은는이가]? ?(?:잘 |다 )?(?:[됐됬]|되었|된 ?[거건]|완료)"
    r"|(?:접수|신청|요청)(?:한|했던|하신) ?[거것건게]|\b(?:go|gone|went) through"
    r"|\b(?:is|was|has|did)\b.{0,30}\b(?:cancell?ed|filed|submitted)",
    "stock": r"재고|입고|품절|남[아았은]|있[나어는]|파[나는]|\b(?:stock|left|have|available|sell)",
    "price": r"가격|금액|값|얼마(?!나)|\b(?:price|how much|cost)",
    "fee": r"[송배품환]비|비용|수수료|\b(?:fees?|charge)\b",
    "bought": r"주문|내역|샀|(?<![가-힣])산|시[킨켰]|결제|구매|구입|냈|받은|\b(?:order|buy|bought|pa[iy]|purchase)",
    "this_one": r"그[거것걸건게]|이[거것걸건]|그 ?(?:상품|제품|주문)|같은|\b(?:it|that|those|them|this|these|same|ones?)\b",
    "no_goods": r"^(?:그럼|그러면|근데|혹시|그리고|and|so)? ?(?:가격|값|얼마|재고|재입고|몇 ?개|언제|다른 ?(?:색|사이즈)|how m|when|what|any other)",
    "hours": r"몇 ?시|시간|언제|주말|[토일]요일|공휴일|\b(?:when|hours|time|weekends?|open)\b",
    "staff": r"상담|전화|통화|고객 ?센터|직원|담당자|\b(?:phone|call|staff|agent|human|someone|person)",
    "another_order": r"다른 ?(?:주문|거|건|것|상품)|나머지|전체|전부|모든|내역|[제내] ?주문|오늘|어제|그저께|그제|지난|요일|\d일"
    r"|\b(?:other|all|my orders?|today|yesterday|last|\w+day)\b",
}
_REFUSED = (
    r"(?:{0})[은는을를이가도]? ?(?:하지 ?[마말않]|안 ?[할하해함]|말고|말구|아니|아닌|없|필요 ?없|됐고|(?:하려는|할|하는) ?[건게거] ?아니)"
    r"|\b(?:no|not|never|don'?t|won'?t|instead of)(?: (?:want|need|wanna|going|to|an?|the|be))* (?:{0})"
)
_END_OF_A_QUESTION = (
    r"(?:[요까죠]|니다)(?=[\s.,!?]|$)[\s.,!?]*|[?.] +|그리고|(?<=[가-힣][시하되이])고 |\b(?:and|also)\b"
)


def plain(text: str) -> str:
    return " ".join(unicodedata.normalize("NFC", text).lower().replace("’", "'").split())


def has(cue: str, text: str) -> bool:
    return bool(re.search(_CUES[cue], plain(text)))


def is_small_talk(text: str) -> bool:
    """Thanks or a greeting, and nothing else."""
    rest, count = re.subn(f"{THANKS}|{_HELLO}", "", plain(text))
    return count > 0 and not re.sub(_POLITE, "", rest)


def refuses(action: str, text: str) -> bool:
    """Whether the action is named only to rule it out: 취소 안 할게요, "do not cancel"."""
    words = ACTION_WORDS[action]
    rest, count = re.subn(_REFUSED.format(words), " ", plain(text))
    return count > 0 and not re.search(words, rest)


def actions(text: str) -> list[str]:
    """The actions that the text names, and does not rule out."""
    named = [action for action, words in ACTION_WORDS.items() if re.search(words, plain(text))]
    return [action for action in named if not refuses(action, text)]


def hints_at(action: str, text: str) -> bool:
    """Whether the text has any word for a cancellation, a return or an exchange. Other actions have too many."""
    money_back = rf"{ACTION_WORDS['return']}|돌려|무[르를]|\bback\b"
    words = {
        "cancel": f"{ACTION_WORDS['cancel']}|{money_back}",
        "return": money_back,
        "exchange": f"{ACTION_WORDS['exchange']}|바[꾸꿔꿀]|change",
    }
    return bool(re.search(words.get(action, ""), plain(text)))


def reports_a_fault(text: str) -> bool:
    return has("fault", text) and not refuses("defect", text)


def only_asks(text: str) -> bool:
    return has("question", text) and not has("request", text)


def clauses(text: str) -> list[str]:
    """The text, cut after each thing that it asks or tells. Punctuation is often missing, so endings count too."""
    parts = re.sub(_END_OF_A_QUESTION, "\\g<0>\n", plain(text)).splitlines()
    return [part.strip() for part in parts if len(part.strip()) > 3 and not is_small_talk(part)] or [text]
