"""Reading a yes, a no or a number. Code reads these, so that no model can agree on a user's behalf."""

import re

from .search import words_of

_PLEASE_DO = "(?:해 ?(?:주세요|주십시오|줘요?)|할게요)"
_YES = (
    "yes|y|yeah|yep|yup|ok|okay|sure|confirm|confirmed|go ahead|do it|please do|sounds good"
    "|that would be (?:great|good|fine)"
    f"|네+|넵|넹|예|응+|\u110b\u110b|그래요?|좋아요?|좋습니다|맞아요?|맞습니다|(?:진행|그렇게) ?{_PLEASE_DO}"
)
_NO = "no|n|nope|never mind|don t|아니|아니요|아니오|아뇨|됐어요?|안 할게요"
_THANKS = "please|thanks|thank you|감사합니다|고마워요?"
_GO_ON = f"and|that s (?:right|fine|it|the one)|(?:do |to )?(?:both|all)|(?:둘 ?다|모두|전부)요?|그대로|부탁(?:해요?|합니다|드려요|드립니다)|{_PLEASE_DO}"


def _only(message: str, answers: str, others: str) -> bool:
    rest, count = re.subn(rf"\b(?:{answers})\b", "", " ".join(words_of(message)))
    rest = re.sub(rf"\b(?:{others})\b", "", rest)
    return count > 0 and not rest.strip() and not re.search(r"[^\w\s.,!~'’^—-]", message)


def is_yes(message: str, verb: str = "") -> bool:
    """Whether the whole message agrees. "Yes, renew it" does if that is the verb. "Yes, but..." never does."""
    echo = f"{' '.join(words_of(verb))}(?: it| them|{_PLEASE_DO})?|" if verb else ""
    return _only(message, _YES, f"{echo}{_THANKS}|{_GO_ON}")


def is_no(message: str) -> bool:
    return _only(message, _NO, _THANKS)


def number_in(message: str) -> int | None:
    found = re.fullmatch(r"(?i)(?:number |#)?(\d{1,2}) ?(?:번|번이요|번요|please)?[.!]?", message)
    return int(found[1]) if found else None
