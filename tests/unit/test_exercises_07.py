import pytest

from helpers import Plan, check
from tests.support.lessons import attempt, cells_of, run_cell

BOUNDS = "min_length=1, max_length=4"
REPAIR = "    if r.parsed is None:\n        r = ask(repair(question, r), llm)\n"
RAISE = "raise ValueError(r.text)"
PAIR = "(task.task_type, task.instruction)"
VALIDATOR = """Field()

    def model_post_init(self, _):
        if not 1 <= len(self.tasks) <= 4:
            raise ValueError"""


def exercise_names():
    """What the exercises need, without replaying 132 recordings for each answer."""
    cells, names = {cell.id: cell.versions for cell in cells_of("07")}, {}
    for needed in ("setup", "ask", "broken", "repair-once"):
        run_cell(cells[needed]["code"], names)
    return names


@pytest.mark.parametrize(
    ("old", "new", "reason"),
    [
        (BOUNDS, 'description="반드시 4개 이하!!"', "a_no_maximum"),
        (BOUNDS, '"1~4개"', "a_no_maximum"),
        (BOUNDS, "max_length=4", "a_no_minimum"),
        (BOUNDS, "min_length=1, max_length=5", "a_no_maximum"),
        (BOUNDS, "min_length=1, max_length=3", "a_too_tight"),
        (BOUNDS, "min_length=2, max_length=4", "a_too_tight"),
        (BOUNDS, "ge=1, le=4", "a_numbers"),
        (BOUNDS, f"[], {BOUNDS}", "a_default"),
        (f"Field({BOUNDS})", VALIDATOR, "a_not_sent"),
        ("list[PlanTask]", "list", "a_lost_enum"),
        ("tasks:", "steps:", "a_not_a_plan"),
        ("return r.parsed", "return r.text", "b_not_the_plan"),
        (REPAIR, "    r = ask(repair(question, r), llm)\n", "b_wasteful"),
        (REPAIR, "", "b_gave_up"),
        ("if r.parsed is None", "if False", "b_no_retry"),
        ("r = ask(repair", "ask(repair", "b_repair_lost"),
        ("repair(question, r)", "r.text", "b_no_inquiry"),
        ("repair(question, r)", "question", "b_no_reply"),
        (REPAIR, REPAIR * 2, "b_too_many"),
        (REPAIR, REPAIR.replace("if", "while"), "too_many_calls"),
        (RAISE, "pass", "b_none"),
        (RAISE, "return Plan(tasks=[])", "b_made_up"),
        (RAISE, "raise Oops", "raised"),
        ("number == 1 and", "", "c_false_alarm"),
        ("number == 1", "number == 0", "c_first_depends"),
        (f"seen.add({PAIR})", "pass", "c_duplicate"),
        (f"seen.add({PAIR})", f"seen = [{PAIR}]", "c_apart"),
        (PAIR, "(repr(task))", "c_flag"),
        (PAIR, "(task.task_type)", "c_two_sizes"),
        (PAIR, "(task.instruction)", "c_two_types"),
        ("    return found", "    plan.tasks[0]\n    return found", "c_empty"),
        ("return found", "return bool(found)", "c_not_a_list"),
    ],
)
def test_a_typical_mistake_is_named(old, new, reason):
    letter = reason[0] if reason[1] == "_" else "b"
    verdict = attempt(f"07{letter}", old, new, exercise_names())
    assert (verdict.state, verdict.reason.split(".")[-1]) == ("not_yet", reason)


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("07a", BOUNDS, f'..., description="작업들", {BOUNDS}'),
        ("07b", RAISE, "raise CourseError('no plan')"),
        ("07c", "found.append((number, task.instruction))", "return ['twice']"),
    ],
)
def test_other_right_answers(exercise, old, new):
    assert attempt(exercise, old, new, exercise_names())


def test_a_repair_tells_the_model_what_failed():
    names = exercise_names()
    assert "task_type" in (said := str(names["script"].last.request)) and "Input should be" in said
    run_cell(next(cell for cell in cells_of("07") if cell.id == "validator").versions["code"], names)
    first, second = (str(exchange.request) for exchange in names["script"].exchanges)
    assert "nothing to depend on" in second and "nothing to depend on" not in first


def test_the_chapters_plan_is_not_bounded():
    assert check("07a", Plan).reason == "ex07.a_no_maximum"
