"""Real installs, outside the checkout, in folders with Hangul and a space in their names."""

import os
import shutil
import signal
import subprocess
import sys
import sysconfig
import time
import zipfile
from pathlib import Path

import pytest

from helpers.base.paths import COURSE
from tests.support.jupyterlab import free_port, wait_for
from tools.environment import python_in

pytestmark = pytest.mark.slow
SECRET = "a-key-that-must-not-travel"
RUN_05 = "import nbclient, nbformat; nbclient.execute(nbformat.read('05_sequential_execution.ipynb', 4))"


@pytest.fixture(autouse=True)
def away_from_the_checkout(monkeypatch):
    monkeypatch.delenv("PYTHONPATH")
    monkeypatch.setenv("HARU_HOME", "")


def run(*command, cwd=None):
    done = subprocess.run(
        [*map(str, command)], cwd=cwd, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def used_checkout(tmp_path):
    """A copy that a learner has worked in."""
    folder = tmp_path / "하루 강의"
    shutil.copytree(
        COURSE, folder, ignore=shutil.ignore_patterns(".venv*", ".git", "wheels", ".*_cache", "__pycache__")
    )
    for name in (".env", "notebooks/.env", "data/.env", ".haru/tickets.sqlite3", "notebooks/Untitled.ipynb"):
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(f"GEMINI_API_KEY={SECRET}", encoding="utf-8")
    return folder


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_the_package_lays_out_a_course_that_runs(route, used_checkout, tmp_path):
    if route == "wheel":
        (used_checkout / ".gitignore").unlink()  # the build must not lean on it
        run(sys.executable, "-m", "pip", "wheel", "--no-deps", "-w", tmp_path, used_checkout)
        package = next(tmp_path.glob("*.whl"))
        with zipfile.ZipFile(package) as wheel:
            assert [name for name in wheel.namelist() if SECRET.encode() in wheel.read(name)] == []
    else:
        git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.com"]
        for words in (["init"], ["add", "-A"], ["commit", "-m", "copy"]):
            run(*git, *words, cwd=used_checkout)
        package = f"git+{used_checkout.as_uri()}"

    # The dependencies are borrowed from this Python, and pip still checks that they meet the package's needs.
    python = python_in(tmp_path / "venv")
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    site = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))").strip()
    (Path(site) / "borrowed.pth").write_text(sysconfig.get_path("purelib"), encoding="utf-8")
    run(python, "-m", "pip", "install", package)
    shutil.rmtree(used_checkout, ignore_errors=True)

    course = tmp_path / "내 강의"
    run(python.with_name("haru"), "start", course, "--copy-only", cwd=tmp_path)
    assert len(list(course.rglob("*.ipynb"))) == 60
    assert run(python, "-c", "import helpers; print(helpers.__file__)", cwd=course).startswith(site)
    for folder in ("notebooks", "notebooks/ko/solutions"):
        run(python, "-c", RUN_05, cwd=course / folder)
    assert "✓ 05a" in run(python.with_name("haru"), "progress", cwd=course)
    assert (course / ".haru" / "progress.sqlite3").exists()


@pytest.mark.skipif(sys.platform == "win32", reason="kills a process group")
def test_run_py_recovers_from_a_killed_install_and_then_installs_nothing(used_checkout):
    shutil.rmtree(used_checkout / ".haru")  # the fixture's is no real database, and lesson 05 files a ticket
    port = free_port()
    command = [sys.executable, "run.py", "--no-browser", "--ip=127.0.0.1", f"--port={port}"]

    def start():
        return subprocess.Popen(command, cwd=used_checkout, start_new_session=True, stdout=subprocess.DEVNULL)

    def kill(process):
        os.killpg(process.pid, signal.SIGKILL)
        process.wait()

    first = start()
    while not any(used_checkout.glob(".venv/lib/*/site-packages/numpy")):
        assert first.poll() is None
        time.sleep(0.05)
    kill(first)

    second = start()
    try:
        wait_for(f"http://127.0.0.1:{port}/api", second, seconds=1200)
    finally:
        kill(second)
    run(python_in(used_checkout / ".venv"), "-c", RUN_05, cwd=used_checkout / "notebooks")
    assert "Installing" not in run(sys.executable, "run.py", "start", "--copy-only", cwd=used_checkout)
