import time

import pytest
from google import genai

from helpers import CourseError, Shop, check, desk, hint, progress, solution
from helpers.course.exercises.checking import exercise_ids, remember
from helpers.course.lessons.source import lessons
from tests.support.exercise_answers import ANSWERS
from tests.support.lessons import attempt, cells_of, run_cell, run_lesson, solution_of
from tests.support.server import KEY


@pytest.mark.parametrize("number", [path.name[:2] for path in lessons()])
def test_starters_fail_solutions_pass_and_no_model_is_asked(number, server):
    names = run_lesson(number, experiments=False)
    exercises = [cell for cell in cells_of(number) if "solution" in cell.versions]
    assert [cell.id[3:] for cell in exercises] == [name for name in exercise_ids() if name.startswith(number)]
    assert 2 <= len(exercises) <= 3
    live = server.gemini()
    names |= {"llm": live, "client": live.client, "MODEL": live.model}
    for cell in exercises:
        assert not run_cell(cell.versions["code"], names)
        assert run_cell(cell.versions["solution"], names).state == "right"
        assert cell.versions["solution"] in str(solution(cell.id[3:])) and hint(cell.id[3:]).blocks[0].body
    assert server.requests == []


WRONG = [
    ("00a", '"local"', '"gemini"', "a_gemini"),
    ("00a", '"local"', '"practice"', "a_other"),
    ("00b", "[1, 3]", "[1, 2, 3]", "b_wording"),
    ("00b", "[1, 3]", "[1, 3, 4]", "b_gemini"),
    ("00b", "[1, 3]", "[]", "b_missing"),
    ("01a", "sorted(found, key=text.find)", "found", "a_order"),
    (
        "01a",
        "[word for word in KEYWORDS if word in text]",
        '__import__("re").findall("|".join(KEYWORDS), text)',
        "a_repeats",
    ),
    ("01a", " if word in text", "", "a_wrong"),
    ("01a", "[KEYWORDS[word] for", "[word for", "a_names"),
    ("01a", "return [", "_ = [", "returned_nothing"),
    ("01a", "KEYWORDS[word]", "KEYWORDS[0]", "raised"),
    (
        "01a",
        "    found =",
        "    client.models.generate_content(model=MODEL, contents=text)\n    found =",
        "called_model",
    ),
    ("01a", "[KEYWORDS[word] for", "[(text.find(word), KEYWORDS[word]) for", "a_pairs"),
    ("01a", "word in text", "text.find(word) > 0", "a_first"),
    ("01a", "word in text", "any(part.startswith(word) for part in text.split())", "a_lost"),
    ("01b", '"재고는 볼 필요 없고, 주문만 찾아본다."', '""', "b_empty"),
    ("01b", '["주문조회"]', '["주문조회", "재고확인"]', "b_read"),
    ("01b", '["주문조회"]', '["환불"]', "b_names"),
    ("02a", "task_type: TaskType", "task_type: str", "a_fence"),
    ("02a", 'Field(description="확인', 'Field("확인', "a_default"),
    ("02a", "urgent: bool", "urgent: str", "a_bool"),
    ("02a", "urgent:", "hurry:", "a_missing"),
    ("02a", "instruction: str", "instruction: object", "a_str"),
    ("02a", "    urgent:", "    later: bool = False\n    urgent:", "a_extra"),
    ("02b", '"nine": True', '"nine": False', "b_nine"),
    ("02b", '"empty": True', '"empty": False', "b_empty"),
    ("02b", '"member_name": False', '"member_name": True', "b_member_name"),
    ("02b", '"nine": True', '"nine": "True"', "b_form"),
    ("03a", 'f"문의', '"문의', "a_inquiry"),
    ("03a", 'response_mime_type="application/json", ', "", "a_mime"),
    ("03a", "response_schema=Plan", "response_schema=PlanTask", "a_one_task"),
    ("03a", ", response_schema=Plan", "", "a_schema"),
    ("03a", "r.parsed", "r.text", "a_text"),
    ("03a", "r.parsed", "r", "a_result"),
    ("03b", '"inquiry"', '"inquiry", "comments"', "b_python"),
    ("03b", '"inquiry"', '"inquiry", "orders"', "b_orders"),
    ("03a", "config=config", "config=Plan", "a_config"),
    ("03b", '"inquiry", ', "", "b_missing_text"),
    ("03b", '"descriptions", ', "", "b_missing"),
    ("04e", ": worker_member}", ': "worker_member"}', "not_function"),
    ("04e", "TaskType.MEMBER:", '"MEMBER":', "name_key"),
    ("04e", "**WORKERS, ", "", "no_worker"),
    ("04e", ", TaskType.MEMBER: worker_member", "", "no_worker"),
    ("04e", "{**WORKERS,", "{**WORKERS, TaskType.TICKET: worker_member,", "swapped"),
    ("04e", "list[MyTask]", "list[PlanTask]", "b_enum"),
    ("04e", "task_type: TaskType", "task_type: str", "b_fence"),
    ("04e", "    instruction: str\n", "", "e_fields"),
    ("04e", "previous: bool", "previous: str", "e_type"),
    ("04f", '"말씀하신 주문을 찾지 못했습니다."', '" "', "f_silent"),
    ("04f", '"말씀하신 주문을 찾지 못했습니다."', 'f"{query.product} 주문 금액은 0원입니다."', "f_none"),
    ("04f", 'Literal[*paid, "없음"]', "str", "f_enum"),
    ("04f", "ctx.customer", '"C001"', "f_enum"),
    ("04f", '*paid, "없음"]', "*paid]", "f_no_way_out"),
    ("04f", '== "없음"', "is None", "f_none"),
    ("04f", "{query.product} 주문", "{list(paid)} 주문", "f_others"),
    ("04f", "{query.product} 주문", "주문", "d_sentence"),
    (
        "04f",
        'return f"{query.product} 주문 금액은 {paid[query.product]:,}원입니다."',
        "return query",
        "f_text",
    ),
    (
        "04f",
        "    if query",
        "    client.models.generate_content(model=MODEL, contents='?', config=config)\n    if query",
        "f_calls",
    ),
    ("05a", "    return steps", "        return steps", "a_first_only"),
    ("05a", "except Exception", "except KeyError", "a_escaped"),
    ("05a", "result = WorkerResult(str(error), ok=False)", "continue", "a_failed_step"),
    ("05a", "result = WorkerResult(str(error), ok=False)", "break", "a_stopped"),
    ("05a", ", previous=steps", "", "a_context"),
    ("05a", "question, customer, previous", "question, who, previous", "a_swallowed"),
    ("05a", "str(error)", '"failed"', "a_why"),
    (
        "05a",
        "Step(task, result)",
        "Step(task, result if isinstance(result, str) or not result.ok else result.summary)",
        "a_wrapped",
    ),
    ("05a", "= workers[", "= WORKERS[", "a_global"),
    ("05a", "in plan.tasks", "in [t for t in plan.tasks if not t.depends_on_previous]", "a_skipped"),
    ("05a", "return steps", "return {s.task.task_type: s for s in steps}", "a_steps"),
    ("05a", "ok=False", "False", "bad_evidence"),
    ("05c", "1 + ", "", "c_planner"),
    ("05c", "1 + ", "2 + ", "c_reply"),
    ("05c", "len(plan.tasks)", "len({t.task_type for t in plan.tasks})", "c_wrong"),
    ("05a", "question, customer, previous", "question, previous", "a_customer"),
    ("05a", "str(error)", "error", "a_not_text"),
    ("05a", "Step(task, result)", "Step(result, task)", "a_step_order"),
    ("05a", "WorkerResult(str(error), ok=False)", "...", "unfinished"),
    ("08a", "max(ends, default=0)", "(ends or [0])[-1]", "a_all"),
    ("08a", ", default=0", "", "a_first"),
    ("08b", "max(1, len(tasks))", "1", "b_serial"),
    ("08b", ' or task.task_type.value == "티켓생성"', "", "b_ticket"),
    ("08b", "list(futures) if", "futures[-1:] if", "b_waits"),
    ("08b", "[future.result() for future in futures]", "futures", "b_results"),
    ("08c", "True", "False", "c_blind"),
    ("08c", "False", "True", "c_slow"),
]


