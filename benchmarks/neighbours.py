"""The eight nearest of 10,000 rows, for each of 3,000 messages: python -m benchmarks.neighbours

The rows are the practice engine's training inquiries, some of them joined in twos. The bar: a minute and 300 MB.
"""

import random
import resource
import sys
import time

from helpers import Variant, load_inquiries
from helpers.base.paths import DATA


def main():
    texts, draw = [row.text for row in load_inquiries(DATA / "training" / "*.csv")], random.Random(0)
    texts += (" ".join(draw.sample(texts, 2)) for _ in range(13_000 - len(texts)))
    draw.shuffle(texts)
    started = time.perf_counter()
    variant = Variant(examples=[(text, "주문조회") for text in texts[:10_000]])
    assert all(variant.filled("{question}", text).count(" -> ") >= 8 for text in texts[10_000:])
    seconds, megabytes = (
        time.perf_counter() - started,
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    )
    print(f"{seconds:.1f} s, {megabytes:.0f} MB")
    sys.exit(seconds >= 60 or megabytes > 300)


if __name__ == "__main__":
    main()
