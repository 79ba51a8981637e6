"""`haru progress`."""

from ..course.exercises.record import progress


def run() -> int:
    print(progress())
    return 0
