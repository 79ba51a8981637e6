"""The practice planner on the inquiries that it was not developed on: python -m benchmarks.practice"""

from collections.abc import Sequence

from helpers import Plan, connect, evaluate, load_inquiries
from helpers.lab.files.inquiries import Inquiry
from helpers.lab.trials.stats import wilson


def score(inquiries: Sequence[Inquiry]) -> list[bool]:
    return [bool(row["value"]) for row in evaluate(Plan, inquiries, connect("practice")).rows]


def main() -> None:
    inquiries = load_inquiries()
    right = score(inquiries)
    for kind in ("all", *sorted({str(inquiry.kind) for inquiry in inquiries})):
        marks = [
            mark for mark, inquiry in zip(right, inquiries, strict=True) if kind in ("all", inquiry.kind)
        ]
        low, high = wilson(sum(marks), len(marks))
        print(
            f"{kind:10} {sum(marks):3}/{len(marks):<3} {sum(marks) / len(marks):.0%} (95%: {low:.0%}-{high:.0%})"
        )


if __name__ == "__main__":
    main()
