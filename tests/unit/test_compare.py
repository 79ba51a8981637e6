"""`compare`, end to end against a stand-in server whose replies the tests write."""

import json
import random
import zlib

import pytest
from pydantic import BaseModel, field_validator

from helpers import CourseError, Plan, Variant, compare, load_inquiries, reword, scripted
from helpers.lab.files.inquiries import Inquiry
from tests.support.server import gemini_error, gemini_reply

ORDER, POLICY, STOCK, TICKET = "주문조회", "정책확인", "재고확인", "티켓생성"
AB = {"A": Plan, "B": reword(Plan, "instruction", "LONGER")}
TEXTS = [f"question {number}" for number in range(12)]


def plan(*kinds, instruction="x"):
    tasks = [
        {"task_type": k, "instruction": instruction, "depends_on_previous": n > 0}
        for n, k in enumerate(kinds)
    ]
    return {"tasks": tasks}


def is_b(request):
    return "LONGER" in json.dumps(request.body)


def obedient(request):
    length = random.Random(zlib.crc32(json.dumps(request.body).encode())).randint(10, 20)
    return gemini_reply(plan(ORDER, instruction="x" * (length + 15 * is_b(request))))


def test_a_planted_effect_is_found_and_shown(server, tmp_path):
    result = compare({"A": Plan, "A again": Plan, "B": AB["B"]}, TEXTS, server.gemini(obedient))
    assert len(server.requests) == 36  # the control is asked afresh
    assert result.p_value == 2 / 2**12  # and is no hypothesis, so nothing is corrected for it
    assert "B changed" in result.verdict and "went up" in result.verdict and "better" not in result.verdict
    low, high = result.contrasts[1].interval
    assert 0 < low < 15 < high
    assert "12 of 12" in result.changed().title and "0 of 12" in result.changed("A again").title
    assert result.chart().png.startswith(b"\x89PNG")
    frame = result.to_frame()
    assert len(frame) == 36 and set(frame.model_version) == {"mock-001"} and set(frame.input_tokens) == {11}
    assert len(result.export(tmp_path / "trials.jsonl").read_text(encoding="utf-8").splitlines()) == 36


def test_no_finding_says_what_could_have_been_missed(server):
    result = compare(AB, load_inquiries()[:40], server.gemini(gemini_reply(plan(ORDER))), measure="correct")
    assert result.p_value == 1 and "Cannot tell" in result.verdict and "about 20 points" in result.verdict


def test_repeats_are_not_more_inquiries(server):
    result = compare(AB, TEXTS[:3], server.gemini(obedient), repeats=5)
    assert len(server.requests) == 30 and result.p_value == 0.25 and "fewer than 6" in result.verdict


def test_several_variants_are_corrected_for(server):
    result = compare(AB | {"C": reword(Plan, "tasks", "c")}, TEXTS[:6], server.gemini(obedient))
    assert (
        result.p_value == 2 * 2 / 2**6
        and "Holm" in result.verdict
        and "changed the plans" not in result.verdict
    )


def test_scripts_measure_nothing():
    script = scripted(*[plan(ORDER), plan(ORDER, instruction="much longer")] * 12)
    assert compare(AB, TEXTS, script).p_value is None


def test_an_invalid_reply_is_an_outcome_and_no_answer_is_not(server):
    def reply(request):
        if "question 0" in json.dumps(request.body):
            return gemini_error(418, "UNKNOWN", "no")
        return gemini_reply("{", "MAX_TOKENS") if is_b(request) else gemini_reply(plan(ORDER))

    llm = server.gemini(reply)
    valid = compare(AB, TEXTS, llm, measure="valid")
    assert valid.to_frame().status.value_counts().to_dict() == {"ok": 11, "invalid": 11, "missing": 2}
    assert valid.p_value == 2 / 2**11 and not valid.complete and "provisional" in valid.verdict
    length = compare(AB, TEXTS, llm)
    assert (
        length.requests == 2 and length.p_value is None and "11 of 11 replies were cut off" in length.verdict
    )
    assert any("11 that were not valid" in note for note in length.notes)


