"""run.py's decisions, with pip replaced. tests/install runs the real thing."""

import ast
import runpy
import sys
from pathlib import PureWindowsPath

import pytest

from helpers.base.paths import COURSE
from tools import environment
from tools.environment import Environment, SetupFailed, python_in


class Rehearsed(Environment):
    present, fails = True, False

    def __init__(self, root):
        super().__init__(root)
        self.installs = []
        self.venv.mkdir()
        (root / "requirements.txt").write_text("one", encoding="utf-8")

    def _runs(self, *arguments):
        return self.present or environment._PRESENT not in arguments

    def _link_helpers(self):
        pass

    def _install(self, requirements, *options):
        self.installs.append(options)
        if self.fails:
            raise SetupFailed
        self.present = True


def test_it_installs_once_and_again_only_when_the_requirements_change(tmp_path):
    venv = Rehearsed(tmp_path)
    for text, count in (("one", 1), ("one", 1), ("two", 2)):
        (tmp_path / "requirements.txt").write_text(text, encoding="utf-8")
        venv.ensure("requirements.txt")
        assert venv.installs == [()] * count


def test_an_unfinished_install_and_a_lost_package_are_mended(tmp_path):
    venv = Rehearsed(tmp_path)
    venv.fails = True
    with pytest.raises(SetupFailed):
        venv.ensure("requirements.txt")
    venv.fails = False
    venv.ensure("requirements.txt")
    venv.present = False
    venv.ensure("requirements.txt")
    assert venv.installs == [(), ("--force-reinstall",), ("--force-reinstall",)]


def test_an_old_python_is_explained(monkeypatch):
    monkeypatch.setattr(sys, "version_info", (3, 9, 18))
    with pytest.raises(SystemExit, match=r"3\.11 or newer, and this is Python 3\.9"):
        runpy.run_path(str(COURSE / "run.py"))
    ast.parse((COURSE / "run.py").read_text(encoding="utf-8"), feature_version=(3, 4))


def test_windows_paths():
    venv = PureWindowsPath(r"C:\Users\김 하루\강의\.venv")
    assert str(python_in(venv, "win32")) == r"C:\Users\김 하루\강의\.venv\Scripts\python.exe"
