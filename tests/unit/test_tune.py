"""`tune` on other schemas, against stand-ins with a planted effect. Nothing here is evidence about a model."""

import json
from typing import Literal

import pytest
from pydantic import BaseModel

from helpers import connect, load_inquiries, request_diff, tune
from helpers.lab.files.inquiries import as_inquiries
from helpers.lab.tuning.privacy import without_quotes
from helpers.lab.tuning.splitting import split_inquiries
from tests.support.server import gemini_reply
from tools.nlupp import main as run_study
from tools.nlupp import written_arms


class Mail(BaseModel):
    topic: Literal["tech", "billing", "other"]


class Bill(BaseModel):
    payer: str
    amount: int


def invoices(count):
    return [(f"question {n} about my invoice", "billing") for n in range(count)]


def model_of(server, right, wrong):
    """Right once the schema says MAGIC, which is all that it proposes."""

    def reply(request):
        if "You are improving" in str(request.body["contents"]):
            return gemini_reply({"description": "MAGIC words."})
        return gemini_reply(right if "MAGIC" in str(request.body["generationConfig"]) else wrong)

    return server.gemini(reply)


def reflections(server):
    texts = (request.body["contents"][0]["parts"][0]["text"] for request in server.requests)
    return [text for text in texts if "You are improving" in text]


def test_each_label_at_fault_gets_its_own_line_and_the_result_is_code(server, tmp_path):
    found = tune(
        Mail, invoices(60), model_of(server, {"topic": "billing"}, {"topic": "tech"}), system="Sort mail."
    )
    assert found.held and not any("label `other`" in text for text in reflections(server))
    assert any("label `billing`" in text and "It was missed" in text for text in reflections(server))
    assert any("label `tech`" in text and "given wrongly" in text for text in reflections(server))
    names = {}
    exec(found.export(tmp_path / "best.py").read_text(encoding="utf-8"), names)
    assert "billing: MAGIC words." in names["Mail"].model_fields["topic"].description
    assert names["SYSTEM"] == "Sort mail." and found.best.llm is None
    page = found.export(tmp_path / "report.html").read_text(encoding="utf-8")
    assert "MAGIC words." in page and found.verdict in page


def test_only_the_field_that_is_wrong_is_reworded(server):
    rows = [(f"bill {n}", {"payer": "acme", "amount": "1,000원"}) for n in range(45)]
    llm = model_of(server, {"payer": "ACME", "amount": 1000}, {"payer": "ACME", "amount": 1})
    found = tune(Bill, rows, llm, max_requests=200)
    assert [change.path for change in request_diff(found.start, found.best).changes] == ["amount.description"]
    assert found.held and "needs '1,000원', and got 0" in reflections(server)[0]


def test_a_small_budget_is_warned_of_and_the_estimate_knows_the_rate_limit(server):
    small, enough = (
        tune(Mail, invoices(60), server.gemini(rpm=2), max_requests=n, dry_run=True) for n in (120, 400)
    )
    assert "short search" in str(small) and "short search" not in str(enough) and enough.minutes == 200


def test_a_large_file_fits_a_budget_that_could_not_confirm_on_a_third_of_it(server):
    assert "100 inquiries are set aside" in str(
        tune(Mail, invoices(3000), server.gemini(), max_requests=600, dry_run=True)
    )


def test_a_second_try_for_a_servers_quirk_counts_against_the_ceiling(server):
    def reply(request):
        if "reasoning_effort" in request.body:
            return 400, {"error": {"message": "Unknown argument: reasoning_effort"}}
        text = json.dumps({"description": "Words.", "topic": "tech"})
        return 200, {"choices": [{"message": {"content": text}, "finish_reason": "stop"}]}

    server.replies = [reply]
    llm = connect("local", base_url=f"{server.url}/v1", model="m")
    found = tune(Mail, invoices(36), llm, max_requests=65, concurrency=8)
    chats = [request.body for request in server.requests if "messages" in request.body]
    assert found.requests == len(chats) <= 65 and "reasoning_effort" in chats[0]


def texts(side):
    return {inquiry.text for inquiry in side}