@pytest.mark.parametrize(
    ("exercise", "old", "new", "reason"), WRONG, ids=[f"{row[0]}-{row[3]}" for row in WRONG]
)
def test_a_typical_mistake_gets_its_own_message(exercise, old, new, reason, monkeypatch):
    nap = time.sleep
    monkeypatch.setattr(time, "sleep", lambda seconds: nap(min(seconds, 0.05)))  # lesson 08's added delay
    verdict = attempt(exercise, old, new)
    assert (verdict.state, verdict.reason.split(".")[1]) == ("not_yet", reason)


@pytest.mark.parametrize(
    ("exercise", "old", "new"),
    [
        ("04e", "instruction: str", 'instruction: str = Field(description="확인할 내용")'),
        ("04f", '"말씀하신 주문을 찾지 못했습니다."', 'f"We found no such order for {ctx.customer}."'),
        ("04f", '"말씀하신 주문을 찾지 못했습니다."', 'f"None of your {len(paid)} orders matches that."'),
    ],
)
def test_other_right_answers_pass(exercise, old, new):
    assert attempt(exercise, old, new)


@pytest.mark.parametrize("exercise", ANSWERS)
def test_answers_written_without_sight_of_the_checks_get_the_right_verdict(exercise):
    names = run_lesson(exercise[:2], until=f"ex-{exercise}")
    wrong = [why for right, why, code in ANSWERS[exercise] if bool(run_cell(code, dict(names))) != right]
    assert wrong == []


