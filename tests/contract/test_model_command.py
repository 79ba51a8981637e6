"""`haru model`, on stand-in servers. Every test names its addresses, so the usual ones are never tried."""

import io
import json
import os
import sys

import pytest

from helpers import connect
from helpers.base.settings import NAMES
from helpers.cli import main
from helpers.commands.model import command
from tests.support.chat import PLAN, chat_error, chat_reply, closed_url
from tests.support.server import KEY, Server, gemini_error, gemini_reply

READY = {"ready": "fenced"}


@pytest.fixture(autouse=True)
def course(tmp_path, monkeypatch):
    folder = tmp_path / "내 강의"
    (folder / "notebooks").mkdir(parents=True)
    (folder / "notebooks" / "04_worker_mapping.ipynb").touch()
    monkeypatch.chdir(folder)
    for name in set(NAMES) - {"HARU_HOME"}:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setattr(command, "USUAL", {closed_url(): "Ollama"})
    return folder


@pytest.fixture
def haru(monkeypatch, capsys):
    def run(*words, typed=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(typed))
        return main(["model", *words]), "".join(capsys.readouterr())

    return run


def serving(*models, ready=READY, plan=None):
    def answer(request):
        if request.path.endswith("/models"):
            return 200, {"data": [{"id": name} for name in models] or None}
        return chat_reply(ready) if "fenced" in json.dumps(request.body) else plan or chat_reply()

    return answer


def as_gemini(server, monkeypatch, *replies):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    server.replies = list(replies) or [gemini_reply(READY), gemini_reply(PLAN)]


def test_it_lists_what_it_finds_tries_the_choice_and_then_connect_uses_it(haru, server, monkeypatch):
    server.replies = [serving("small", "text-embedding-nomic", "granite3.3:8b")]
    monkeypatch.setattr(command, "USUAL", {closed_url(): "Ollama", f"{server.url}/v1": "LM Studio"})
    status, said = haru(typed="\n9\n2\n")
    assert status == 0 and "3. Gemini" in said and "embedding" not in said
    assert "keeps to the schema" in said and "주문조회" in said and "about 1 min" in said
    assert [request.body.get("model") for request in server.requests] == [None, *["granite3.3:8b"] * 2]
    llm = connect()
    assert (llm.engine, llm.model) == ("local", "granite3.3:8b")


@pytest.mark.parametrize("address", ["{url}", "{url}/", "{url}/v1", "{bare}"])
def test_a_script_names_the_address_and_the_model(haru, server, course, address):
    server.replies = [serving("Tiny:latest")]
    url = address.format(url=server.url, bare=server.url.removeprefix("http://"))
    assert haru("--url", url, "--model", "tiny")[0] == 0
    written = (course / ".env").read_text(encoding="utf-8")
    assert written == f"HARU_BASE_URL={server.url}/v1\nHARU_MODEL=Tiny:latest\nHARU_TEMPERATURE=0\n"


@pytest.mark.parametrize(
    ("reply", "advice"),
    [
        (serving(), "ollama pull granite3.3:8b"),
        (serving("other"), "one of: other"),
        (serving("tiny", ready="Yes!"), "did not enforce"),
        (serving("tiny", plan=chat_reply('{"tasks": [', "length")), "cut off"),
        (serving("tiny", plan=chat_error(500, "model requires more system memory")), "memory"),
        (chat_error(401, "no"), "--ask-key"),
        ((200, {"hello": 1}), "lists no models"),
        ((404, "<html>"), "lists no models"),
        (None, "127.0.0.1"),
    ],
)
def test_nothing_is_written_unless_the_model_works(haru, server, course, reply, advice):
    server.replies = [reply]
    status, said = haru("--url", server.url, "--model", "tiny")
    assert status == 1 and advice in said and not (course / ".env").exists()


def test_with_no_server_and_no_answer_it_says_what_to_install_and_what_to_pass(haru, course):
    status, said = haru()
    assert status == 1 and "ollama pull" in said and "--gemini" in said and not (course / ".env").exists()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "cp949", "utf-16"])
