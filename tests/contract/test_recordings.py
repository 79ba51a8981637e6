"""Record and replay."""

import json
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from helpers import CourseError, Plan, connect, make_plan, run_plan
from helpers.base.errors import SetupError
from helpers.engines.replay import ReplayMiss
from helpers.engines.shared.recordings import Recordings, load
from helpers.engines.shared.scope import scope
from tests.support.chat import PLAN, QUESTION, generate
from tests.support.server import KEY, gemini_error, gemini_reply

SAMPLE = Path(__file__).parents[1] / "samples" / "recording_v1"
WRITER = """
import os, sys
from helpers.engines.shared.engine import Call
from helpers.engines.practice import PracticeEngine
from helpers.engines.shared.recordings import Recordings, entry_of

for turn in range(int(sys.argv[2])):
    reply = {"writer": os.getpid(), "turn": turn, "text": "가" * int(sys.argv[3])}
    Recordings(sys.argv[1]).add(entry_of(Call("m", {}), reply, PracticeEngine().info), str)
"""


@pytest.fixture
def folder(tmp_path):
    return tmp_path / "수업 녹화 [1]"


def test_version_1_still_replays():
    llm = connect(recordings=SAMPLE)
    (path,) = SAMPLE.iterdir()
    reply = generate(llm, "What is the capital of France?", max_output_tokens=16)
    assert reply.text == load(path)["response"]["candidates"][0]["content"]["parts"][0]["text"]
    assert load(path)["version"] == 1
    assert f"SmolLM2-135M-Instruct, made {load(path)['date'][:10]}" in llm.source


def test_a_recording_is_readable_and_holds_no_key(server, folder):
    llm = server.gemini(gemini_reply(f"키는 {KEY}"), record=folder)
    generate(llm, f"내 키 {KEY}")
    (path,) = folder.iterdir()
    text = path.read_text(encoding="utf-8")
    assert KEY not in text and "키는 ***" in text and "127.0.0.1" not in text
    fields = ["format", "version", "engine", "model", "date", "sample", "request", "status", "response"]
    assert list(json.loads(text)) == fields


@pytest.mark.parametrize("concurrent", [False, True])
def test_a_whole_run_replays_for_another_learner(server, folder, tmp_path, monkeypatch, concurrent):
    def answer(question):
        return run_plan(make_plan(question), question, concurrent=concurrent)

    question = "운동화 언제 와요? 반품 규정도 알려 주세요. 검정 운동화 270 재고 있나요? 상담원 연결해 주세요."
    server.gemini(record=folder)
    live = answer(question)
    assert len({step.task.task_type for step in live.steps}) >= 3 and all(step.ok for step in live.steps)

    monkeypatch.setenv("HARU_HOME", str(tmp_path / "another"))
    monkeypatch.setenv("HARU_LANG", "ko")
    connect("practice")
    answer("상담원 연결해 주세요")  # this learner has filed a ticket before
    monkeypatch.setenv("HARU_RECORDINGS", str(folder))
    server.requests.clear()
    assert connect().engine == "replay"
    for _ in range(2):
        assert answer(question).answer == live.answer
    assert not server.requests


def test_any_change_to_the_request_is_a_miss(server, folder):
    server.gemini(gemini_reply(PLAN), record=folder)
    make_plan(QUESTION)
    connect(recordings=folder)
    assert make_plan(QUESTION) == Plan(**PLAN)

    class Documented(Plan):
        """Sent to the model."""

    for change in ({"question": "다른 문의"}, {"system": "Be brief."}, {"schema": Documented}):
        with pytest.raises(ReplayMiss, match="not in the recordings.*Undo your edit"):
            make_plan(**{"question": QUESTION} | change)


def test_repeats_replay_in_order_and_samples_by_name(server, folder):
    llm = server.gemini(*map(gemini_reply, "abc"), record=folder)
    generate(llm), generate(llm)
    with scope(sample="2"):
        generate(llm)
    llm = connect(recordings=folder)
    with scope(sample="2"):
        assert generate(llm).text == "c"
    assert [generate(llm).text for _ in range(3)] == ["a", "b", "a"]


def test_resuming_asks_once_even_from_several_threads(server, folder, monkeypatch):
    monkeypatch.setenv("HARU_RECORD", str(folder))
    for _ in range(2):
        llm = server.gemini(lambda request: time.sleep(0.1) or gemini_reply("a"))
        with ThreadPoolExecutor(4) as pool:
            assert [reply.text for reply in pool.map(generate, [llm] * 4)] == ["a"] * 4
    assert len(server.requests) == len(list(folder.iterdir())) == 1


def test_a_fault_is_not_recorded(server, folder):
    server.gemini(gemini_error(400, "INVALID_ARGUMENT", "No."), record=folder)
    with pytest.raises(CourseError):
        make_plan(QUESTION)
    assert not list(folder.iterdir())


def test_two_models_in_one_folder_must_be_told_apart(server, folder):
    for model in ("one", "two"):
        generate(server.gemini(gemini_reply(model), model=model, record=folder))
    with pytest.raises(SetupError, match="one, two.*HARU_MODEL"):
        connect(recordings=folder)
    assert generate(connect(recordings=folder, model="two")).text == "two"


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda text: text[:200], "Cannot read the recording"),
        (lambda text: "[]", "Cannot read the recording"),
        (lambda text: json.dumps(json.loads(text) | {"date": 2026}), "Cannot read the recording"),
        (lambda text: json.dumps(json.loads(text) | {"version": 3}), "newer release"),
    ],
)
def test_a_damaged_file_spoils_only_its_own_request(server, folder, damage, words):
    llm = server.gemini(gemini_reply("a"), record=folder)
    generate(llm)
    (path,) = folder.iterdir()
    generate(llm, "another")
    path.write_text(damage(path.read_text(encoding="utf-8")), encoding="utf-8")
    llm = connect(recordings=folder)
    assert generate(llm, "another").text == "a"
    with pytest.raises(SetupError, match=words):
        generate(llm)


def test_what_cannot_be_recorded_fails_before_any_request(server, folder):
    with pytest.raises(SetupError, match="Only a live model"):
        connect("practice", record=folder)
    folder.touch()
    with pytest.raises(SetupError, match="Cannot write recordings"):
        server.gemini(record=folder)


def writer(folder, count, size, before=""):
    return subprocess.Popen([sys.executable, "-c", before + WRITER, folder, str(count), str(size)])


@pytest.mark.slow
def test_several_processes_record_the_same_request_at_once(folder):
    assert [process.wait() for process in [writer(folder, 100, 10) for _ in range(3)]] == [0, 0, 0]
    replies = [load(path)["response"] for path in folder.iterdir()]
    assert len({(reply["writer"], reply["turn"]) for reply in replies}) == 300


@pytest.mark.skipif(sys.platform == "win32", reason="needs a POSIX limit on file size")
def test_a_kill_in_the_middle_of_a_write_leaves_no_half_recording(server, folder):
    generate(server.gemini(gemini_reply("kept"), record=folder))
    # The system kills the writer at the moment when its file reaches the limit.
    limit = (
        "import resource, signal, sys; sys.dont_write_bytecode = True\n"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n"
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (2**20, 2**20))\n"
    )
    assert writer(folder, 1, 2**20, limit).wait() < 0
    assert 2**20 in [path.stat().st_size for path in folder.iterdir()]
    assert len(Recordings(folder).files()) == 1
    assert generate(connect(recordings=folder)).text == "kept"
