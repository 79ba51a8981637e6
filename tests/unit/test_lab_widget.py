"""The description lab, with its buttons pressed from Python."""

import enum
import threading
from datetime import UTC, datetime

import pytest
from ipywidgets import HTML
from pydantic import BaseModel, Field

from helpers import (
    CourseError,
    Plan,
    connect,
    description_lab,
    load_inquiries,
    ready_experiments,
    request_diff,
)
from tests.support.server import by_practice_rules, gemini_error, gemini_reply, quota_error
from tests.unit.test_inquiry_files import ROWS, TEXTS, workbook

SIX = [f"주문 {number}번 언제 와요" for number in range(6)]


def run(lab):
    lab.run.click()
    lab.wait(60)
    assert not lab.busy and lab.stop.disabled
    return lab.result


def upload(lab, name, data):
    file = {"name": name, "type": "", "size": len(data), "content": memoryview(data)}
    lab.picker.upload.value = (file | {"last_modified": datetime.now(UTC)},)


def changes(lab):
    return {change.path: change.after for change in request_diff(Plan, lab.variant).changes}


def longer_when_asked(request):
    words = "확인 " * (9 if "at length" in str(request.body) else 1)
    return gemini_reply(
        {"tasks": [{"task_type": "주문조회", "instruction": words, "depends_on_previous": False}]}
    )


def test_every_edit_reaches_the_diff_and_sends_nothing(server):
    lab = description_lab(server.gemini())
    editor = lab.editor
    assert not changes(lab) and "Requests to send: 120" in lab.cost.value
    editor.descriptions["tasks.instruction"].value = "<b>briefly</b>"
    assert changes(lab) == {"tasks[].instruction.description": "<b>briefly</b>"}
    assert "&lt;b&gt;briefly" in lab.diff.value and "<b>" not in lab.diff.value + lab.python.value

    editor.docstrings[""].value, editor.system.value = "kinds of work", "Be brief."
    editor.add_reason.value = editor.add_bounds.value = True
    editor.bounds.value = (2, 3)
    editor.orders["tasks"].down.click()
    found = changes(lab)
    assert found["tasks[].(order)"] == ["task_type", "reason", "instruction", "depends_on_previous"]
    assert (found["tasks[].task_type.description"], found["(system)"]) == ("kinds of work", "Be brief.")
    assert (int(found["tasks.minItems"]), int(found["tasks.maxItems"])) == (2, 3)
    assert all(path in lab.diff.value for path in found)

    lab.reset.click()
    assert not changes(lab) and not server.requests


def test_an_edit_that_is_never_sent_is_warned_of():
    lab = description_lab()
    lab.editor.descriptions["tasks.task_type"].value = "the kind of work"
    assert "never reaches the model" in lab.diff.value


def test_a_broken_form_says_why_and_cannot_run():
    lab = description_lab()
    lab.editor.prompt.value = "Plan it."
    assert lab.run.disabled and "{question}" in lab.diff.value
    assert run(lab) is None
    lab.editor.prompt.value = "Plan it: {question}"
    assert not lab.run.disabled


def test_ready_experiments_are_the_plain_ones():
    lab = description_lab()
    for name, experiment in ready_experiments().items():
        lab.experiment.value = name
        assert request_diff(experiment.variants["B"], lab.variant).same, name
        assert (lab.measure.value, lab.picker.chosen) == (experiment.measure, experiment.inquiries)


