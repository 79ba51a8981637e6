"""For every test and notebook: no key can be spent, and nothing is written into the checkout."""

import ctypes
import os
import re
import sys
import tempfile
from functools import partial
from pathlib import Path

import nbval.kernel
import pytest

from tests.support.forked_kernel import start_forked
from tools.kernel_start import start_with_retries
from tools.offline import offline_settings

_scratch = tempfile.TemporaryDirectory(prefix="haru-tests-", ignore_cleanup_errors=True)
os.environ.update(offline_settings(Path(_scratch.name)))

# xdist sends each new worker this folder's path in UTF-8, which Windows would read in its code page.
if "PYTEST_XDIST_WORKER" in os.environ:
    os.environ.pop("PYTHONIOENCODING", None)
elif any(re.match("-n|--numprocesses", word) for word in sys.argv):
    os.environ["PYTHONIOENCODING"] = "utf-8"

# A learner's own notebooks, and the copies that a reset keeps.
collect_ignore_glob = ["*/Untitled*.ipynb", "*/old-*.ipynb", "*-Copy*.ipynb"]


@pytest.hookimpl(tryfirst=True)
def pytest_runtest_setup(item):
    # A notebook's kernel starts with its first cell and inherits this, so each begins with no saved work.
    if item.path.suffix == ".ipynb":
        os.environ["HARU_HOME"] = str(Path(_scratch.name) / str(hash(item.path)))
    # Windows drops a variable that is set to "", so a child process would read the key in .env after all.
    if sys.platform == "win32":
        for name in (name for name, value in os.environ.items() if not value):
            ctypes.windll.kernel32.SetEnvironmentVariableW(name, "")


def pytest_configure(config):
    config.option.nbval_sanitize_with = str(Path(__file__).parent / "tests" / "nbval.cfg")
    nbval.kernel.start_new_kernel = partial(
        start_with_retries, partial(start_forked, nbval.kernel.start_new_kernel)
    )


def pytest_unconfigure():
    _scratch.cleanup()
