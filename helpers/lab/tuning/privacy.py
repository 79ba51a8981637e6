"""Keeping customers' details out of the descriptions that `tune` writes."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

FEWEST_ROWS = 5  # a word in fewer rows than this may be about one customer
LONGEST = 400  # characters in one proposal: every request pays for them
_QUOTE = 27  # bytes in a row that count as a quotation: about six English words, or nine Hangul syllables
_WORD = re.compile(r"\w+(?:[-.,@/:'+]\w+)*")  # a telephone number or an address is one word


class RareWords:
    """Hides every word that is not common in the rows. What the reflecting model never reads, it cannot repeat."""

    def __init__(self, rows: Iterable[str], public: str) -> None:
        counts = Counter(stem for row in rows for stem in {s for word in _words(row) for s in _stems(word)})
        self._shown = {stem for stem, count in counts.items() if count >= FEWEST_ROWS} | {*_words(public)}

    def __call__(self, text: str) -> str:
        return _WORD.sub(lambda found: self._hide(found[0]), text)

    def _hide(self, word: str) -> str:
        """Its shape stays, since a description may have to say what form a value takes."""
        kept = next((len(stem) for stem in _stems(word.lower()) if stem in self._shown), 0)
        return word[:kept] + re.sub(r"\d", "0", re.sub(r"[^\W\d]", "x", word[kept:]))


def _words(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _stems(word: str) -> list[str]:
    """The longest first. Korean joins particles to a word, so 배송이 and 배송은 both count for 배송."""
    if re.fullmatch("[가-힣]{3,}", word):
        return [word[:end] for end in range(len(word), 1, -1)]
    return [word]


def without_quotes(proposal: str, texts: Sequence[str]) -> str:
    """The proposal without any sentence that repeats part of one of `texts`, or runs past LONGEST."""
    kept, inquiries = "", [*map(_letters, texts)]
    for sentence in re.split(r"(?<=[.!?。])(?<!e\.g\.)\s+", " ".join(proposal.replace("`", "").split())):
        if len(kept) + len(sentence) < LONGEST and not _quotes(_letters(sentence), inquiries):
            kept = f"{kept} {sentence}".strip()
    return kept


def _quotes(said: bytes, texts: Sequence[bytes]) -> bool:
    runs = [said[at : at + _QUOTE] for at in range(len(said) - _QUOTE + 1)]
    return any((len(text) >= 12 and text in said) or any(run in text for run in runs) for text in texts)


def _letters(text: str) -> bytes:
    return re.sub(r"[\W_]", "", text.casefold()).encode(errors="replace")
