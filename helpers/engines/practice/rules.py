"""The practice planner's rules: cue words, clause by clause.

They were written against tests/samples/practice_dev.csv. data/inquiries.csv is held out to score them:
never change a rule because of a row in it.
"""

import re
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True)
class Task:
    kind: Any
    instruction: str
    depends: bool


_CHANGE = "반품|교환|환불|취소|수리|변경|바꾸|바꿔|바꿀|돌려보|무르|(?<![a-z])a/?s(?![a-z])|return|exchange|refund|cancel|swap|change"
_CUES = {
    "change": _CHANGE,
    "mine": r"제 ?(가|꺼|거|것)|(^| )(제|내) |시킨|시켰|주문(한|했|햇|건)|(^| |에)산 |샀|구매(한|했)|받은|받았|결[제재](한|했)"
    r"|(반품|취소|신청)한|h\d{4}|\bmy\b|\bi (ordered|bought|got|returned)|\bmine\b",
    "status": r"언제 ?(쯤)? ?(와|오|옴|올|도착|받|출발|보내|발송|배송)|어디(쯤|까지|에? ?있|야|예요|에요)|출고|출발|송장|도착|발송"
    r"|배송 ?(조회|상태|현황|중|됐|언제)|주문 ?(내역|조회|확인|상태|번호)|진행|안 ?(와|왔|오|옴|들어[와왔오])|소식|[됐됬됫](나|는지|어)"
    r"|(환불|취소|교환)\S* ?언제|받은 ?날|(시켰|주문했|샀)(었|는지|더라|죠|던)|오는 ?[거건지]|오는지|오나|받겠|\bwhere\b|arrives?\b(?! broken)|track|shipped|status|still no",
    "rule": r"규정|정책|기간|기한|기준|조건|방법|절차|며칠|몇 ?일|얼마|걸[려리]|어떻게|어떡|(배송|택배|반품|교환)비|수수료|요금|비용|무료|무상"
    r"|쿠폰|적립|포인트|해외|주말|운영|영업|누가 ?(내|부담)|보통|원래|\bhow (long|much|do|many|can)|policy|\bfee|free",
    "stock": r"재고|입고|품절|매진|남(아|았|은)|팔[아까고]|파나|판매|살 ?수|구매 ?가능|다 ?나간|언제 ?(다시 ?)?들어|stock|available|do you (have|sell)",
    "option": r"(검정|검은|블랙|흰|화이트|회색|그레이|네이비|베이지|파[랑란]|블루|빨[강간]|레드|초록|갈색|브라운|분홍|핑크|색|사이즈|치수"
    r"|(?<![\dh])\d{2,3}(?![\d,원일개])|(?<![a-z'])(x*[sl]|m)(?![a-z])|black|white|gr[ae]y|navy|size)",
    "request": rf"({_CHANGE}|접수|신청|회수|수거)[을를은는도]? ?(좀 ?|처리 ?|접수 ?|신청 ?)?(해 ?[주줘]|할[게께래]|하[겠고려]|합니다|부탁|요청|원[해합]|넣어"
    r"|이?요|[주줘]|$)|돌려보낼|보내 ?[주줘]|빼 ?[주줘]|(please|want to|like to|need to|^) ?(cancel|return|exchange|refund|change)",
    "person": r"상담[원사]|담당자|직원|사람(이랑|하고|과|좀| ?연결| ?바꿔)|전화 ?(좀|주|줘)|연락 ?(좀|주|줘)|person|human|agent|someone",
    "fault": r"깨[져졌진]|찢|파손|불량|고장|하자|찌그|벗겨|터[져졌]|뜯[어겨]|떨어[져졌]|얼룩|구멍|금이|부러|망가|새[요네는]|안 ?(나[와오]|켜|돼요|들[려리])"
    r"|잘못 ?(왔|와|온|배송)|다른 ?[게거].{0,3}[왔와]|누락|빠[져졌]|만 ?(들어|왔)|분실|없어졌|완료.*없|시켰는데.*[이왔]네|broke|damage|defect|wrong|missing|torn",
    "asks": r"가능|[되돼](나|요|죠|는|냐|니)|될까|수 ?[있잇]|받아주|들어가나|\bcan i\b|possible",
    "have": r"[있잇](나|어요|는지|으면|을까|음|죠|습니까)|없나",
}
_CUE = {name: re.compile(pattern) for name, pattern in _CUES.items()}
_CLAUSE = re.compile(r"[.?!,\n]|그리고| and |(?<=[요죠]) |(?<=주시고) |(?<=는지랑) ")
# "교환 말고", "재고는 안 봐도 되고": the one or two words before the refusal are what is ruled out.
_RULED_OUT = re.compile(
    r"(\S+ ){0,2}?\S*? ?(말고|아니[고구라에]|아닌데|아님|필요 ?없|됐[고구으]|하지 ?(마|말)|안 ?(봐도|해도|할))\S*"
    r"|\b(don'?t|do not|not|no need)( \w+){1,3}"
)
# How the course's four types are recognised among an enum's values, in the order the tasks are listed.
_SKILLS = {
    "order": "주문|order",
    "policy": "정책|규정|policy",
    "stock": "재고|stock",
    "ticket": "티켓|접수|ticket",
}
_VERBS = {
    "order": "주문을 찾는다",
    "policy": "규정을 확인한다",
    "stock": "재고를 본다",
    "ticket": "요청을 접수한다",
}


