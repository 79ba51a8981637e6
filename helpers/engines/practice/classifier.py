"""The practice planner's judgement: four linear classifiers over character n-grams. It is no language model.

`python -m tools.train_practice` makes the weights from data/training. data/inquiries.csv is held out.
"""

import re
import unicodedata
import zlib
from functools import cache

from ...base.paths import DATA

SKILLS = ("order", "policy", "stock", "ticket")
BUCKETS = 2**17
WEIGHTS = DATA / "practice.weights"  # for each bucket, a signed byte for each skill; compressed


def features(inquiry: str) -> set[int]:
    """Hangul is taken apart into its letters, so that 와요, 왔어요 and 옴 have something in common."""
    text = unicodedata.normalize("NFKD", " ".join(re.sub(r"\d", "0", inquiry.lower()).split()))
    spaced, joined = f" {text} ", text.replace(" ", "")  # people put spaces anywhere
    grams = {spaced[at : at + n] for n in range(2, 7) for at in range(len(spaced) - n + 1)}
    grams |= {
        joined[at : at + n] for n in range(4, 9) for at in range(len(joined) - n + 1) if not joined.isascii()
    }
    words = re.findall("[a-z']+", text)
    grams |= {f"{a}_{b}" for a, b in zip(["", *words], words, strict=False)}
    return {0} | {zlib.crc32(gram.encode(errors="replace")) % BUCKETS for gram in grams}


@cache
def _weights() -> memoryview:
    return memoryview(zlib.decompress(WEIGHTS.read_bytes())).cast("b")


def needs_of(inquiry: str) -> set[str]:
    found, weights = features(inquiry), _weights()
    return {skill for at, skill in enumerate(SKILLS) if sum(weights[len(SKILLS) * f + at] for f in found) > 0}