def test_a_users_own_schema_prompt_and_measure(server):
    class Reply(BaseModel):
        answer: str

    llm = server.gemini(lambda request: gemini_reply({"answer": "yes" if is_b(request) else "no"}))
    variants = {"plain": Reply, "told": Variant(Reply, prompt="LONGER {question}")}
    result = compare(
        variants, TEXTS, llm, measure=lambda r: r.answer == "yes", system="mine", prompt="Q {question}"
    )
    assert "0% under plain, 100% under told" in result.verdict and "yes" in str(result.changed())
    assert [change.path for change in result.diffs["told"].changes] == ["(prompt)"]
    assert all("mine" in json.dumps(request.body) for request in server.requests)


def test_a_broken_measure_or_a_new_validator_costs_no_second_request(server):
    class Strict(Plan):
        model_config = {"title": "Plan"}

        @field_validator("tasks")
        @classmethod
        def never(cls, tasks):
            raise ValueError("no")

    llm = server.gemini(obedient)
    with pytest.raises(CourseError, match="AttributeError"):
        compare(AB, TEXTS[:2], llm, measure=lambda plan: plan.steps)
    assert compare(AB | {"A": Strict}, TEXTS[:2], llm, measure="valid").values("A") == [0, 0]
    assert len(server.requests) == 4


def test_own_inquiries_get_a_notice_before_anything_is_sent(server):
    llm, seen = server.gemini(), []
    assert "goes to Google" in str(compare(AB, TEXTS, llm, dry_run=True))
    assert not compare(AB, load_inquiries()[:5], llm, dry_run=True).notes
    compare(AB, TEXTS[:1], llm, on_progress=lambda p: seen.append((len(server.requests), str(p))))
    assert seen[0][0] == 0 and "goes to Google" in seen[0][1]


def test_a_script_hears_the_notice_too(server, capsys):
    compare(AB, TEXTS[:1], server.gemini())
    assert capsys.readouterr().err.count("goes to Google") == 1


def test_duplicate_and_unscorable_inquiries_cost_nothing(server):
    labelled = Inquiry("a", frozenset({ORDER}))
    result = compare(AB, [labelled, labelled, "b"], server.gemini(), measure="correct")
    assert len(server.requests) == 2 and len(result.notes) == 2


def test_labels_that_the_schema_cannot_produce_are_pointed_out():
    cost = compare(AB, [Inquiry("a", frozenset({"refund"}))], measure="correct", dry_run=True)
    assert "refund" in cost.notes[0]


def test_text_stays_text_in_the_cards(server):
    llm = server.gemini(lambda request: gemini_reply(plan(ORDER, instruction="<img>" * (1 + is_b(request)))))
    result = compare({"<img>": Plan, "B": AB["B"]}, ["<img>"], llm)
    for card in (result.card(), result.changed()):
        assert "<img" not in card.html() and "&lt;img" in card.html()


@pytest.mark.parametrize(
    "options",
    [
        {"variants": {"A": Plan}},
        {"variants": [Plan, Plan]},
        {"variants": {"A": Plan, "B": "text"}},
        {"inquiries": "one string"},
        {"inquiries": []},
        {"measure": "length"},
        {"measure": "correct"},
        {"measure": "order"},
        {"repeats": 0},
        {"concurrency": 0},
        {"max_requests": -1},
        {"prompt": "no place for it"},
    ],
    ids=str,
)
def test_bad_arguments_are_refused_before_any_request(server, options):
    with pytest.raises(CourseError):
        compare(**{"variants": AB, "inquiries": TEXTS, "llm": server.gemini()} | options)
    assert not server.requests


@pytest.mark.parametrize(
    ("measure", "kinds", "score"),
    [
        ("correct", (STOCK, ORDER), 1),
        ("correct", (ORDER, STOCK, TICKET, TICKET), 1),
        ("correct", (ORDER,), 0),
        ("correct", (ORDER, STOCK, POLICY), 0),
        ("correct", None, 0),
        ("order", (TICKET, ORDER, STOCK), 1),
        ("order", (STOCK, ORDER), 0),
        ("order", (ORDER,), None),
        ("task_count", (), 0),
        ("task_count", None, None),
        ("dependency_rate", (ORDER, STOCK), 0.5),
        ("instruction_length", (ORDER, STOCK), 1),
        ("instruction_length", (), None),
        ("tokens", None, 18),
    ],
)
def test_the_built_in_measures(server, measure, kinds, score):
    inquiry = Inquiry("q", frozenset({ORDER, STOCK}), frozenset({TICKET}), "multi", (ORDER, STOCK))
    reply = gemini_reply("{" if kinds is None else plan(*kinds))
    assert compare(AB, [inquiry], server.gemini(reply), measure=measure).rows[0]["value"] == score