def test_a_key_is_saved_unseen_and_the_rest_of_the_file_stays(haru, server, course, monkeypatch, encoding):
    as_gemini(server, monkeypatch)
    kept = ["# 내가 적어 둔 메모입니다", "OTHER=그대로 둡니다", "HARU_RPM=600"]
    replaced = ["export HARU_BASE_URL=http://localhost:1/v1", "haru_model=old", "HARU_RECORDINGS=class"]
    (course / ".env").write_bytes("\r\n".join(kept + replaced).encode(encoding))
    status, said = haru("--gemini", typed=f' "{KEY}"\n')
    assert status == 0 and KEY not in said
    lines = (course / ".env").read_text(encoding="utf-8").splitlines()
    assert lines == [*kept, *(f"# {line}" for line in replaced), f"GEMINI_API_KEY={KEY}"]
    assert connect().engine == "gemini" and server.requests[0].headers["x-goog-api-key"] == KEY


def test_on_a_terminal_the_key_is_read_without_echo(server, course, monkeypatch):
    as_gemini(server, monkeypatch)
    monkeypatch.setattr(sys, "stdin", type("Terminal", (io.StringIO,), {"isatty": lambda _: True})("1\n"))
    monkeypatch.setattr(command, "getpass", lambda _: KEY)
    assert main(["model"]) == 0 and KEY in (course / ".env").read_text(encoding="utf-8")
    assert os.name == "nt" or (course / ".env").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize("typed", [KEY, "\x16", "two words", "paste-your-key-here", ""])
def test_a_bad_key_changes_nothing(haru, server, course, monkeypatch, typed):
    as_gemini(server, monkeypatch, gemini_error(400, "INVALID_ARGUMENT", f"API key not valid: {KEY}"))
    (course / ".env").write_bytes(b"HARU_RPM=600")
    status, said = haru("--gemini", typed=typed)
    assert status == 1 and "key" in said and KEY not in said
    assert (course / ".env").read_bytes() == b"HARU_RPM=600"


def test_one_servers_key_never_goes_to_another(haru, server):
    server.replies = [serving("tiny")]
    assert haru("--url", server.url, "--model", "tiny", "--ask-key", typed=KEY)[0] == 0
    assert haru("--url", server.url, "--model", "tiny")[0] == 0
    assert all(request.headers["authorization"] == f"Bearer {KEY}" for request in server.requests)
    with Server(serving("tiny")) as other:
        assert haru("--url", other.url, "--model", "tiny")[0] == 0
        connect().client.models.generate_content(model="tiny", contents="Hi")
        assert not any("authorization" in request.headers for request in other.requests)


def test_another_projects_file_further_up_is_left_alone(haru, server, course):
    server.replies = [serving("tiny")]
    (course.parent / ".env").write_bytes(b"HARU_MODEL=theirs\nHARU_RPM=600\nSECRET=theirs\n")
    assert haru("--url", server.url, "--model", "tiny")[0] == 0
    assert (course.parent / ".env").read_bytes() == b"HARU_MODEL=theirs\nHARU_RPM=600\nSECRET=theirs\n"
    written = (course / ".env").read_text(encoding="utf-8")
    assert "HARU_RPM=600" in written and "theirs" not in written


def test_it_writes_beside_the_copy_that_was_last_started(haru, server, tmp_path):
    server.replies = [serving("tiny")]
    assert main(["start", str(tmp_path / "copy"), "--copy-only"]) == 0
    assert haru("--url", server.url, "--model", "tiny")[0] == 0
    assert (tmp_path / "copy" / ".env").is_file()


def test_it_says_when_the_environment_would_win(haru, server, monkeypatch):
    server.replies = [serving("tiny")]
    monkeypatch.setenv("HARU_ENGINE", "practice")
    assert "environment sets HARU_ENGINE" in haru("--url", server.url, "--model", "tiny")[1]