def test_run_then_again_for_free_then_fresh(server, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    lab = description_lab(server.gemini(longer_when_asked), inquiries=SIX)
    lab.editor.descriptions["tasks.instruction"].value = "at length"
    assert run(lab).p_value < 0.05
    assert len(server.requests) == lab.bar.value == 18
    assert "<img" in lab.report.summary.value and not lab.report.outdated.value
    assert sum(text in lab.report.plans.value for text in SIX) == 5
    lab.report.more.click()
    assert all(text in lab.report.plans.value for text in SIX) and lab.report.more.layout.display == "none"

    lab.report.export.click()
    lab.report.export.click()
    assert [inquiry.text for inquiry in load_inquiries("trials-2.xlsx")] == SIX
    lab.report.file_name.value = "trials.pdf"
    lab.report.export.click()
    assert "Cannot save" in lab.report.saved.value

    lab.measure.value = "task_count"
    assert lab.report.outdated.value
    run(lab)
    assert len(server.requests) == 18
    lab.fresh.value = True
    assert "Requests to send: 18" in lab.cost.value
    run(lab)
    assert len(server.requests) == 36 and not lab.fresh.value


def test_stop_loses_nothing(server):
    asked, go_on = threading.Event(), threading.Event()

    def held(request):
        asked.set()
        go_on.wait(60)
        return by_practice_rules(request)

    lab = description_lab(server.gemini(held), inquiries=SIX)
    lab.run.click()
    assert asked.wait(60)
    lab.run.click()
    lab.stop.click()
    go_on.set()
    lab.wait(60)
    assert not lab.result.complete and f"({len(server.requests)} already saved)" in lab.cost.value
    assert run(lab).complete and len(server.requests) == 18


@pytest.mark.parametrize("refusal", [quota_error("Day"), gemini_error(403, "PERMISSION_DENIED", "No.")])
def test_a_refusal_is_shown_and_run_works_afterwards(server, refusal):
    lab = description_lab(server.gemini(refusal), inquiries=SIX[:2])
    assert run(lab) is None and lab.failure.value
    server.replies = [by_practice_rules]
    assert run(lab).complete and not lab.failure.value


def test_with_no_model_only_a_recorded_wording_gets_a_result():
    lab = description_lab(measure="correct")
    lab.editor.descriptions["tasks"].value = "asdf"
    assert "none has read this wording" in lab.cost.value
    assert run(lab) is None and "ready_experiments" in lab.failure.value
    lab.editor.descriptions["tasks"].value = ready_experiments()["only_asked"].edits["descriptions"]["tasks"]
    assert "replays" in lab.cost.value


def test_uploads(server):
    lab = description_lab(server.gemini())
    assert "goes to Google" not in lab.cost.value
    upload(lab, "mine.xlsx", b"PK\x03\x04 cut short")
    assert lab.run.disabled and "cannot be read" in lab.picker.preview.value

    upload(
        lab, "mine.xlsx", workbook(one=ROWS[:2], two=[["질문", "text"], *(["제목", text] for text in TEXTS)])
    )
    assert lab.run.disabled and "Which sheet" in lab.picker.preview.value
    lab.picker.question.label = "two"
    lab.picker.question.label = "2: text"
    assert [inquiry.text for inquiry in lab.picker.chosen] == TEXTS
    assert "goes to Google" in lab.cost.value and not lab.run.disabled

    lab.experiment.value = "english"
    assert lab.run.disabled and "needs labelled inquiries" in lab.cost.value
    lab.picker.source.value = "all"
    assert len(lab.picker.chosen) == 40 and not lab.run.disabled and not server.requests


class Mood(enum.Enum):
    CALM = "calm"


class Team(enum.Enum):
    """Who takes it."""

    SALES = "sales"


class Triage(BaseModel):
    """One message, sorted."""

    mood: Mood
    team: Team
    note: str = Field(description="a note")


def test_a_users_own_schema_prompt_and_measure(server):
    llm = server.gemini(gemini_reply({"mood": "calm", "team": "sales", "note": "four"}))
    lab = description_lab(
        llm,
        schema=Triage,
        system=None,
        prompt="Sort: {question}",
        inquiries=["hello"],
        measure=lambda t: len(t.note),
    )
    assert [name for _, name in lab.experiment.options] == ["", "no_descriptions"]
    lab.editor.docstrings["mood"].value = "How they feel."
    assert [change.path for change in request_diff(lab._base, lab.variant).changes] == ["mood.description"]
    assert run(lab).values("B") == [4] and not lab.failure.value
    assert all("Sort: hello" in str(r.body) and "systemInstruction" not in r.body for r in server.requests)
    lab.experiment.value = "no_descriptions"
    assert "description" not in str(lab.variant.schema.model_json_schema())


@pytest.mark.parametrize(
    "wrong", [{"schema": dict}, {"prompt": "x"}, {"inquiries": "x"}, {"measure": "size"}]
)
def test_wrong_arguments(wrong):
    with pytest.raises(CourseError):
        description_lab(**wrong)


@pytest.mark.parametrize(("language", "title"), [("en", "Description lab"), ("ko", "설명 실험실")])
def test_a_saved_notebook_shows_a_static_form(monkeypatch, language, title):
    monkeypatch.setenv("HARU_LANG", language)
    bundle = description_lab()._repr_mimebundle_()
    assert title in bundle["text/html"] and "tasks.instruction" in bundle["text/plain"]


@pytest.mark.parametrize(("language", "glosses"), [("en", 3), ("ko", 0)])
def test_korean_descriptions_are_glossed_in_english(monkeypatch, language, glosses):
    monkeypatch.setenv("HARU_LANG", language)
    rows = description_lab().editor.box.children[0].children
    assert sum(isinstance(part, HTML) for row in rows for part in row.children[1].children) == glosses


PASTED = """
class Bill(BaseModel):
    amount: int
    topic: Literal["fees", "cards"]
"""


def test_a_pasted_schema_is_scored_on_an_uploaded_file(server):
    lab = description_lab(server.gemini(gemini_reply({"amount": 5, "topic": "fees"})))
    lab.schema_box.text.value = "class Bill(:"
    lab.schema_box.use.click()
    assert "SyntaxError" in lab.schema_box.problem.value and "tasks" in lab.editor.descriptions
    lab.schema_box.text.value, lab.schema_box.system.value = PASTED, "Sort mail."
    lab.schema_box.use.click()
    upload(lab, "mail.csv", "text,category,금액\nOne?,fees,5원\nTwo?,cards,7원\n".encode())
    lab.editor.descriptions["topic"].value, lab.control.value = "What it is about", False
    assert "Requests to send: 4" in lab.cost.value and "goes to" in lab.cost.value
    assert run(lab).failures()[0]["missed"] == ["cards"] and "micro-F1" in lab.report.summary.value
    lab.picker.answers.columns["amount"].value = "금액"
    assert run(lab).failures()[0]["fields"] == {"amount": {"expected": "7원", "got": 5}}
    assert len(server.requests) == 4 and all("하루마켓" not in str(r.body) for r in server.requests)


def test_resume_puts_the_form_back_so_that_run_costs_nothing(server):
    llm = server.gemini(longer_when_asked)
    first = description_lab(llm, inquiries=SIX, measure="task_count")
    first.editor.descriptions["tasks.instruction"].value, first.editor.system.value = "at length", "Be brief."
    first.editor.add_reason.value = first.editor.add_bounds.value = True
    first.repeats.value, first.control.value = 2, False
    run(first)
    sent, lab = len(server.requests), description_lab(llm)
    lab.shelf.resume.click()
    lab.wait(60)
    assert request_diff(first.variant, lab.variant).same and "No request needs" in lab.cost.value
    assert (lab.measure.value, lab.repeats.value, [i.text for i in lab.picker.chosen]) == (
        "task_count",
        2,
        SIX,
    )
    assert run(lab).complete and len(server.requests) == sent
    lab.reset.click()
    assert not changes(lab)


def test_run_sends_nothing_to_an_engine_that_the_card_did_not_name(server):
    connect("practice")
    lab = description_lab(inquiries=SIX)
    assert "No model is connected" in lab.cost.value
    server.gemini()
    assert run(lab) is None and not server.requests
    assert "Requests to send: 18" in lab.cost.value and "nothing was sent" in lab.failure.value
    assert run(lab).complete and len(server.requests) == 18


MAIL = "text,종류,금액\n" + "".join(f"Mail {n}?,{'fees' if n % 2 else 'cards'},{n}\n" for n in range(8))


def pasted(lab, source=PASTED):
    lab.schema_box.text.value = source
    lab.schema_box.use.click()
    return lab


def test_an_unedited_schema_is_scored_once_in_the_users_own_words(server):
    lab = pasted(description_lab(server.gemini(gemini_reply({"amount": 5, "topic": "fees"}))))
    upload(lab, "mail.csv", MAIL.encode())
    lab.picker.count.value = 4
    lab.picker.answers.columns["topic"].value = "종류"
    assert run(lab).total == len(server.requests) == 4 and lab.picker.count.value == 4
    assert "Bill on mail.csv" in lab.report.summary.value and "plan" not in lab.result.card().text()
    assert "Confusions: 1" in lab.report.summary.value


def test_one_label_is_reworded_in_the_form():
    lab = pasted(description_lab())
    meanings = lab.editor.labels["topic"]
    meanings.meaning.value = "What it costs"
    meanings.label.value = "cards"
    assert meanings.meaning.value == "" and "fees: What it costs" in lab.diff.value + lab.python.value
    lab.reset.click()
    assert "What it costs" not in lab.diff.value


def test_resume_restores_the_upload_and_the_constraint_and_a_later_edit_is_noticed(server):
    first = description_lab(server.gemini(), measure="correct")
    upload(first, "mine.csv", ("text,유형표\n" + "".join(f"{text},주문조회\n" for text in SIX)).encode())
    first.picker.answers.columns["tasks.task_type"].value, first.picker.count.value = "유형표", 4
    first.editor.add_bounds.value, first.editor.bounds.value = True, (2, 3)
    run(first)
    lab = description_lab()
    lab.shelf.resume.click()
    lab.wait(60)
    assert (lab.editor.add_bounds.value, lab.editor.bounds.value) == (True, (2, 3))
    assert (lab.picker.source.label, lab.picker.count.value) == ("mine.csv (6)", 4)
    assert lab.picker.answers.chosen == {"tasks.task_type": "유형표"} and "No request needs" in lab.cost.value
    assert not lab.report.outdated.value
    lab.editor.add_bounds.value = False
    assert lab.report.outdated.value and not changes(lab)


def test_a_field_with_its_types_name_works_or_says_what_to_rename():
    lab = pasted(description_lab(), "class Bill(BaseModel):\n    date: date")
    lab.editor.descriptions["date"].value = "When"
    exec(lab.variant.as_python(), names := {"__name__": "pasted"})
    assert request_diff(names["Bill"], lab.variant).same
    pasted(lab, "class Bill(BaseModel):\n    date: date = Field(description='When')")
    assert "Rename the field" in lab.schema_box.problem.value
