"""Time and memory to load a user's file, as its rows grow, and the time to refuse one that is too long."""

import tempfile
import time
import tracemalloc
from pathlib import Path

from helpers import CourseError, load_inquiries
from helpers.lab.files.export import write_rows


def seconds(path: Path) -> str:
    started, outcome = time.process_time(), ""
    try:
        load_inquiries(path)
    except CourseError:
        outcome = ", refused"
    return f"{time.process_time() - started:.2f} s of CPU{outcome}"


def megabytes(path: Path) -> float:
    tracemalloc.start()
    load_inquiries(path)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / 2**20


def main() -> None:
    texts = [inquiry.text for inquiry in load_inquiries()]
    with tempfile.TemporaryDirectory() as folder:
        for suffix in (".csv", ".jsonl", ".xlsx"):
            for count in (25_000, 100_000, 120_000):
                rows = [{"id": n, "text": f"{texts[n % len(texts)]} {n}"} for n in range(count)]
                path = write_rows(rows, Path(folder) / f"inquiries{suffix}")
                memory = f", {megabytes(path):.0f} MB at the peak" if count <= 100_000 else ""
                print(f"{suffix:6} {count:7,} rows: {seconds(path)}{memory}", flush=True)


if __name__ == "__main__":
    main()
