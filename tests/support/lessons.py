"""Running a lesson's cells in this process, to test its exercises and the code that it writes out."""

from contextlib import suppress

from helpers import CourseError
from helpers.course.lessons.source import lessons, read
from tools.cells import run_cell

# Slow, and needed by no exercise. The notebook tests run them in all four editions.
EXPERIMENTS = {
    "06": "two pick noise lab result tally price chart null",
    "09": "recorded trace causes-recorded yours",
    "11": "score confusions read change chart-before chart examples confirm own-score topics tune",
    "12": "measured",
}


def cells_of(number, experiments=True):
    skipped = [] if experiments else EXPERIMENTS.get(number, "").split()
    return [cell for cell in read(lessons([number])[0]) if cell.is_code and cell.id not in skipped]


def run_lesson(number, until=None, experiments=True):
    """The names that a learner has on reaching the cell `until`, or the end."""
    names = {"__name__": "__main__"}
    for cell in cells_of(number, experiments):
        if cell.id == until:
            break
        with suppress(*([CourseError] if "raises" in cell.flags else [])):
            run_cell(cell.versions["code"], names)
    return names


def solution_of(exercise):
    return next(cell for cell in cells_of(exercise[:2]) if cell.id == f"ex-{exercise}").versions["solution"]


def attempt(exercise, old, new, names=None):
    """The verdict on the solution with `old` replaced by `new`: a typical wrong answer, or another right one.

    `names` saves running the lesson up to the exercise, where that is slow.
    """
    code = solution_of(exercise)
    assert old in code
    return run_cell(
        code.replace(old, new), names or run_lesson(exercise[:2], until=f"ex-{exercise}", experiments=False)
    )
