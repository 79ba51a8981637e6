import os
import subprocess
import sys

import pytest

from helpers.base.paths import COURSE
from tools.launch import pytest_options

pytestmark = pytest.mark.slow
# Without the last two, Python would quietly turn the C locale back into UTF-8.
ASCII = {"LC_ALL": "C", "LANG": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}


@pytest.mark.skipif(sys.platform != "linux", reason="sets the locale through the environment")
def test_the_lessons_pass_in_a_locale_that_has_no_hangul():
    env = os.environ | ASCII
    encoding = subprocess.check_output(
        [sys.executable, "-c", "import locale; print(locale.getencoding())"], env=env
    )
    assert b"utf" not in encoding.lower()
    command = [sys.executable, "-m", "pytest", *pytest_options(["notebooks/ko/solutions"])]
    done = subprocess.run(
        command, cwd=COURSE, env=env, capture_output=True, encoding="utf-8", errors="replace"
    )
    assert done.returncode == 0, done.stdout[-4000:]