def _needs(inquiry: str) -> dict[str, str]:
    """Each skill that the inquiry calls for, with the clauses that called for it."""
    kept = _RULED_OUT.sub(".", inquiry.lower())
    mine, change = _CUE["mine"].search(kept), _CUE["change"].search(kept)
    needs: dict[str, str] = {}
    lead_in = ""  # clauses that ask for nothing, such as "지난주에 산 운동화", belong to the next
    for clause in filter(None, map(str.strip, _CLAUSE.split(kept))):
        has = {name for name, cue in _CUE.items() if cue.search(clause)}
        may_i = {"change", "asks"} <= has
        wanted = change and "option" in has and re.search(r"로|\bfor\b|\bto\b", clause)
        found = {
            "order": "status" in has or (mine and (may_i or "rule" in has or {"mine", "stock"} <= has)),
            "policy": "rule" in has or may_i,
            "stock": "stock" in has or {"option", "have"} <= has or wanted,
            "ticket": has & {"person", "fault"} or ("request" in has and not may_i),
        }
        for skill in (skill for skill, yes in found.items() if yes):
            needs[skill] = " ".join(filter(None, [needs.get(skill), lead_in, clause]))
        lead_in = "" if any(found.values()) else f"{lead_in} {clause}".strip()
    if not needs and (change or mine):
        needs["ticket" if change else "order"] = inquiry
    return needs


def split(inquiry: str, values: list[Any]) -> list[Task]:
    """The tasks for an inquiry, using only these enum values."""
    needs, free = _needs(inquiry), list(values)
    tasks: list[Task] = []
    for skill, names in _SKILLS.items():
        value = next((value for value in free if re.search(names, str(value), re.IGNORECASE)), None)
        if value is not None:
            free.remove(value)
            if skill in needs:
                depends = bool(tasks) and (skill == "ticket" or (skill == "stock" and "order" in needs))
                tasks.append(Task(value, f"{_VERBS[skill]}: {needs[skill][:80]}", depends))
    # A type that the learner added is chosen when the inquiry names its subject: 쿠폰조회 by 쿠폰.
    for value in free:
        word = re.split(r"[\s_-]", str(value).lower())[0]
        subject = word if word.isascii() else word[: max(2, len(word) - 2)]
        if subject and subject in inquiry.lower():
            tasks.append(Task(value, f"{value}: {inquiry[:80]}", False))
    return tasks