def test_lesson_04s_worker_gives_that_row_or_none_with_no_key():
    names = run_lesson("04", until="mapping")
    for words, answer in {
        "white 280": "흰색 280 재고는 2개",
        "블랙 270": "검정 270 재고는 3개",
        "빨강 270": "찾지 못했습니다",
        "흰색 275": "찾지 못했습니다",
    }.items():
        ctx = names["Context"](f"운동화 {words} 있나요")
        assert answer in names["worker_stock"](names["task"], ctx)


def test_lesson_04s_fifth_type_works_at_the_desk():
    names = run_lesson("04")
    run_cell(solution_of("04e"), names)
    panel = desk(schema=names["MyPlan"], workers=names["my_workers"], question="제 회원 정보 알려 주세요")
    panel.send.click(), panel.wait(30)
    assert Shop().customer("C001")["name"] in panel.run.answer


def test_korean_string_keys_are_right_too():
    assert attempt("04e", "TaskType.MEMBER:", '"회원조회":')


def test_a_parser_that_goes_word_by_word_loses_the_order_within_a_word():
    keywords = run_lesson("01")["KEYWORDS"]

    def parse(text):
        return list(dict.fromkeys(keywords[key] for word in text.split() for key in keywords if key in word))

    assert check("01a", parse).reason == "ex01.a_order"


def test_a_whole_number_may_be_typed_as_a_float():
    assert check("11b", 72.0) and not check("11b", 72.5)


def test_a_learners_own_client_is_not_used_by_a_check(server):
    names = run_lesson("03", until="ex-03a")
    own = names["client"] = genai.Client(api_key=KEY, vertexai=False, http_options={"base_url": server.url})
    assert run_cell(solution_of("03a"), names)
    assert server.requests == [] and names["client"] is own


def test_progress_keeps_a_pass():
    assert [check("00a", answer).state for answer in (..., "local", "gemini")] == [
        "not_tried",
        "right",
        "not_yet",
    ]
    check("00b", [2])
    assert "✓ 00a   ✗ 00b" in str(progress()) and "○ 01a" in str(progress())


def test_progress_keeps_the_mark_of_an_exercise_that_is_gone():
    assert "05b" not in str(progress())
    remember("05b", True)
    assert "○ 05a   ✓ 05b   ○ 05c" in str(progress())


def test_an_unknown_exercise_lists_the_known():
    with pytest.raises(CourseError, match="00a, 00b"):
        hint("1a")
