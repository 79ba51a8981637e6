"""What `python run.py` does. Standard library only: nothing is installed yet."""

import io
import os
import subprocess
import sys
from pathlib import Path

from .environment import Environment, SetupFailed, SiteEnvironment

ROOT = Path(__file__).resolve().parent.parent


def main(words: list[str]) -> int:
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(
                errors="replace", line_buffering=True
            )  # a console that has no Hangul must not crash
    testing, publishing = words[:1] == ["test"], words[:1] == ["site"]
    environment = SiteEnvironment(ROOT) if publishing else Environment(ROOT)
    try:
        environment.ensure(f"requirements-{words[0]}.txt" if testing or publishing else "requirements.txt")
    except SetupFailed as error:
        print(error, file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        print(
            "\nStopped. Run the same command again to finish. / 같은 명령을 다시 실행하면 이어서 설치합니다."
        )
        return 130
    if testing:
        return _wait([str(environment.python), "-m", "pytest", *pytest_options(words[1:])], ROOT)
    if publishing:
        return _wait(
            [str(environment.python), "-I", "-X", "utf8", "-m", "tools.site", *words[1:]], Path.cwd()
        )
    if not words or (words[0].startswith("-") and words[0] not in ("-h", "--help")):
        words = ["start", *words]
    return _wait([str(environment.python), "-m", "helpers.cli", *words], Path.cwd())


def pytest_options(extra: list[str]) -> list[str]:
    # loadscope keeps a notebook's cells together, in order, on one worker.
    workers = ["-n", str(min(os.cpu_count() or 1, 4)), "--dist", "loadscope"]
    return ["-q", "--nbval", "--nbval-current-env", *workers, "-m", "not browser and not slow", *extra]


def _wait(command: list[str], folder: Path) -> int:
    process = subprocess.Popen(command, cwd=folder)
    while True:
        try:
            return process.wait()
        except KeyboardInterrupt:
            continue  # the child got it too, and JupyterLab asks before it quits
