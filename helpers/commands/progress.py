"""`haru progress`, for the folder that was last started."""

from contextlib import chdir

from ..course.exercises.checking import progress
from .start import load_last_start


def run() -> int:
    with chdir(load_last_start()[0]):
        print(progress())
    return 0
