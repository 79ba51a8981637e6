"""`haru progress`."""

from ..exercises.record import progress


def run() -> int:
    print(progress())
    return 0
