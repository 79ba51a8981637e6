"""`.env` as people really save it, and which engine the settings choose."""

import shutil
from pathlib import Path

import pytest

from helpers import connect, make_plan, scripted
from helpers.base.errors import InputError, SetupError
from helpers.base.settings import NAMES, setting
from helpers.engines import current
from tests.support.chat import QUESTION, chat_reply, closed_url, local
from tests.support.server import KEY

SAMPLE = Path(__file__).parents[1] / "samples" / "recording_v1"
GOOGLE_SHAPED = "AIza" + "0123456789" * 3


@pytest.fixture
def env(tmp_path, monkeypatch):
    """The .env of an empty course folder, with nothing in the environment to hide it."""
    for name in set(NAMES) - {"HARU_HOME"}:
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", closed_url())
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "notebooks" / "04_worker_mapping.ipynb").touch()
    monkeypatch.chdir(tmp_path / "notebooks")
    (tmp_path / ".env").touch()
    return tmp_path / ".env"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "cp949"])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("comment", [[], ["# 내 설정"]])
def test_encodings(env, encoding, newline, comment):
    env.write_bytes(
        newline.join([*comment, f"GEMINI_API_KEY={KEY}", "HARU_RECORDINGS=수업 녹화"]).encode(encoding)
    )
    assert (setting("GEMINI_API_KEY"), setting("HARU_RECORDINGS")) == (KEY, "수업 녹화")


@pytest.mark.parametrize(
    "text",
    [
        'GEMINI_API_KEY="@"',
        "GEMINI_API_KEY='@' # mine",
        "GEMINI_API_KEY=“@”",
        'GEMINI_API_KEY="@',
        "  GEMINI_API_KEY = @  # mine",
        "GEMINI_API_KEY\u00a0＝\u3000@\u200b",
        "gemini_api_key=@",
        "GEMINI_API_KEY: @",
        "export GEMINI_API_KEY=@",
        "set GEMINI_API_KEY=@",
        '$env:GEMINI_API_KEY = "@"',
        '"GEMINI_API_KEY=@" ',
        "GEMINI_API_KEY=old\nGEMINI_API_KEY=@\n# GEMINI_API_KEY=older",
        "GEMINI_API_KEY=@\nGEMINI_API_KEY=  # from the example",
        'HARU_MODEL="unclosed\nnot a setting\nGEMINI_API_KEY=@',
    ],
)
def test_ways_to_write_a_line(env, text):
    env.write_text(text.replace("@", KEY), encoding="utf-8")
    assert setting("GEMINI_API_KEY") == KEY


def test_utf16_appended_by_powershell(env):
    env.write_bytes("# 설정\n".encode() + f"GEMINI_API_KEY={KEY}\r\n".encode("utf-16-le"))
    assert setting("GEMINI_API_KEY") == KEY


@pytest.mark.parametrize("quote", ["", '"', "'"])
@pytest.mark.parametrize("path", [r"C:\new\recordings", r"\\nas\class#1\$tmp", "D:\\강의\\", "Kim’s class"])
def test_windows_paths_stay_as_typed(env, quote, path):
    env.write_text(f"HARU_RECORDINGS={quote}{path}{quote}\n", encoding="utf-8")
    assert setting("HARU_RECORDINGS") == path


def test_the_environment_then_the_nearest_file(env, monkeypatch):
    env.write_text("HARU_MODEL=far", encoding="utf-8")
    assert setting("HARU_MODEL") == "far"
    Path(".env.txt").write_text("HARU_MODEL=near", encoding="utf-8")
    assert setting("HARU_MODEL") == "near"
    for value in ("set", ""):
        monkeypatch.setenv("HARU_MODEL", value)
        assert setting("HARU_MODEL") == value


@pytest.mark.parametrize(
    "text",
    ["your-api-key-here", "YOURKEY", "<key>", "AIza...", "AIzaSyXXXXXXXXXXXXXX", "여기에_키", "a b", "****"],
)
def test_a_placeholder_is_not_a_key(env, text):
    env.write_text(f"GEMINI_API_KEY={text}", encoding="utf-8")
    llm = connect()
    assert llm.engine == "practice" and "GEMINI_API_KEY holds a placeholder" in str(llm)
    with pytest.raises(SetupError, match="placeholder.*needs a key"):
        connect("gemini")


