"""`haru doctor`."""

import re
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from helpers.commands import doctor
from tests.support.server import KEY, gemini_error, gemini_reply

ROOT = Path(__file__).parents[2]


@pytest.fixture
def diagnose(tmp_path, monkeypatch, capsys):
    """Runs the checks that start no process, on this .env in a user's home, and gives the last line."""
    monkeypatch.setattr(
        doctor, "CHECKS", {n: doctor.CHECKS[n] for n in ("python", "widgets", "settings", "engine")}
    )
    monkeypatch.setattr(Path, "home", lambda: tmp_path)
    monkeypatch.chdir(tmp_path)

    def run(**settings):
        for name in settings:
            monkeypatch.delenv(name, raising=False)
        Path(".env").write_text("".join(f"{k}={v}\n" for k, v in settings.items()), encoding="utf-8")
        status, out = doctor.run(), capsys.readouterr().out
        assert KEY not in out and str(tmp_path) not in out
        last = out.splitlines()[-1]
        assert last.startswith("haru doctor: FAILED" if status else "haru doctor: OK")
        return last

    return run


def test_a_live_engine_gets_one_request(diagnose, server):
    server.replies = [gemini_reply({"ready": "fenced"})]
    assert re.search("OK.*gemini.*answered", diagnose(GEMINI_API_KEY=KEY, GOOGLE_GEMINI_BASE_URL=server.url))
    assert len(server.requests) == 1


def test_a_refused_key_is_one_line(diagnose, server):
    server.replies = [gemini_error(400, "INVALID_ARGUMENT", f"API key {KEY}\nis not valid.")]
    assert re.search(
        "FAILED engine.*not valid", diagnose(GEMINI_API_KEY=KEY, GOOGLE_GEMINI_BASE_URL=server.url)
    )


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({}, "OK.*practice"),
        ({"GEMINI_API_KEY": "your-key-here"}, "FAILED engine.*placeholder"),
        ({"GEMINI_APIKEY": KEY}, "FAILED settings.*meant GEMINI_API_KEY"),
        ({"HARU_HOME": ".env/work"}, "FAILED settings.*HARU_HOME"),
    ],
)
def test_settings(diagnose, settings, words):
    assert re.search(words, diagnose(**settings))


def test_the_home_folder_is_hidden(diagnose, tmp_path):
    assert re.search(r"no recordings in ~.class", diagnose(HARU_RECORDINGS=tmp_path / "class"))


def test_a_missing_widget_extension(diagnose, monkeypatch):
    monkeypatch.setattr("jupyter_core.paths.jupyter_path", lambda name: [])
    assert "FAILED widgets" in diagnose()


def test_it_checks_every_dependency():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    assert {re.split("[<>=]", name)[0] for name in project["dependencies"]} <= {*doctor.PACKAGES}


@pytest.mark.parametrize(
    "settings", [None, b"HARU_LANG=en", "# 설정\nGEMINI_API_KEY=x".encode("cp949"), b"\x81\0\xff"]
)
def test_it_runs_with_no_package_installed(settings, tmp_path, monkeypatch):
    monkeypatch.delenv("HARU_LANG")
    if settings:
        (tmp_path / ".env").write_bytes(settings)
    code = "from helpers.cli import main; raise SystemExit(main(['doctor']))"
    done = subprocess.run([sys.executable, "-S", "-c", code], cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert re.match("haru doctor: FAILED packages.*google-genai.*run.py", done.stdout.splitlines()[-1])


@pytest.mark.slow
def test_a_sound_install_passes(capsys):
    assert doctor.run() == 0
    assert "ok  kernel" in capsys.readouterr().out


@pytest.mark.slow
def test_a_kernel_that_cannot_import_helpers(tmp_path, monkeypatch):
    (tmp_path / "helpers.py").write_text("raise ImportError('a stranger')", encoding="utf-8")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with pytest.raises(Exception, match="kernel cannot start.*a stranger"):
        doctor.check_kernel()
