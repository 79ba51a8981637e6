"""The requests that one Run All of each lesson sends to a live engine: python -m benchmarks.requests"""

from helpers.commands.record.rehearsal import count_requests

if __name__ == "__main__":
    for lesson, count in count_requests().items():
        print(f"{count:3} {lesson}")