def test_the_order_of_choice(env):
    shutil.copytree(SAMPLE, env.parent / "class")
    lines = []
    for line, engine in [
        ("", "practice"),
        (f"GOOGLE_API_KEY={KEY}", "gemini"),
        (f"HARU_BASE_URL={closed_url()}/v1/\nHARU_MODEL=SmolLM2-135M-Instruct", "local"),
        ("HARU_RECORDINGS=class", "replay"),
        ("HARU_ENGINE=Gemini", "gemini"),
    ]:
        lines.append(line)
        env.write_text("\n".join(lines), encoding="utf-8")
        assert connect().engine == engine
    assert connect("practice").engine == "practice"
    assert connect(recordings=SAMPLE).engine == "replay"


def test_a_local_models_name_is_not_sent_to_gemini(env):
    env.write_text(
        f"GEMINI_API_KEY={KEY}\nHARU_BASE_URL={closed_url()}/v1\nHARU_MODEL=qwen", encoding="utf-8"
    )
    assert connect("gemini").model.startswith("gemini-")


def test_each_key_goes_to_its_own_server_alone(env, server, monkeypatch, caplog):
    monkeypatch.setenv("GOOGLE_GEMINI_BASE_URL", server.url)
    monkeypatch.setenv("GOOGLE_GENAI_USE_VERTEXAI", "true")
    monkeypatch.setenv("GOOGLE_API_KEY", "another-projects")
    monkeypatch.setenv("GEMINI_API_KEY", KEY)
    make_plan(QUESTION)
    make_plan(QUESTION, local(server, chat_reply()))
    monkeypatch.setenv("HARU_API_KEY", "local-secret")
    make_plan(QUESTION, local(server, chat_reply()))
    sent = [(r.headers.get("x-goog-api-key"), r.headers.get("authorization")) for r in server.requests]
    assert sent == [(KEY, None), (None, None), (None, "Bearer local-secret")]
    assert "GOOGLE_API_KEY" not in caplog.text  # the SDK's own claim about which key it uses would be false


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("HARU_ENGINE=openai", "no engine called 'openai'"),
        ("HARU_ENGINE=local", "needs a server"),
        ("HARU_ENGINE=replay", "needs a folder"),
        ("HARU_RECORDINGS=nowhere", "no recordings in"),
        ("HARU_BASE_URL=URL/v1", "needs a model"),
        ("HARU_BASE_URL=localhost:1/v1", "starting with http"),
        ("HARU_BASE_URL=http://localhost:port/v1", "starting with http"),
        ("HARU_BASE_URL=http://127.0..1/v1", "starting with http"),
        ("HARU_BASE_URL=URL/v1\nHARU_MODEL=qwen 4b", "holds a space"),
        ("HARU_BASE_URL=URL/v1\nHARU_API_KEY=여기에", "HARU_API_KEY holds a placeholder"),
        ("HARU_BASE_URL=URL/v1\nHARU_MAX_TOKENS=many", "HARU_MAX_TOKENS must be a number"),
        ("HARU_RPM=0", "HARU_RPM must be a number"),
        ("HARU_TIMEOUT=nan", "HARU_TIMEOUT must be a number"),
    ],
)
def test_a_wrong_setting_is_named(env, text, words):
    env.write_text(text.replace("=URL", "=" + closed_url()), encoding="utf-8")
    with pytest.raises(SetupError, match=words):
        connect()


@pytest.mark.parametrize("argument", ["engine", "model", "rpm"])
def test_a_key_in_the_wrong_place_is_not_repeated(argument):
    with pytest.raises(SetupError, match="belongs in GEMINI_API_KEY") as caught:
        connect(**{argument: GOOGLE_SHAPED})
    assert "AIza" not in str(caught.value)


def test_the_last_connect_is_the_default_and_a_script_does_not_replace_it():
    llm = connect()
    scripted("hello")
    assert current() is llm
    with pytest.raises(InputError, match="this is a str"):
        current("C001")


def test_a_short_korean_windows_file(env):
    env.write_bytes(
        "# 언어\nHARU_BASE_URL=http://localhost:11434/v1\nHARU_RECORDINGS=D:\\녹음\n".encode("cp949")
    )
    assert setting("HARU_RECORDINGS") == "D:\\녹음"