def test_adding_rows_never_sets_aside_one_that_was_searched():
    _, searched = split_inquiries(as_inquiries(invoices(60)), 100)
    held, _ = split_inquiries(as_inquiries(invoices(90)), 100)
    assert len(held) > 20 and not texts(held) & texts(searched)


def test_near_duplicates_stay_together():
    spellings = (
        "my invoice {} is wrong again",
        "My invoice {} is WRONG again!",
        "hi my invoice {} is wrong again",
    )
    held, searched = split_inquiries(
        as_inquiries([way.format(n) for n in range(90) for way in spellings]), 100
    )
    numbers = [{"".join(filter(str.isdigit, text)) for text in texts(side)} for side in (held, searched)]
    assert numbers[0] and not numbers[0] & numbers[1]


def test_a_files_own_test_rows_are_the_ones_set_aside(tmp_path):
    lines = [f"mail {n}?,billing,{'Test' if n < 15 else 'train'}" for n in range(60)]
    (tmp_path / "a.csv").write_text(
        "\n".join(["text,label,split", *lines, "MAIL 3!,billing,train"]), encoding="utf-8"
    )
    held, searched = split_inquiries(load_inquiries(tmp_path / "a.csv"), 100)
    assert texts(held) == {f"mail {n}?" for n in range(15)} and len(searched) == 45


@pytest.mark.parametrize(
    "quote",
    [
        "Like was charged twice for one parcel.",
        "예: 어제 받은 가습기에서 물이 새요.",
        "Too long " * 60 + ".",
    ],
)
def test_a_sentence_with_a_customers_words_is_dropped(quote):
    texts = [
        "account 7001-22 was charged twice for one parcel",
        "김하늘입니다 어제 받은 가습기에서 물이 새요",
    ]
    assert without_quotes(f"Money matters. {quote} Nothing else.", texts) == "Money matters. Nothing else."


def test_the_public_study_runs_whole_on_stand_in_files(server, tmp_path, monkeypatch, capsys):
    intents = {
        name: {"description": f"is it {name}?", "domain": ["hotels"]} for name in ("spa", "gym", "wifi")
    }
    (tmp_path / "hotels").mkdir()
    (tmp_path / "ontology.json").write_text(json.dumps({"intents": intents}), encoding="utf-8")
    for fold in range(11):
        rows = [{"text": f"message {fold} {n}", "intents": ["spa"]} for n in range(6)] + [
            {"text": f"hello {fold % 10}"}
        ]
        (tmp_path / "hotels" / f"fold{fold}.json").write_text(json.dumps(rows), encoding="utf-8")
    shuffled = written_arms(tmp_path)["shuffled"].schema.model_fields["intents"].description
    assert all(f"is it {name}?" in shuffled and f"{name}: is it {name}?" not in shuffled for name in intents)
    llm = model_of(server, {"intents": ["spa"]}, {"intents": []})
    monkeypatch.setattr("helpers.connect", lambda **_: llm, raising=False)
    run_study([str(tmp_path), "--folds", "1"])
    out = capsys.readouterr().out
    assert "| bare | 0/6" in out and "| tuned | 6/6" in out and "| always an empty list | 0/6" in out


@pytest.mark.parametrize(("wrong", "right"), [(0.5, 1), (1, 5), (-9, -1)])
def test_a_measure_on_any_scale_is_tuned(server, wrong, right):
    llm = model_of(server, {"topic": "billing"}, {"topic": "tech"})
    found = tune(
        Mail,
        invoices(45),
        llm,
        measure=lambda mail: right if mail.topic == "billing" else wrong,
        max_requests=120,
    )
    assert found.held and "MAGIC" in found.as_python()


@pytest.mark.parametrize("word", ["held_out", "Hold-Out", "시험용"])
def test_a_test_row_is_known_however_it_is_marked(server, tmp_path, word):
    lines = [f"mail {n}?,billing,{word if n < 15 else 'train'}" for n in range(60)]
    (tmp_path / "a.csv").write_text("\n".join(["text,label,split", *lines]), encoding="utf-8")
    assert "15 inquiries are set aside" in str(
        tune(Mail, load_inquiries(tmp_path / "a.csv"), server.gemini(), dry_run=True)
    )
