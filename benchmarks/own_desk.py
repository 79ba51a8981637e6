"""The starter's search and requests as its table grows: python -m benchmarks.own_desk

The bars: no lookup takes 50 ms at 50,000 rows, and the largest request is no larger there than at 500, but for
the lengths of the five titles that it shows. The titles share about a hundred words, so each matches thousands of rows.
"""

import json
import random
import statistics
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

from helpers.base.paths import COURSE

sys.path.insert(0, str(COURSE / "examples" / "own_desk"))
import domain  # noqa: E402
import seed  # noqa: E402
from pattern import Conversation, Scripted  # noqa: E402


def spellings(label):
    """Whole, in part, as one word, run together, and with a word that no row has."""
    title = label.partition(" / ")[0]
    return [label, title, title.split()[1], title.replace(" ", ""), f"{label} please", f"{title}를"]


def measure(size, folder):
    domain.DATABASE, domain.create = folder / f"{size}.sqlite3", partial(seed.create, books=size)
    chat = Conversation(domain, "M001", Scripted())
    started = time.perf_counter()
    rows = domain.BOOKS.rows(chat.db, "M001")
    indexing, times, sizes = time.perf_counter() - started, [], []
    for words in (words for row in random.Random(0).sample(rows, 50) for words in spellings(row.label)):
        started = time.perf_counter()
        domain.BOOKS.shortlist(chat.db, "M001", words)
        times.append(1000 * (time.perf_counter() - started))
        model = chat.ctx.model = Scripted(
            {"tasks": [{"task_type": "find_book", "book": words}]}, {"number": 0}
        )
        chat.send(words)
        sizes += [len(json.dumps(request, ensure_ascii=False).encode()) for request in model.sent]
    started = time.perf_counter()
    domain.BOOKS.shortlist(Conversation(domain, "M002", Scripted()).db, "M002", "Amber Garden Years")
    print(
        f"{size:,} rows: lookup {statistics.median(times):.1f} ms, at most {max(times):.1f}; "
        f"largest request {max(sizes):,} bytes; indexing {indexing:.2f} s; "
        f"first lookup after a write or for another user {1000 * (time.perf_counter() - started):.0f} ms"
    )
    return max(times), max(sizes)


def main():
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
        (_, small), _, (slowest, large) = (measure(size, Path(folder)) for size in (500, 5000, 50_000))
    sys.exit(slowest >= 50 or large > 1.05 * small)


if __name__ == "__main__":
    main()
