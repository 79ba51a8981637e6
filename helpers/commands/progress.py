"""`haru progress`, for the folder that was last started."""

from contextlib import chdir

from ..course.exercises.record import progress
from .last_start import recall


def run() -> int:
    with chdir(recall()[0]):
        print(progress())
    return 0
