import subprocess
import sys

import pytest

from helpers.base.paths import COURSE


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """Built as an instructor would, over an earlier build that they have added a file to."""
    folder = tmp_path_factory.mktemp("site") / "내 사이트"
    (folder / "lessons").mkdir(parents=True)
    for name in ("haru-site.txt", "CNAME", "lessons/gone.html"):
        (folder / name).touch()
    command = [
        sys.executable,
        str(COURSE / "run.py"),
        "site",
        folder.name,
        "--address",
        "https://example.org/haru",
    ]
    done = subprocess.run(command, cwd=folder.parent, capture_output=True, encoding="utf-8", errors="replace")
    assert done.returncode == 0, done.stdout + done.stderr
    return folder
